# Web, mail, DNS and monitoring servers. Checking a configuration loads the modules and opens the logs that it
# names, so that is a read only for one under the server's own folder in /etc.

_web-query: &query {does: read, operands: text...}

nginx openresty:
  does: change
  why: starts or signals the server
  paths: /usr/local/nginx/sbin /usr/local/openresty/bin /usr/local/openresty/nginx/sbin
  options: -t!read -T!read -v!read -V!read -h!read -q -c=read -s=!change -g=!change -p=!change -e=!change
  when:
    - {option: -c, unless: -c=/etc/nginx/*, does: change, why: loads another configuration}
    - {option: -c=*..*, does: change, why: loads another configuration}
  examples:
    read: [nginx -t, nginx -T -c /etc/nginx/nginx.conf, nginx -V]
    change: [nginx, nginx -s reload, nginx -t -g 'load_module /tmp/x.so;', nginx -t -c /etc/nginx/../../tmp/x.conf]

apachectl apache2ctl httpd apache2:
  does: change
  why: starts or signals the server
  options: -t!read -S!read -M!read -v!read -V!read -l!read -L!read -h!read -D= -k=!change -f=!change -C=!change -c=!change
  commands:
    configtest, status, fullstatus: read
  examples:
    read: [apachectl configtest, apache2ctl -S, httpd -t -D DUMP_VHOSTS]
    change: [apachectl graceful, httpd -k restart, httpd -t -f /tmp/x.conf, httpd -D FOREGROUND]

a2query:
  does: read
  options: -m -s -c -a -v -M -d -q -h
  operands: text
  examples:
    read: [a2query -m ssl]

a2enmod a2dismod a2ensite a2dissite a2enconf a2disconf:
  does: change
  why: changes the server's configuration
  examples:
    change: [a2enmod ssl]

haproxy:
  does: change
  why: starts the proxy
  syntax: single-dash
  options: -c!read -v!read -vv!read -V -q -f=read
  when:
    - {option: -f, unless: -f=/etc/haproxy|/etc/haproxy/*, does: change, why: loads another configuration}
    - {option: -f=*..*, does: change, why: loads another configuration}
  examples:
    read: [haproxy -c -f /etc/haproxy/haproxy.cfg, haproxy -vv]
    change: [haproxy -f /etc/haproxy/haproxy.cfg, haproxy -c -f /tmp/x.cfg, haproxy -c -- /tmp/x.cfg]

caddy:
  does: change
  help: -h --help
  options: -v|--version!read
  commands:
    version, build-info, environ: read
    list-modules: {does: read, options: --packages --versions -s|--skip-standard}
    adapt: {does: read, options: -c|--config=read -a|--adapter= -p|--pretty}
    fmt:
      does: read
      options: -w|--overwrite!change -d|--diff
      operands: read
    validate:
      does: change
      why: loads another configuration
      options: -c|--config=read -a|--adapter=
      when:
        - {option: -c=/etc/caddy/*, does: read}
        - {option: -c=*..*, does: change, why: loads another configuration}
  examples:
    read: [caddy validate --config /etc/caddy/Caddyfile, caddy fmt Caddyfile]
    change: [caddy reload, caddy fmt --overwrite Caddyfile, caddy validate --config /tmp/x]

# The words are joined into lines for the server, so a read takes only the operands that it needs.
varnishadm:
  does: change
  syntax: ordered
  options: -n= -t=
  commands:
    status, ping, banner, vcl.list, ban.list, storage.list, panic.show, param.show: {does: read, options: -j}
    backend.list: {does: read, options: -j -p}
  examples:
    read: [varnishadm backend.list]
    change: [varnishadm ban req.url '~' /, varnishadm stop]

varnishstat:
  does: read
  options: -1 -j -x -l -V -f= -I= -X= -n= -t=
  examples:
    read: [varnishstat -1 -f MAIN.cache_hit]

varnishlog varnishncsa:
  does: read
  options: -b -c -C -d -V -g= -i= -I= -x= -X= -k= -n= -q= -t= -F= -r=read -w=output -D!change
  examples:
    read: [varnishlog -d -g request]
    change: [varnishlog -w out.log]

php-fpm php-fpm7.4 php-fpm8.0 php-fpm8.1 php-fpm8.2 php-fpm8.3 php-fpm8.4:
  does: change
  why: starts the server
  options: -t|--test!read -v|--version!read -m!read -i!read -h|--help!read
  examples:
    read: [php-fpm -tt, php-fpm8.2 -v]
    change: [php-fpm, php-fpm -t -d extension=/tmp/x.so]

# `postfix check` creates missing directories.
postfix:
  does: change
  commands:
    status: read
  examples:
    read: [postfix status]
    change: [postfix reload, postfix check]

postqueue:
  does: change
  options: -p!read -j!read -v -f!change -i=!change -s=!change
  examples:
    read: [postqueue -p]
    change: [postqueue -f]

postconf:
  does: read
  options: -a -A -d -f -F -h -H -l -m -M -n -p -P -q -v -x -C= -e!change -X!change
  operands: text...
  when: [{any: "*=*", does: change, why: changes a setting}]
  examples:
    read: [postconf -n, postconf myhostname]
    change: [postconf relayhost=mail, postconf -e a=b, postconf -X relayhost]

postcat:
  does: read
  options: -b -d -e -h -o -q -v
  operands: read...
  examples:
    read: [postcat -q 3F2A1B]

postsuper:
  does: change
  options: -d= -h= -H= -r= -v
  operands: text...
  when: [{option: -d, does: destroy, why: deletes queued mail}]
  examples:
    change: [postsuper -r ALL]
    destructive: [postsuper -d ALL]

exim exim4:
  does: change
  syntax: single-dash ordered
  options: -bp!read -bpc!read -bpr!read -bpu!read -bP!read -bV|--version -Mvh!read -Mvb!read -Mvl!read -Mrm!destroy -be!hidden
  operands: text...
  when: [{option: -bV, count: 0, does: read}]
  examples:
    read: [exim -bpc, exim4 -bP primary_hostname]
    change: [exim -qff, exim -bV root]
    destructive: [exim -Mrm 1abcde-000001-AB, "exim -be '${run{/bin/id}}'"]

doveconf:
  does: read
  options: -a -d -n -N -h -S
  operands: text...
  examples:
    read: [doveconf -n]

named-checkconf:
  does: read
  options: -c -h -i -j -l -p -v -x -z
  operands: read
  examples:
    read: [named-checkconf -z /etc/bind/named.conf]

named-checkzone:
  does: read
  options: -d -h -j -q -v -D -c= -f= -F= -i= -k= -m= -M= -n= -r= -s= -S= -T= -W= -o=output-or-dash
  operands: text read
  examples:
    read: [named-checkzone example.com /etc/bind/db.example]
    change: [named-checkzone -D -o out example.com db.example]

rndc:
  does: change
  syntax: ordered
  commands:
    status: read
    zonestatus, showzone: *query
    delzone: {does: destroy, why: deletes a zone, operands: text...}
  examples:
    read: [rndc status]
    change: [rndc reload, rndc stats]
    destructive: [rndc delzone example.com]

# `stats` resets the counters.
unbound-control:
  does: change
  syntax: ordered
  options: -q
  commands:
    status, stats_noreset, dump_cache, dump_infra, dump_requestlist, list_stubs, list_forwards, list_local_zones, list_local_data: read
    lookup, get_option: {does: read, operands: text}
  examples:
    read: [unbound-control stats_noreset]
    change: [unbound-control stats, unbound-control flush example.com]

unbound-checkconf:
  does: read
  options: -f -q -h -o=
  operands: read
  examples:
    read: [unbound-checkconf]

# These two take an argument that starts with @ as a file of further arguments.
promtool:
  does: change
  help: -h --help
  options: --version!read
  commands:
    check:
      does: read
      commands:
        config, rules, web-config, metrics:
          does: read
          options: --syntax-only --lint=? --lint-fatal --extended --agent
          operands: read...
          when: [&argument-file {any: "@*", does: change, why: takes arguments from a file}]
    query:
      does: read
      commands:
        instant, range, series, labels:
          does: read
          options: --time=? --start=? --end=? --step=? --match=?
          operands: host text
          when: [*argument-file]
  examples:
    read: [promtool check config /etc/prometheus/prometheus.yml, "promtool query instant http://localhost:9090 up"]
    change: [promtool tsdb create-blocks-from openmetrics data.txt, "promtool query instant http://example.com up"]

amtool:
  does: send
  why: sends a request to Alertmanager
  help: -h --help
  options: --version!read
  commands:
    check-config: {does: read, operands: read..., when: [*argument-file]}
  examples:
    read: [amtool check-config alertmanager.yml]
    change: [amtool silence add alertname=Disk]
squid:
  does: change
  why: starts or signals the proxy
  help: -v -h
  options: -k=
  when: [{option: -k=parse, does: read}]
  examples:
    read: [squid -k parse]
    change: [squid -k reconfigure, squid -k parse -k shutdown]
traefik envoy varnishd prometheus alertmanager:
  does: change
  why: starts a server
  help: --version
  examples:
    read: [envoy --version]
    change: [envoy -c envoy.yaml]
