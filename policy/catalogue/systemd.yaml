# systemd's tools and other service managers.

# --host runs ssh, and --image mounts a disk image.
_systemd-bus: &bus -H|--host=!send -M|--machine= --no-pager --no-legend --no-ask-password --version
_systemd-names: &names {does: read, operands: text...}

systemctl:
  does: read
  syntax: abbrev
  help: -h --help
  plainVariables: true
  globals:
    - *bus
    - >-
      -t|--type= --state= -p|--property= -P= -a|--all -r|--recursive --reverse --after --before --with-dependencies
      -l|--full --value --show-types --job-mode= -T|--show-transaction --fail --check-inhibitors= -i|--ignore-inhibitors
      --dry-run -q|--quiet -v|--verbose --no-block --wait --user --system --failed --no-wall --global --no-reload --no-warn
      --kill-whom|--kill-who= --kill-value= -s|--signal= --what= -f|--force --message= --now --root=list --runtime
      --preset-mode= -n|--lines= -o|--output= --plain --timestamp= --mkdir --marked --read-only --legend= --when=
      --drop-in= --stdin --reboot-argument= --image=!change --firmware-setup!change --boot-loader-menu=!change
      --boot-loader-entry=!change
  commands:
    status: *names
    show: *names
    cat: *names
    is-active check: *names
    is-failed: *names
    is-enabled: *names
    list-units: *names
    list-unit-files: *names
    list-timers: *names
    list-dependencies: *names
    help: *names
    list-sockets, list-jobs, list-machines, list-automounts, list-paths, whoami: *names
    is-system-running, get-default, show-environment: read
    log-level, log-target, service-watchdogs:
      does: change
      operands: text
      when: [{count: 0, does: read}]
    service-log-level, service-log-target:
      does: change
      operands: text text
      when: [{count: 1, does: read}]
    start: &start-unit
      does: change
      why: starts or restarts units
      operands: text...
      when:
        - any: >-
            reboot.target poweroff.target halt.target kexec.target soft-reboot.target shutdown.target rescue.target
            emergency.target suspend*.target hibernate.target hybrid-sleep.target exit.target ctrl-alt-del.target
            runlevel0.target runlevel1.target runlevel6.target factory-reset.target systemd-reboot* systemd-poweroff*
            systemd-halt* systemd-kexec* systemd-soft-reboot*
          does: destroy
          why: takes the host down
        - {option: --job-mode=isolate, does: destroy, why: stops every other unit}
    restart, try-restart condrestart, reload-or-restart, try-reload-or-restart reload-or-try-restart force-reload: *start-unit
    reload: {does: change, why: reloads units, operands: text...}
    stop: &stop-unit
      does: change
      why: stops or turns off units
      operands: text...
      when:
        - any: &ways-in >-
            ssh sshd ssh.service sshd.service ssh.socket sshd.socket dropbear dropbear.service tailscaled tailscaled.service
            network network.service networking networking.service NetworkManager NetworkManager.service
            systemd-networkd systemd-networkd.service
          does: destroy
          why: cuts off access to the host
        - {option: -s=help, count: 0, does: read}
    kill, freeze: *stop-unit
    disable: *stop-unit
    mask: *stop-unit
    enable, reenable: *start-unit
    unmask, preset, preset-all, link, add-wants, add-requires, edit, set-default, set-property, bind, mount-image, thaw, cancel:
      {does: change, operands: text...}
    reset-failed, set-environment, unset-environment, import-environment, revert: {does: change, operands: text...}
    daemon-reload, daemon-reexec: change
    clean: {does: destroy, why: deletes a unit's data, operands: text...}
    isolate, default: {does: destroy, why: stops every other unit, operands: text...}
    reboot, soft-reboot, kexec: {does: destroy, why: reboots the host, operands: text...}
    poweroff, halt, exit, rescue, emergency, switch-root, sleep, suspend, hibernate, hybrid-sleep, suspend-then-hibernate:
      {does: destroy, why: takes the host down, operands: text...}
  examples:
    read:
      - systemctl
      - systemctl --failed --no-legend
      - systemctl status nginx --no-pager -l -n 20
      - systemctl --user list-timers --all
      - systemctl show -p MainPID --value app
      - systemctl is-active --quiet "app@$n"
      - systemctl log-level
    change:
      - systemctl restart nginx
      - systemctl stop app
      - systemctl enable --now app
      - systemctl log-level debug
      - systemctl -H db-1 status
      - systemctl --image=disk.raw list-unit-files
      - systemctl status $(cat names)
    destructive: [systemctl reboot, systemctl start poweroff.target, systemctl stop sshd, systemctl isolate rescue.target]

journalctl:
  does: read
  syntax: abbrev
  plainVariables: true
  options: >-
    --system --user -M|--machine= -m|--merge -D|--directory=list -i|--file=read --root=list --namespace=
    -S|--since= -U|--until= -c|--cursor= --after-cursor= -b|--boot=? -NUM --this-boot -u|--unit= --user-unit=
    -t|--identifier= -T|--exclude-identifier= -p|--priority= --facility= -g|--grep= --case-sensitive=? -k|--dmesg
    -I --invocation= -o|--output= --output-fields= -n|--lines=? -r|--reverse --show-cursor --utc -x|--catalog
    -W|--no-hostname --no-full -l|--full -a|--all -f|--follow --no-tail --truncate-newline -q|--quiet --no-pager
    -e|--pager-end -N|--fields -F|--field= --list-boots --list-invocations --list-namespaces --disk-usage --verify
    --verify-key= --header --list-catalog --dump-catalog -h|--help --version --interval= --force
    --cursor-file=write --image=!change --sync!change --flush!change --rotate!change --relinquish-var!change
    --smart-relinquish-var!change --update-catalog!change --setup-keys!change
    --vacuum-size= --vacuum-time= --vacuum-files=
  operands: text...
  when:
    - {option: --vacuum-size --vacuum-time --vacuum-files, does: destroy, why: deletes journal files}
  examples:
    read:
      - journalctl -xeu nginx --no-pager
      - journalctl -b -1 -p err -n 50
      - journalctl --since "1 hour ago" -o json _PID=1
      - journalctl --disk-usage
    change: [journalctl --rotate, journalctl --cursor-file=/tmp/c, journalctl --flu]
    destructive: [journalctl --vacuum-size=100M, journalctl --vacuum-t 1d]

loginctl:
  does: read
  help: -h --help
  globals: [*bus, -p|--property= -P= --value -a|--all -l|--full -n|--lines= -o|--output= --json= -j -s|--signal= --kill-whom=]
  commands:
    list-sessions, list-users, list-seats: read
    session-status, user-status, seat-status, show-session, show-user, show-seat: *names
  examples:
    read: [loginctl, loginctl show-user deploy -p Linger]
    change: [loginctl enable-linger deploy, loginctl terminate-session 4]

hostnamectl:
  does: read
  help: -h --help
  globals: [*bus, --static --transient --pretty --json= -j]
  commands:
    status: read
    hostname, icon-name, chassis, deployment, location: &get-or-set
      does: change
      operands: text...
      when: [{count: 0, does: read}]
  examples:
    read: [hostnamectl, hostnamectl --static hostname]
    change: [hostnamectl hostname web-2, hostnamectl set-hostname web-2]

timedatectl:
  does: read
  help: -h --help
  globals: [*bus, --monitor -a|--all -p|--property= -P= --value]
  commands:
    status, show, list-timezones, timesync-status, show-timesync: read
  examples:
    read: [timedatectl, timedatectl show -p Timezone --value]
    change: [timedatectl set-timezone UTC]

localectl:
  does: read
  help: -h --help
  globals: [*bus, -l|--full]
  commands:
    status, list-locales, list-keymaps, list-x11-keymap-models, list-x11-keymap-layouts, list-x11-keymap-options: read
    list-x11-keymap-variants: *names
  examples:
    read: [localectl list-locales]
    change: [localectl set-locale LANG=C.UTF-8]

resolvectl:
  does: read
  help: -h --help
  globals: -4 -6 -i|--interface= -p|--protocol= -t|--type= -c|--class= --legend= --json= -j --no-pager --version --cache=
  commands:
    status: *names
    statistics, show-cache, show-server-state, monitor: read
    query, service, openpgp, tlsa: {does: send, why: sends a DNS query, operands: text...}
    dns, domain, default-route, llmnr, mdns, dnssec, dnsovertls, nta:
      does: change
      operands: text...
      when: [{count: 0-1, does: read}]
    log-level: *get-or-set
  examples:
    read: [resolvectl status eth0, resolvectl dns eth0]
    change: [resolvectl dns eth0 10.0.0.1, resolvectl flush-caches, resolvectl query example.com]

systemd-resolve:
  does: change
  options: --status!read --statistics!read --no-pager
  examples:
    read: [systemd-resolve --status]
    change: [systemd-resolve --flush-caches]

networkctl:
  does: read
  help: -h --help
  globals: -a|--all -s|--stats -l|--full -n|--lines= --json= --no-legend --no-pager --version
  commands:
    list, status, lldp, label, cat: *names
  examples:
    read: [networkctl status eth0]
    change: [networkctl down eth0, networkctl reload]

coredumpctl:
  does: read
  help: -h --help
  globals: >-
    --no-pager --no-legend --json= -1 -n= -S|--since= -U|--until= -r|--reverse -F|--field= --file=read
    -D|--directory=list -q|--quiet --all --version -o|--output=output
  commands:
    list, info: *names
    dump: {does: change, why: copies out a process's memory, operands: text...}
  examples:
    read: [coredumpctl list --since today, coredumpctl -1 info nginx]
    change: [coredumpctl dump 42 -o core, coredumpctl debug 42]

# Looking at a name's objects starts its service if that is not running, so only the bus's own answers are reads.
busctl:
  does: read
  help: -h --help
  globals: [*bus, --user --system --unique --acquired --activatable --show-machine -l|--full --json= -j -q|--quiet]
  commands:
    list, status: *names
  examples:
    read: [busctl list --acquired, busctl status org.freedesktop.login1]
    change: [busctl call org.example /org/example org.example Run]

machinectl:
  does: read
  help: -h --help
  globals: [*bus, -p|--property= -P= -a|--all --value -l|--full -n|--lines= -o|--output= --max-addresses= -q|--quiet]
  commands:
    list, list-images, list-transfers: read
    status, show, image-status, show-image: *names
    remove, clean: {does: destroy, why: deletes machine images, operands: text...}
    shell: {does: hidden, why: runs a command in a machine, operands: text...}
  examples:
    read: [machinectl list, machinectl status box]
    change: [machinectl start box]
    destructive: [machinectl remove box, machinectl shell box /bin/rm -r /srv]

bootctl:
  does: read
  help: -h --help
  globals: -p|--print-esp-path -x|--print-boot-path --no-pager --json= -q|--quiet --version --esp-path|--path=list
  commands:
    status, list, is-installed: read
    remove, unlink: {does: destroy, why: removes what the host boots from, operands: text}
  examples:
    read: [bootctl status]
    change: [bootctl update]
    destructive: [bootctl remove]

udevadm:
  does: read
  help: -h --help
  options: -d|--debug -V|--version
  commands:
    info:
      does: read
      options: >-
        -q|--query= --property= --value -p|--path= -n|--name= -r|--root -a|--attribute-walk -t|--tree -x|--export
        -P|--export-prefix= -d|--device-id-of-file= -e|--export-db --no-pager --json= -c|--cleanup-db!change
      operands: text...
    monitor: {does: read, options: -k|--kernel -u|--udev -p|--property -e|--environment -s|--subsystem-match= -t|--tag-match=}
    settle: {does: read, options: -t|--timeout= -E|--exit-if-exists=}
    version: read
  examples:
    read: [udevadm info -q all -n /dev/sda]
    change: [udevadm info --cleanup-db, udevadm trigger, udevadm control --reload]

systemd-analyze:
  does: read
  help: -h --help
  globals:
    - *bus
    - >-
      --system --user --global --order --require --from-pattern= --to-pattern= --fuzz= --man=? --recursive-errors=
      --offline= --threshold= --json= --iterations= --base-time= -q|--quiet --table --detailed --tldr
  commands:
    time, blame, plot, unit-paths, get-log-level, get-log-target: read
    critical-chain, dot, dump, security, calendar, timestamp, timespan, exit-status, capability, syscall-filter, filesystems: *names
    unit-files, compare-versions, architectures, condition, fdstore, has-tpm2, image-policy, pcrs: *names
    inspect-elf: {does: read, operands: list...}
    verify: {does: read, operands: read...}
    cat-config: {does: read, operands: read...}
    log-level, log-target, service-watchdogs: *get-or-set
  examples:
    read: [systemd-analyze blame, systemd-analyze verify /etc/systemd/system/app.service, systemd-analyze calendar daily]
    change: [systemd-analyze log-level debug, systemd-analyze verify --generators app.service]

systemd-cgls systemd-cgtop systemd-detect-virt systemd-escape systemd-path systemd-id128 systemd-ac-power:
  does: read
  anyArgs: true
  examples:
    read: [systemd-cgtop -b -n 1, systemd-detect-virt -c, systemd-escape --path /srv/app]

systemd-delta:
  does: read
  options: -t|--type= --diff=? --no-pager -h|--help --version
  operands: text...
  examples:
    read: [systemd-delta --type=extended]

systemd-tmpfiles:
  does: change
  options: --cat-config!read --tldr!read --no-pager --user --create!change --clean!change --remove!destroy --purge!destroy
  operands: read...
  examples:
    read: [systemd-tmpfiles --cat-config]
    change: [systemd-tmpfiles --create]
    destructive: [systemd-tmpfiles --purge]

systemd-run:
  does: change
  why: starts a transient unit
  runs: elsewhere background expands
  help: -h --help
  options:
    - *bus
    - >-
      --scope -u|--unit= -p|--property= --description= --slice= --slice-inherit -r|--remain-after-exit --send-sighup
      --service-type= --uid= --gid= --nice= --working-directory=dir -d|--same-dir -E|--setenv=assign -t|--pty -P|--pipe
      -q|--quiet --on-active= --on-boot= --on-startup= --on-unit-active= --on-unit-inactive= --on-calendar=
      --on-clock-change --on-timezone-change --path-property= --socket-property= --timer-property= --no-block --wait
      -G|--collect --user --system
  operands: command
  when:
    - {option: -p=Exec*|*Action=* --socket-property=Exec*, does: hidden, why: has a property that runs something else}
  examples:
    change: [systemd-run --scope -p MemoryMax=1G make]
    destructive: [systemd-run --on-active=5m systemctl reboot, systemd-run -p ExecStopPost=/bin/x true]

systemd-cat:
  does: change
  why: writes to the journal
  help: -h --help --version
  options: -t|--identifier= -p|--priority= --stderr-priority= --level-prefix=
  operands: command
  examples:
    change: [systemd-cat -t app echo started]
    destructive: [systemd-cat rm -r /srv/app]

systemd-inhibit:
  does: change
  why: takes an inhibitor lock
  help: -h --help --version
  options: --what= --who= --why= --mode= --list --no-pager --no-legend
  operands: command
  when: [{count: 0, does: read}]
  examples:
    read: [systemd-inhibit --list]
    change: [systemd-inhibit --what=shutdown sleep 60]

# The name is joined to /etc/init.d, so one with a slash can be any program.
service rc-service invoke-rc.d:
  does: change
  why: controls a service
  syntax: ordered
  help: -h --help -V --version --status-all
  operands: text...
  when:
    - {match: "* status", does: read}
    - {any: "*/*", does: change, why: runs a script outside the init directory}
    - {match: "* stop", any: *ways-in, does: destroy, why: cuts off access to the host}
  examples:
    read: [service nginx status, service --status-all]
    change: [service nginx restart, service ../../tmp/x status, service nginx status extra]
    destructive: [service ssh stop]

rc-status:
  does: read
  options: -a|--all -c|--crashed -l|--list -m|--manual -r|--runlevel -s|--servicelist -S|--supervised -u|--unused -f|--format=
  operands: text...
  examples:
    read: [rc-status -a]

rc-update:
  does: read
  globals: -v|--verbose
  commands:
    show: *names
  examples:
    read: [rc-update show -v]
    change: [rc-update add nginx default]

chkconfig:
  does: change
  options: --list!read --type=
  operands: text
  when: [{count: 0, does: read}]
  examples:
    read: [chkconfig --list sshd]
    change: [chkconfig httpd on]

initctl:
  does: change
  commands:
    list, version: read
    status, show-config: *names
  examples:
    read: [initctl list]
    change: [initctl restart app]

sv:
  does: change
  syntax: ordered
  options: -w=
  commands:
    status s: *names
  examples:
    read: [sv status /etc/service/app]
    change: [sv restart app]

# A configuration file can load plug-ins, and version 3 takes a semicolon as the start of another command.
supervisorctl:
  does: change
  syntax: ordered
  options: -c|--configuration= -u|--username= -p|--password= -s|--serverurl=!send
  when:
    - option: -c
      unless: -c=/etc/supervisord.conf|/etc/supervisor/supervisord.conf
      does: change
      why: loads another configuration
  commands:
    status, pid, avail, version, help, tail, maintail:
      does: read
      options: -f -NUM
      operands: text...
      when: [{any: "*;*", does: change, why: may hold a second command}]
  examples:
    read: [supervisorctl status, supervisorctl tail -200 app stderr, supervisorctl -c /etc/supervisord.conf status]
    change: [supervisorctl restart app, "supervisorctl status 'x;stop all'", supervisorctl -c /tmp/x.conf status]

pm2:
  does: change
  options: -v|-V|--version!read -h|--help!read
  commands:
    list ls l ps status, jlist, prettylist: {does: read, options: -m|--mini-list --sort= --no-color}
    describe desc show, info, pid, id, env: {does: read, options: --no-color, operands: text}
    logs log: {does: read, options: --lines= --nostream --err --out --raw --json --format --no-color, operands: text}
    flush: {does: destroy, why: empties the logs, operands: text}
  examples:
    read: [pm2 list, pm2 logs api --lines 50 --nostream]
    change: [pm2 restart api]
    destructive: [pm2 flush]

monit:
  does: change
  options: -V|--version!read -h|--help!read -t!read
  globals: -B|--batch -g=
  commands:
    status, summary, report, procmatch: {does: read, operands: text}
  examples:
    read: [monit summary, monit -t]
    change: [monit restart app, monit -t restart app]

gitlab-ctl:
  does: change
  commands:
    status, tail: {does: read, operands: text}
    service-list, help: read
    show-config: {does: secret, why: prints the configuration with its passwords}
    patroni:
      does: change
      commands:
        members, check-leader, check-replica: read
        reinitialize-replica: {does: destroy, why: deletes the replica's data}
    cleanse, uninstall, remove-accounts, replicate-geo-database: {does: destroy, why: deletes GitLab's data or services}
  examples:
    read: [gitlab-ctl status, gitlab-ctl tail nginx]
    change: [gitlab-ctl reconfigure, gitlab-ctl restart puma]
    destructive: [gitlab-ctl cleanse]
