# Interfaces, routes, sockets and probes.
#
# A probe's name or address can carry data out, so a probe is a read only when it stays on the host's loopback.

_iproute:
  # These tools take the first verb that a prefix fits: `ip link s` is set, and `tc qdisc l` is link.
  - &shows {does: read, anyArgs: true}
  - &only-shows
    does: read
    commands:
      sh[ow] lis[t] ls[t], help: *shows

ip:
  does: read
  syntax: single-dash no-dashdash
  help: -V -Version --version -help --help
  options: >-
    -4 -6 -0 -B -M -f|-family|--family= -s|-stats|-statistics|--stats|--statistics -d|-det|-detail|-details|--details -stat
    -h|-human|-human-readable|--human -iec -o|-oneline|--oneline -r|-resolve|--resolve -N|-Numeric -t|-timestamp
    -ts|-tshort -br|-brief|--brief|--br -j|-json|--json -p|-pretty|--pretty -c|-color|--color=? -n|-netns|--netns=
    -b|-batch|--batch=!hidden
  commands:
    help: read
    a[ddress]:
      does: read
      commands:
        s[how] l[ist] ls[t], help: *shows
        a[dd], change, replace, d[elete]: change
        f[lush]: {does: destroy, why: removes an interface's addresses}
    l[ink]:
      does: read
      commands:
        sh[ow] l[ist] ls[t], xstats, afstats, help: *shows
        a[dd], d[elete], property: change
        s[et] change:
          does: change
          why: changes an interface
          operands: text...
          when:
            - {any: down, does: destroy, why: takes an interface down}
    r[oute]:
      does: read
      commands:
        s[how] l[ist] ls[t], g[et], save, help: *shows
        a[dd], change, replace, append, prepend, d[elete], restore: change
        f[lush]:
          does: destroy
          why: removes routes in bulk
          operands: text...
          when:
            - {match: cache, does: change, why: empties the route cache}
    ru[le], n[eighbor] neighbou[r]:
      does: read
      commands:
        s[how] l[ist] ls[t], get, help: *shows
        a[dd], change, replace, d[elete], f[lush]: change
    m[address], mr[oute], t[unnel], tunt[ap], addrl[abel], nt[able], netc[onf], tcp_metrics tcpmetrics, nex[thop], token, stats: *only-shows
    mo[nitor]: *shows
    x[frm]:
      does: read
      commands:
        policy: *only-shows
        s[tate]: {does: secret, why: prints or changes IPsec keys, operands: text..., commands: {count: read}}
    net[ns]:
      does: read
      commands:
        l[ist] sh[ow] ls[t], list-id, identify, pids, help: *shows
        a[dd], attach, set, d[elete]: change
        e[xec]: {does: read, operands: text command}
    vrf:
      does: read
      commands:
        sh[ow], list, identify, pids: *shows
        exec: {does: change, why: makes a control group, operands: text command}
  examples:
    read: [ip a, ip -br -c addr show dev "$if", ip r get 192.0.2.1, ip -s link, ip n s, ip netns exec blue ss -ltn]
    change: [ip netns add --help, ip l s eth0 up, ip addr add 192.0.2.1/24 dev eth0, ip route del default, ip netns exec blue touch x, ip link $x]
    destructive: [ip link set eth0 down, ip addr flush dev eth0, ip -b commands, ip netns exec blue rm -r x]

bridge:
  does: read
  syntax: single-dash no-dashdash
  help: -V -Version help
  options: -s|-stats|-statistics -d|-details -j|-json -p|-pretty -o|-oneline -c|-color=? -t|-timestamp -n|-netns= -b|-batch=!hidden
  commands:
    l[ink], f[db], m[db], v[lan], vni: *only-shows
    mo[nitor]: *shows
  examples:
    read: [bridge link, bridge fdb show dev eth0]
    change: [bridge vlan add vid 2 dev eth0]

tc:
  does: read
  syntax: single-dash no-dashdash
  help: -V -Version -help help
  options: >-
    -s|-stats|-statistics -d|-details -r|-raw -p|-pretty -iec -g|-graph -color=? -j|-json -nm|-name -br|-brief
    -o|-oneline -N|-Numeric -t|-timestamp -n|-netns= -b|-batch=!hidden
  commands:
    q[disc], c[lass]: *only-shows
    f[ilter], chain: *only-shows
    actions: {does: read, commands: {list ls show: *shows}}
    monitor: *shows
  examples:
    read: [tc -s qdisc show dev eth0, tc qdisc]
    change: [tc qdisc add dev eth0 root netem delay 1ms, tc qdisc l dev eth0 root]

ss:
  does: read
  needs: processes
  syntax: abbrev
  help: -h --help -V --version
  options: >-
    -H|--no-header -Q|--no-queues -O|--oneline -n|--numeric -r|--resolve -a|--all -l|--listening -B|--bound-inactive
    -o|--options -e|--extended -m|--memory -p|--processes -T|--threads -i|--info --tos --cgroup --tipcinfo -s|--summary
    -E|--events -Z|--context -z|--contexts -N|--net= -b|--bpf -4|--ipv4 -6|--ipv6 -0|--packet -t|--tcp -u|--udp
    -d|--dccp -w|--raw -x|--unix -S|--sctp --tipc --vsock --xdp -M|--mptcp --inet-sockopt -f|--family=
    -A|--query|--socket= -F|--filter=read -D|--diag=output-or-dash -K|--kill!change
  operands: text...
  examples:
    read: [ss -tulpn, "ss -o state established '( dport = :22 )'", ss -s]
    change: [ss -K dst 192.0.2.1, ss -tD out, ss --ki]

netstat:
  does: read
  needs: processes
  env: "*"
  help: -h --help -V --version
  # On the BSDs -z and -Z reset counters, so the options are listed.
  options: >-
    -a|--all -l|--listening -n|--numeric --numeric-hosts --numeric-ports --numeric-users -p|--program|--programs -t|--tcp
    -u|--udp -U|--udplite -S|--sctp -w|--raw -x|--unix -4|--inet -6|--inet6 -r|--route -i -I|--interfaces=? -g|--groups
    -s|--statistics -M|--masquerade -e|--extend -o|--timers -v|--verbose -W|--wide -c|--continuous -N|--symbolic
    -F|--fib -C|--cache -T|--notrim -A|--protocol= --ip
  operands: text...
  examples:
    read: [netstat -tulpn, netstat -rn, netstat -s]

nstat:
  does: change
  why: updates its history file unless given -s
  help: -h --help -V --version
  options: -s|--noupdate!read -a|--ignore -z|--zeros -j|--json -p|--pretty
  operands: text...
  examples:
    read: [nstat -asz]
    change: [nstat, nstat -r]

lnstat ctstat rtstat:
  does: read
  anyArgs: true
  examples:
    read: [lnstat -c 1]

ipcalc:
  does: read
  help: --help --version
  options: -b -n -m -p -c -s -r -4 -6 --nocolor --nobinary --network --netmask --broadcast --prefix
  operands: text...
  examples:
    read: [ipcalc 192.0.2.0/24]
    change: [ipcalc --lookup-host=example.com]

ifconfig iwconfig:
  does: read
  syntax: single-dash ordered
  help: --help -V --version
  options: -a -s -v
  operands: text...
  when:
    - {count: 2+, does: change, why: changes an interface}
    - {match: "* down", does: destroy, why: takes an interface down}
  examples:
    read: [ifconfig -a, ifconfig eth0]
    change: [ifconfig eth0 up, ifconfig eth0 -arp, ifconfig eth0 -a]
    destructive: [ifconfig eth0 down]

ifup dhclient dhcpcd:
  does: change
  why: configures an interface
  help: --help --version
  examples:
    change: [ifup eth0]

ifdown:
  does: destroy
  why: takes an interface down
  help: --help --version
  examples:
    destructive: [ifdown eth0]

route:
  does: read
  help: -h --help -V --version
  options: -n|--numeric -e|--extend -v|--verbose -F|--fib -C|--cache -4 -6 -A=
  examples:
    read: [route -n]
    change: [route add default gw 192.0.2.1]

arp:
  does: read
  help: -h --help -V --version
  options: -a|--all -e -n|--numeric -v|--verbose -i|--device= -H|-t|--hw-type=
  operands: text
  examples:
    read: [arp -an]
    change: [arp -d 192.0.2.1, arp -f]

brctl:
  does: read
  commands:
    show, showmacs, showstp: {does: read, operands: text...}
    addbr, delbr, addif, delif, stp: change
  examples:
    read: [brctl show]
    change: [brctl addbr br0]

ethtool:
  does: read
  syntax: single-dash ordered no-dashdash
  plainVariables: true
  help: -h --help --version
  options: --json -I|--include-statistics
  operands: text
  commands:
    -i --driver, -a --show-pause, -c --show-coalesce, -g --show-ring, -k --show-features --show-offload, -l --show-channels, -P --show-permaddr, -T --show-time-stamping, -x --show-rxfh-indir --show-rxfh, -m --module-info --dump-module-eeprom, -n -u --show-nfc --show-ntuple, -d --register-dump, --show-priv-flags, --show-eee, --show-fec, --show-tunnels, --show-module, --phy-statistics, --get-tunable, --get-phy-tunable:
      does: read
      operands: text...
    -S --statistics: {does: read, syntax: single-dash, options: --all-groups --groups, operands: text...}
    -s --change, -A --pause, -C --coalesce, -G --set-ring, -K --features --offload, -L --set-channels, -N -U, -X, -p --identify, -r --negotiate, -t --test, --reset, -Q --per-queue: change
    -E --change-eeprom, -f --flash: {does: destroy, why: rewrites a network card's firmware}
  examples:
    read: [ethtool eth0, ethtool -S eth0, ethtool -k eth0]
    change: [ethtool -K eth0 gro off, ethtool -s eth0 speed 100, ethtool -w eth0 data out]

mii-tool:
  does: read
  help: -V --version
  options: -v|--verbose -w|--watch
  operands: text...
  examples:
    read: [mii-tool -v eth0]
    change: [mii-tool -r eth0]

lldpctl:
  does: read
  options: -f= -a -d
  operands: text...
  examples:
    read: [lldpctl -f json]

iw:
  does: change
  operands: text...
  when:
    - {match: dev|phy|list, does: read}
    - {match: dev * link|info, does: read}
    - {match: dev * station|survey dump, does: read}
    - {match: reg get, does: read}
  examples:
    read: [iw dev, iw dev wlan0 link]
    change: [iw dev wlan0 disconnect]

rfkill:
  does: read
  options: -J|--json -n|--noheadings -o|--output= -r|--raw
  commands:
    list: {does: read, operands: text...}
    block, unblock, toggle: change
  examples:
    read: [rfkill list]
    change: [rfkill block wifi]

nmcli:
  does: read
  syntax: single-dash no-dashdash
  help: -h --help help -v --version
  options: -t|--terse -p|--pretty -m|--mode= -c|--colors= -f|--fields= -g|--get-values= -e|--escape= -o|--overview -w|--wait=
  globals: -s|--show-secrets!secret
  commands:
    g[eneral]:
      does: read
      commands:
        s[tatus], p[ermissions], hostname, logging: read
        reload: change
    n[etworking]:
      does: read
      commands:
        c[onnectivity]: read
        "on": change
        "off": {does: destroy, why: takes every interface down}
    r[adio]:
      does: read
      commands:
        all, wifi, wwan: read
    c[onnection]:
      does: read
      commands:
        s[how]: {does: read, options: -a|--active -o|--order=, operands: text...}
        up, down, add, modify mod, clone, delete, reload, load, import, edit: change
    d[evice]:
      does: read
      commands:
        s[tatus]: read
        sh[ow]: {does: read, operands: text}
        lldp: {does: read, commands: {list: {does: read, operands: text...}}}
        w[ifi]: {does: read, commands: {list: {does: read, options: --rescan=, operands: text...}}}
        connect, disconnect, up, down, reapply, modify, set, delete: change
    monitor: read
  examples:
    read: [nmcli, nmcli -t -f NAME con show --active, nmcli dev status, nmcli radio wifi]
    change: [nmcli con up eth0, nmcli general hostname web-2, nmcli radio wifi off, nmcli -s con show wifi]
    destructive: [nmcli networking off --version, nmcli networking off]

netplan:
  does: read
  help: -h --help
  commands:
    get, status: {does: read, options: -a|--all --diff -f|--format=, operands: text}
    info: read
    ip: {does: read, commands: {leases: {does: read, operands: text}}}
    apply, try, generate, set, rebind: change
  examples:
    read: [netplan get, netplan status --all]
    change: [netplan apply]

ping ping4 ping6:
  does: read
  needs: privilege
  help: -h -V
  options: -4 -6 -a -A -B -c= -C -d -D -H -i= -I= -L -M= -n -O -q -Q= -r -R -s= -S= -t= -U -v -w= -W= -f!change
  operands: host...
  when:
    - &not-a-host {any: "*/*", does: send, why: looks up a name} # the host role would take it for a socket or a URL
  examples:
    read: [ping -c 1 localhost, ping -c3 -W1 127.0.0.1]
    change: [ping -c 1 example.com, ping -c 1 "$h", ping -f localhost, ping /x.example.com]

traceroute traceroute6 tracepath tracepath6:
  does: read
  help: --help -V --version
  options: -4 -6 -n -I -T -U -F -b -m|--max-hops= -f|--first= -p|--port= -q|--queries= -w|--wait=
  operands: host text
  when: [*not-a-host]
  examples:
    read: [traceroute -n 127.0.0.1]
    change: [traceroute example.com]

mtr:
  does: read
  help: -h --help -v --version
  options: >-
    -4 -6 -r|--report -w|--report-wide -j|--json -C|--csv -x|--xml -n|--no-dns -b|--show-ips -c|--report-cycles=
    -i|--interval= -m|--max-ttl= -u|--udp -T|--tcp -P|--port=
  operands: host
  when: [*not-a-host]
  examples:
    read: [mtr -rnc 3 localhost]
    change: [mtr -r example.com]

dig:
  does: send
  why: sends a DNS query, which even a local resolver may pass on
  help: -h -v
  options: -4 -6 -r -x= -p=
  operands: text...
  when:
    - all: localhost . A AAAA NS SOA a aaaa ns soa @localhost @127.0.0.1 @127.0.0.53 @::1 +short +noall +answer +stats +tcp
      unless: -x -p
      does: read
    - {option: -x=127.0.0.1|::1, unless: -p, all: +short, does: read}
  examples:
    read: [dig localhost +short, dig @127.0.0.1 localhost, dig -x 127.0.0.1]
    change: [dig example.com, dig @127.0.0.1 example.com, dig -f names, dig @192.0.2.1 localhost]

host nslookup:
  does: send
  why: sends a DNS query, which even a local resolver may pass on
  operands: text...
  when:
    - {count: 1-2, all: localhost 127.0.0.1 ::1, does: read}
  examples:
    read: [host localhost]
    change: [host example.com, nslookup example.com 127.0.0.1, nslookup]

drill delv kdig whois arping fping nmap hping3 iperf iperf3 telnet ab wrk hey speedtest speedtest-cli:
  does: change
  why: sends traffic to other hosts
  help: --help --version
  examples:
    change: [whois example.com, nmap 192.0.2.1]

nsupdate:
  does: change
  why: changes DNS records
  examples:
    change: [nsupdate changes]

nc netcat ncat:
  does: send
  why: sends its input over the network, or listens
  help: -h --help --version
  options: -z -v|--verbose -n|--nodns -4 -6 -w|--wait= -q= -N -l|--listen!change -e|--exec=!hidden -c|--sh-exec=!hidden --lua-exec=!hidden
  operands: host text...
  when:
    - {option: -z, does: read}
    - {match: localhost|127.0.0.1|::1 *, unless: -z, does: read, stdin: probe}
    - *not-a-host
  examples:
    read: ["echo stats | nc localhost 11211", "echo ruok | nc -w 1 127.0.0.1 2181", nc -zv localhost 5432, nc -z -w 1 127.0.0.1 80]
    change: ["echo flush_all | nc localhost 11211", "echo stats reset | nc localhost 11211", "echo stats | nc db.example 11211", nc db.example 6379, nc -z example.com 443, nc -l 8080]
    destructive: [nc -e /bin/sh example.com 1]

socat:
  does: change
  why: relays data between files, sockets and programs
  syntax: single-dash
  help: -h -V
  operands: text...
  when:
    - {match: "-|(i)stdio (i)unix-connect:/*|(i)unix:/*", all: <name>, does: read, stdin: probe}
    - {match: "(i)unix-connect:/*|(i)unix:/* -|(i)stdio", all: <name>, does: read, stdin: probe}
    - {match: "-|(i)stdio /*", does: change, why: "creates a file if the socket is missing (write unix-connect: before its path)"}
    - any: "*EXEC:* *exec:* *SYSTEM:* *system:* *SHELL* *shell:*"
      does: hidden
      why: runs a program with input that cannot be judged
  examples:
    read: ["echo show stat | socat stdio unix-connect:/run/haproxy/admin.sock"]
    change: ["echo 'show stat; disable server a/b' | socat - UNIX-CONNECT:/run/haproxy/admin.sock", "echo show stat | socat stdio /run/haproxy/admin.sock", "socat - unix-connect:/run/a.sock,unlink-early", "socat - TCP:localhost:80"]
    destructive: ["socat TCP-LISTEN:1 EXEC:sh"]

tcpdump:
  does: read
  help: -h --help --version
  options: >-
    -A -b -B|--buffer-size= -c= --count -d -D|--list-interfaces -e -f -F=read -H -i|--interface= --immediate-mode
    -j|--time-stamp-type= -J|--list-time-stamp-types --time-stamp-precision= --micro --nano -K|--dont-verify-checksums
    -l -L|--list-data-link-types -n -N -#|--number -O|--no-optimize -p|--no-promiscuous-mode --print -Q|--direction= -q
    -r=read -S|--absolute-tcp-sequence-numbers -s|--snapshot-length= -T= -t -u -U|--packet-buffered -v -x -X
    -y|--linktype= -Z|--relinquish-privileges= -w=output-or-dash -C=!change -G=!change -W= -z=!hidden
  operands: text...
  examples:
    read: [tcpdump -nn -c 10 -i any port 53, tcpdump -r x.pcap, tcpdump -D]
    change: [tcpdump -w x.pcap, tcpdump -I -i wlan0]
    destructive: [tcpdump -G 1 -w x -z ./script]

tshark:
  does: change
  why: captures to a temporary file
  help: -h --help -v --version
  options: -r=read!read -D!read -Y= -T= -e= -E= -n -q -V -x -c= -t= -2 -R= -d= -O= -w=output-or-dash
  examples:
    read: [tshark -r x.pcap -Y dns]
    change: [tshark -i eth0, "tshark -r x.pcap -X lua_script:x"]

iftop:
  does: change
  why: can start a shell unless given -t
  options: -t!read -n -N -P -B -b -i= -s= -L= -f= -o=
  examples:
    read: [iftop -t -s 5 -i eth0]
    change: [iftop]

nethogs:
  does: read
  options: -t -c= -d= -v= -a
  operands: text...
  examples:
    read: [nethogs -t -c 3]

vnstat:
  does: read
  help: --help -v --version
  options: -i|--iface= -5|--fiveminutes -h|--hours -d|--days -m|--months -y|--years -t|--top -s|--short --json --oneline --iflist
  operands: text...
  examples:
    read: [vnstat -d]
    change: [vnstat --remove -i eth0]

conntrack:
  does: change
  why: changes the connection table
  help: -h --help -V --version
  options: >-
    -L|--dump!read -G|--get!read -E|--event!read -C|--count!read -S|--stats!read -o|--output= -e|--event-mask=
    -s|--src|--orig-src= -d|--dst|--orig-dst= -r|--reply-src= -q|--reply-dst= -p|--proto|--protonum= -f|--family=
    -m|--mark= -l|--label= -u|--status= -n|--src-nat -g|--dst-nat -j|--any-nat -w|--zone= --sport|--orig-port-src=
    --dport|--orig-port-dst= --reply-port-src= --reply-port-dst= --state=
  operands: text
  examples:
    read: [conntrack -L -p tcp --dport 443, conntrack -S]
    change: [conntrack -F, conntrack -L -z, conntrack -D -s 192.0.2.1]

ipvsadm:
  does: read
  help: -h --help -v --version
  options: >-
    -L|-l|--list -S|--save -n|--numeric -c|--connection -t|--tcp-service= -u|--udp-service= -f|--fwmark-service=
    --timeout --daemon --stats --rate --thresholds --persistent-conn --sort --nosort --exact -C|--clear!destroy
  examples:
    read: [ipvsadm -Ln --stats]
    change: [ipvsadm -Z, ipvsadm -A -t 192.0.2.1:80]
    destructive: [ipvsadm -C]

wg:
  does: read
  help: -h --help help -v --version
  commands:
    show:
      does: secret
      why: can print private keys
      operands: text text
      when:
        - {count: 0-1, does: read}
        - {match: "* public-key|listen-port|fwmark|peers|endpoints|allowed-ips|latest-handshakes|transfer|persistent-keepalive", does: read}
    pubkey: read
    showconf, genkey, genpsk: {does: secret, why: prints a key, operands: text}
    set, setconf, addconf, syncconf: change
  examples:
    read: [wg, wg show wg0 latest-handshakes]
    change: [wg show wg0 private-key, wg show all dump, wg set wg0 listen-port 1]

wg-quick:
  does: change
  why: brings a tunnel up or down
  examples:
    change: [wg-quick up wg0]

tailscale:
  does: read
  syntax: single-dash
  help: -h --help --version
  commands:
    status: {does: read, options: "--json|-json=? --active=? --peers=? --self=? --header=?"}
    ip: {does: read, options: -4|--4 -6|--6 -1|--1, operands: text}
    version: {does: read, options: --json --daemon}
    whois: {does: read, options: --json, operands: text}
    licenses: read
    metrics: {does: read, commands: {print: read}}
    dns, serve, funnel, lock: {does: change, commands: {status: {does: read, options: --json --all}}}
    exit-node: {does: read, commands: {list: {does: read, options: --filter=}}}
    ping, netcheck, nc: {does: send, why: sends traffic to other hosts}
    up, set, login, switch, cert, file, update, bugreport: change
    down, logout: {does: destroy, why: takes the host off the tailnet}
    ssh: {does: hidden, why: runs a command on another host}
  examples:
    read: [tailscale status --json, tailscale ip -4, tailscale serve status]
    change: [tailscale up, tailscale status --web, tailscale serve 3000, tailscale ping web-2]
    destructive: [tailscale down]

ovs-vsctl:
  does: read
  syntax: ordered no-dashdash
  help: -h --help -V --version
  commands:
    show, list-br: read
    list-ports, list-ifaces, port-to-br, iface-to-br, br-exists: {does: read, operands: text}
    add-br, del-br, add-port, del-port, set, remove: change
  examples:
    read: [ovs-vsctl show]
    change: [ovs-vsctl show -- del-br br0]
