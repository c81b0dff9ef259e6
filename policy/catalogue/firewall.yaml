# Packet filters. Editing rules is a change; what drops every rule or all traffic at once loses availability.

iptables ip6tables iptables-legacy ip6tables-legacy iptables-nft ip6tables-nft:
  does: change
  why: changes the firewall
  help: -h --help -V --version
  options: >-
    -L|--list=? -S|--list-rules=? -C|--check= -t|--table= -n|--numeric -v|--verbose -x|--exact
    --line-numbers|--line-number|--line-num|--line -w|--wait=? -4|--ipv4 -6|--ipv6
    -p|--protocol= -s|--source= -d|--destination=
    -i|--in-interface= -o|--out-interface= -j|--jump= -m|--match= --dport|--destination-port= --sport|--source-port=
    --dports= --state= --ctstate= --comment= -A|--append=!change -I|--insert=!change -D|--delete=!change
    -Z|--zero=?!change -F|--flush=?!change -P|--policy=!change
  operands: text...
  when:
    - {option: -L -S -C, does: read}
    - {option: -F, count: 0, does: destroy, why: drops every rule of a table}
    - {option: -P, any: DROP, does: destroy, why: drops all traffic that no rule accepts}
  examples:
    read: [iptables -nvL --line-numbers, iptables -t nat -S PREROUTING, iptables -C INPUT -p tcp --dport 22 -j ACCEPT]
    change: [iptables -A INPUT -j ACCEPT, iptables -L -Z, iptables -Lt -Z, iptables -L --modprobe=x, iptables -F app]
    destructive: [iptables -F, iptables -P INPUT DROP]

ebtables arptables:
  does: change
  why: changes the firewall
  help: -h --help -V --version
  options: -L|--list=?!read -t|--table= -n -v --Lc --Ln --Lx
  operands: text
  examples:
    read: [ebtables -t nat -L]
    change: [ebtables -F]

iptables-save ip6tables-save iptables-legacy-save ip6tables-legacy-save iptables-nft-save ip6tables-nft-save:
  does: read
  help: -h --help -V --version
  options: -c|--counters -t|--table= -f|--file=output
  examples:
    read: [iptables-save -c -t nat]
    change: [iptables-save -f rules, iptables-save -M x, iptables-save > rules]

iptables-restore ip6tables-restore:
  does: change
  why: replaces the firewall's rules
  help: -h --help -V --version
  options: -t|--test!read -v|--verbose -n|--noflush -c|--counters -T|--table=
  operands: read
  examples:
    read: [iptables-restore --test rules]
    change: [iptables-restore < rules]

iptables-apply netfilter-persistent:
  does: change
  why: saves or replaces the firewall's rules
  examples:
    change: [netfilter-persistent save]

nft:
  does: change
  why: can change the firewall
  syntax: ordered
  help: -h --help -v --version -V
  options: >-
    -a|--handle -s|--stateless -t|--terse -S|--service -N|--reversedns -u|--guid -n|--numeric -y|--numeric-priority
    -p|--numeric-protocol -T|--numeric-time -j|--json -c|--check!read -f|--file=read
  operands: text...
  when:
    # The words are joined into a script, so one that is not a plain name could hold a second command.
    - {match: list|describe|monitor ..., unless: -f, all: <name>, does: read}
    - {match: flush ruleset ..., unless: -c, does: destroy, why: drops every rule}
  examples:
    read: [nft list ruleset, nft -a list chain inet app input, nft -c -f /etc/nftables.conf]
    change: [nft add table inet x, nft -f rules, "nft list ruleset ';' flush ruleset", "nft list table $'x\\nflush ruleset'"]
    destructive: [nft flush ruleset]

ufw:
  does: change
  why: changes the firewall
  syntax: single-dash ordered no-dashdash
  help: -h --help --version
  options: --dry-run --force
  operands: text...
  when:
    - {match: status|show|version|help ..., does: read}
    - {match: app list|info ..., does: read}
    - {option: --dry-run, match: allow|deny|reject|limit ..., does: read}
    - {match: reset, does: destroy, why: drops every rule and turns the firewall off}
  examples:
    read: [ufw status numbered, ufw app list, ufw --dry-run allow 22]
    change: [ufw allow 22/tcp, ufw enable, ufw allow 22 comment --dry-run]
    destructive: [ufw --force reset]

firewall-cmd:
  does: read
  help: -h --help -V --version
  # Only what selects or shows is listed, so every other option is a change.
  options: >-
    -q|--quiet --permanent --direct --zone= --policy= --service= --ipset= --helper= --icmptype= --state --check-config
    --get-active-zones --get-active-policies --get-all-chains --get-all-passthroughs --get-all-rules --get-chains
    --get-default-zone --get-description --get-destinations --get-entries --get-family --get-helpers --get-icmptypes
    --get-includes --get-ipset-types --get-ipsets --get-log-denied --get-module --get-passthroughs --get-policies
    --get-ports --get-priority --get-protocols --get-rules --get-service-helpers --get-services --get-short
    --get-source-ports --get-target --get-zone-of-interface= --get-zone-of-source= --get-zones --info-helper=
    --info-icmptype= --info-ipset= --info-policy= --info-service= --info-zone= --list-all --list-all-policies
    --list-all-zones --list-egress-zones --list-forward-ports --list-icmp-blocks --list-ingress-zones --list-interfaces
    --list-ports --list-protocols --list-rich-rules --list-services --list-source-ports --list-sources --path-helper=
    --path-icmptype= --path-ipset= --path-policy= --path-service= --path-zone= --query-destination= --query-entry=
    --query-egress-zone= --query-forward --query-forward-port= --query-helper= --query-icmp-block=
    --query-icmp-block-inversion --query-include= --query-ingress-zone= --query-interface= --query-lockdown
    --query-masquerade --query-panic --query-port= --query-protocol= --query-rich-rule= --query-service= --query-source=
    --query-source-port= --panic-on!destroy --reset-to-defaults!destroy
  operands: text...
  examples:
    read: [firewall-cmd --state, firewall-cmd --zone=public --list-all]
    change: [firewall-cmd --reload, firewall-cmd --permanent --add-port=80/tcp]
    destructive: [firewall-cmd --panic-on]

ipset:
  does: read
  syntax: single-dash
  help: -h --help -v --version
  globals: -o|-output= -s|-sorted -q|-quiet -r|-resolve -n|-name -t|-terse -j|-json -f|-file=output
  commands:
    list -L --list, save -S --save: {does: read, operands: text}
    test -T: {does: read, operands: text text}
    version, help: {does: read, operands: text}
    create, add, del, rename, swap, restore, flush, destroy: change
  examples:
    read: [ipset list -t, ipset -L blocked, ipset test blocked 192.0.2.1]
    change: [ipset add blocked 192.0.2.1, ipset save -f out, ipset flush]

fail2ban-client:
  does: read
  syntax: ordered
  help: -h --help -V --version
  options: -v -q -d --dp|--dump-pretty -t|--test
  commands:
    status, banned, get: {does: read, options: --all, operands: text...}
    ping, version, stats statistics: read
    start, stop, restart, reload, unban, set, add, flushlogs: change
  examples:
    read: [fail2ban-client status sshd, fail2ban-client get sshd bantime, fail2ban-client -t]
    change: [fail2ban-client set sshd unbanip 192.0.2.1, fail2ban-client reload]
