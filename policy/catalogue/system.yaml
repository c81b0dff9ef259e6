# The kernel, hardware, clocks, schedulers, logs, security modules and terminals.

arch nproc hostid printenv tty:
  does: read
  confinable: arch nproc printenv
  env: "*"
  anyArgs: true
  examples:
    read: [arch, nproc --all, printenv "$name", APP=1 printenv APP]

getconf locale lsb_release lsmod lscpu lsmem lsusb lsscsi runlevel:
  does: read
  confinable: getconf locale lscpu
  anyArgs: true
  examples:
    read: [getconf PAGE_SIZE, lsb_release -a, lscpu -e, lsmod, locale -a, lsusb -t]

getenforce sestatus selinuxenabled getsebool matchpathcon seinfo sesearch aa-status apparmor_status aa-enabled:
  does: read
  anyArgs: true
  examples:
    read: [getenforce, getsebool -a, aa-status --json]

modinfo zdump acpi virt-what clear tput infocmp:
  does: read
  anyArgs: true
  examples:
    read: [modinfo -F version "$module", zdump -v UTC, tput cols]

hostname:
  does: read
  confinable: hostname
  env: "*"
  help: -h --help -V --version
  options: >-
    -a|--alias -A|--all-fqdns -d|--domain -f|--fqdn|--long -i|--ip-address -I|--all-ip-addresses -s|--short
    -y|--yp|--nis -v|--verbose
  operands: text
  when:
    - {count: 1+, does: change, why: sets the host's name}
  examples:
    read: [hostname, hostname -I]
    change: [hostname web-2, hostname -F /etc/hostname, hostname $x]

dnsdomainname domainname nisdomainname ypdomainname:
  does: read
  help: -h --help -V --version
  examples:
    read: [dnsdomainname]
    change: [domainname example]

stty:
  does: read
  help: --help --version
  options: -a|--all -g|--save -F|--file=list
  operands: text
  when:
    - {count: 1+, does: change, why: changes a terminal's settings}
  commands:
    size, speed: read
  examples:
    read: [stty -a, stty size]
    change: [stty sane, stty -echo]

dircolors:
  does: read
  anyArgs: true
  operands: read
  examples:
    read: [dircolors -p]

sysctl:
  does: read
  env: "*"
  help: -h --help -V --version
  options: >-
    -a|-A|-X|--all -n|--values -N|--names -e|--ignore -q|--quiet -b|--binary --deprecated -r|--pattern=
    -w|--write!change -p|-f|--load=?!change --system!change
  operands: text...
  when:
    - {any: "*=*", does: change, why: sets a kernel parameter}
  examples:
    read: [sysctl -a, sysctl -n vm.swappiness]
    change: [sysctl vm.swappiness=1, sysctl -p, sysctl --system, sysctl "vm.$x"]

dmesg:
  does: read
  syntax: abbrev
  help: -h --help -V --version
  options: >-
    -d|--show-delta -e|--reltime -F|--file=read -K|--kmsg-file=read -f|--facility= -H|--human -J|--json -k|--kernel
    -L|--color=? -l|--level= --noescape -P|--nopager -p|--force-prefix -r|--raw -S|--syslog -s|--buffer-size=
    -T|--ctime --since= --until= -t|--notime --time-format= -u|--userspace -w|--follow -W|--follow-new -x|--decode
    -C|--clear!destroy -c|--read-clear!destroy -D|--console-off!change -E|--console-on!change -n|--console-level=!change
  examples:
    read: [dmesg -T --level=err, dmesg --since '1 hour ago']
    change: [dmesg -n 1]
    destructive: [dmesg -C, dmesg -Tc]

modprobe:
  does: change
  why: loads or unloads a kernel module
  help: -h --help -V --version
  options: >-
    -n|--dry-run|--show!read -c|--showconfig|--show-config!read -D|--show-depends!read -R|--resolve-alias
    --dump-modversions|--show-modversions!read -a|--all -v|--verbose -q|--quiet -r|--remove --first-time
    -S|--set-version=
  operands: text...
  when:
    - {option: -R, unless: -r, does: read}
  examples:
    read: [modprobe -nv cramfs, modprobe --show-depends xfs]
    change: [modprobe overlay, modprobe -r overlay, modprobe -R -r overlay]

insmod rmmod depmod dracut mkinitcpio mkinitramfs update-initramfs update-grub update-grub2 grub-install grub2-install grub-mkconfig grub2-mkconfig grub-reboot grub2-reboot grub-set-default grub2-set-default:
  does: change
  why: changes the kernel's modules or how it boots
  help: --help --version
  examples:
    change: [rmmod overlay, update-initramfs -u]

dkms:
  does: change
  commands:
    status: {does: read, options: -m= -v= -k=, operands: text}
    add, build, install, autoinstall, remove, uninstall, unbuild: change
  examples:
    read: [dkms status]
    change: [dkms autoinstall]

grubby:
  does: change
  why: changes how the kernel boots
  options: --info=!read --default-kernel!read --default-index!read --default-title!read
  examples:
    read: [grubby --default-kernel]
    change: [grubby --set-default /boot/vmlinuz]

efibootmgr:
  does: read
  help: -h --help -V --version
  options: -v|--verbose -u|--unicode
  examples:
    read: [efibootmgr -v]
    change: [efibootmgr -n 0001]

mokutil:
  does: read
  help: -h --help --version
  options: --sb-state -l|--list-enrolled -N|--list-new --pk --kek --db --dbx
  examples:
    read: [mokutil --sb-state]
    change: [mokutil --disable-validation]

lspci:
  does: read
  help: --version
  options: -m -t -v -k -x -b -D -P -n -s= -d= -i=read -p=read -F=read -q!send -Q!send
  examples:
    read: [lspci -nnk, lspci -vvv -s 00:1f.2]
    change: [lspci -q, lspci -H1]

lshw:
  does: read
  syntax: single-dash
  help: -help --help -version
  options: -html -xml -json -short -businfo -C|-c|-class= -enable= -disable= -quiet -sanitize -numeric -notime -dump=write
  examples:
    read: [lshw -short -C disk]
    change: [lshw -dump hardware.db]

dmidecode:
  does: read
  help: -h --help -V --version
  options: >-
    -q|--quiet -s|--string= -t|--type= -H|--handle= -u|--dump --from-dump=read --no-sysfs --no-quirks --oem-string=
    --list-strings --list-types --dump-bin=write
  examples:
    read: [dmidecode -t memory, dmidecode -s system-serial-number]
    change: [dmidecode --dump-bin out]

sensors:
  does: read
  help: -h --help -v --version
  options: -A|--no-adapter -u -j -f|--fahrenheit --bus-list
  operands: text...
  examples:
    read: [sensors -j]
    change: [sensors -s]

smartctl:
  does: read
  plainVariables: true
  help: -h --help --usage -V --version
  options: >-
    -i|--info --identify=? -a|--all -x|--xall --scan --scan-open -g|--get= -j --json=? -q|--quietmode= -d|--device=
    -T|--tolerance= -b|--badsum= -r|--report= -n|--nocheck= -H|--health -c|--capabilities -A|--attributes -f|--format=
    -l|--log= -v|--vendorattribute= -F|--firmwarebug= -P|--presets=
  operands: list
  when:
    - option: -l=scterc,*|scttempint*|*reset*
      does: change
      why: sets a drive's timers or resets its counters
  examples:
    read: [smartctl -a /dev/sda, smartctl -l selftest /dev/sda, smartctl -l scterc /dev/sda]
    change: [smartctl -t short /dev/sda, smartctl -s on /dev/sda, "smartctl -l scterc,70,70 /dev/sda"]

nvme:
  does: read
  help: -h --help --version
  commands:
    version: read
    list, list-subsys, list-ns, list-ctrl, id-ctrl, id-ns, ns-descs, smart-log, error-log, fw-log, self-test-log, sanitize-log, effects-log, show-regs, show-topology:
      does: read
      options: -o|--output-format= -H|--human-readable -v|--verbose -n|--namespace-id=
      operands: list
    format, sanitize, delete-ns, write, write-zeroes, write-uncor, dsm: {does: destroy, why: erases a drive, operands: device...}
    connect, connect-all, disconnect, disconnect-all, discover, reset, set-feature, fw-download, fw-commit, create-ns, attach-ns, detach-ns, device-self-test: change
  examples:
    read: [nvme list, nvme smart-log /dev/nvme0]
    change: [nvme reset /dev/nvme0]
    wipe: [nvme format /dev/nvme0n1]

ipmitool:
  does: read
  help: -h -V
  options: -v -c -I= -U= -P= -f=read -E -L= -p= -C= -H=send
  commands:
    sensor: &ipmi-listing
      does: read
      commands:
        list, elist, info, get, type, reading, print: {does: read, operands: text...}
    sdr: *ipmi-listing
    fru: *ipmi-listing
    sel:
      does: read
      commands:
        list, elist, info, get: {does: read, operands: text...}
        clear, delete: {does: destroy, why: erases the hardware event log}
    lan, user, channel, mc bmc:
      does: read
      commands:
        print, list, summary, info, guid: {does: read, operands: text}
    power: &ipmi-power
      does: read
      commands:
        status: read
        "on": change
        off, cycle, reset, soft, diag: {does: destroy, why: powers off or resets a machine}
    chassis:
      does: read
      commands:
        status, restart_cause, poh: read
        power: *ipmi-power
  examples:
    read: [ipmitool sel elist, ipmitool sdr type Fan, ipmitool chassis power status, ipmitool lan print 1]
    change: [ipmitool -H bmc sensor, ipmitool sensor thresh x upper 1 2 3, ipmitool sdr dump out]
    destructive: [ipmitool chassis power cycle, ipmitool sel clear]

nvidia-smi:
  does: change
  syntax: single-dash
  help: -h --help --version --help-query-gpu
  options: >-
    -L|--list-gpus -q|--query -u|--unit -x|--xml-format -i|--id= -d|--display= -l|--loop=? -lms|--loop-ms= --format=
    --query-gpu= --query-compute-apps= --query-accounted-apps= --query-supported-clocks= --query-retired-pages=
    --query-remapped-rows= -f|--filename=output
  operands: text
  when:
    - {all: 1* 2* 3* 4* 5* 6* 7* 8* 9*, does: read} # the interval after -l
  commands:
    dmon, pmon: {does: read, options: -i= -d= -c= -s= -o=}
    topo: {does: read, options: -m|--matrix -mp}
    nvlink: {does: read, options: -s|--status -e|--errorcounters -i=}
    mig: {does: read, options: -lgi -lgip -lci -lcip -i=}
  examples:
    read: [nvidia-smi, nvidia-smi --query-gpu=name --format=csv, nvidia-smi topo -m]
    change: [nvidia-smi -pm 1, nvidia-smi --gpu-reset, nvidia-smi -q -f out]

cpupower:
  does: read
  options: -c|--cpu=
  commands:
    frequency-info, idle-info, info: {does: read, options: -e -f -w -l -d -p -g -s -m -n -b}
    frequency-set, idle-set, set: change
  examples:
    read: [cpupower frequency-info]
    change: [cpupower frequency-set -g performance]

tuned-adm:
  does: read
  help: -h --help -v --version
  commands:
    active, list, recommend, verify: read
    profile: {does: change, operands: text..., when: [{count: 0, does: read}]}
  examples:
    read: [tuned-adm active]
    change: [tuned-adm profile balanced]

crontab:
  does: change
  needs: privilege
  why: replaces a user's scheduled jobs
  syntax: ordered
  options: -l -u= -e!change -i -r
  operands: read
  when:
    - {option: -l, count: 0, does: read}
    - {option: -r, does: destroy, why: deletes a user's scheduled jobs}
  examples:
    read: [crontab -l, crontab -u app -l]
    change: [crontab jobs, crontab -e, echo | crontab -, crontab]
    destructive: [crontab -r]

at batch:
  does: change
  why: schedules a job
  options: -l -c -q= -m -M -v -t= -f=script -r|-d!change
  operands: text...
  stdin: shell/-f/-l/-c/-r
  runs: background
  when:
    - {option: -l -c, does: read}
  examples:
    read: [at -l, at -c 3]
    change: [at -f job.sh now, at -r 3]
    destructive: [echo reboot | at midnight]

atq:
  does: read
  anyArgs: true
  examples:
    read: [atq]

atrm anacron:
  does: change
  examples:
    change: [atrm 3]

run-parts:
  does: change
  why: runs every script in a directory
  help: -h --help -V --version
  options: --test!read --list!read --regex= --lsbsysinit --reverse
  operands: list
  examples:
    read: [run-parts --test /etc/cron.daily]
    change: [run-parts /etc/cron.daily]

logger wall write mesg:
  does: change
  why: writes to the system log or to terminals
  help: --help --version
  examples:
    change: [logger deployed, wall rebooting]

logrotate:
  does: change
  why: rotates logs
  help: --help --usage --version
  options: -d|--debug!read -v|--verbose -f|--force -s|--state=read
  operands: read...
  examples:
    read: [logrotate -d /etc/logrotate.conf]
    change: [logrotate -f /etc/logrotate.conf, logrotate -d -l out /etc/logrotate.conf]

mail mailx sendmail:
  does: send
  why: sends mail
  examples:
    change: [echo x | mail -s subject root]

mailq:
  does: read
  examples:
    read: [mailq]
    change: [mailq -q]

reboot poweroff halt:
  does: destroy
  why: stops the machine
  help: --help
  examples:
    read: [reboot --help]
    destructive: [reboot, poweroff -f]

shutdown:
  does: destroy
  why: stops the machine
  help: --help
  options: -c --show -h -H|--halt -P|--poweroff -r|--reboot -k --no-wall
  operands: text...
  when:
    # The last action given wins.
    - {option: --show, unless: -c -h -H -P -r -k, count: 0, does: read}
    - {option: -c, unless: -h -H -P -r, does: change, why: cancels a shutdown}
  examples:
    read: [shutdown --show]
    change: [shutdown -c]
    destructive: [shutdown -h now, shutdown -r +5, shutdown -c -r now]

init telinit:
  does: destroy
  why: changes the run level, which can stop the machine
  help: --help --version
  operands: text
  when:
    - {match: q|Q|u|U, does: change, why: reloads init}
  examples:
    change: [telinit q]
    destructive: [init 6]

kexec rtcwake:
  does: destroy
  why: can restart or suspend the machine
  help: --help --version
  examples:
    destructive: [kexec -e]

chronyc:
  does: change
  why: takes its commands from standard input
  syntax: ordered
  help: -v --version --help
  options: -n -N -c -e -4 -6 -a -h=host -p=
  commands:
    tracking, activity, serverstats, rtcdata, smoothing, ntpdata: read
    sources, sourcestats, selectdata, authdata: {does: read, options: -a -v}
    clients: {does: read, options: -k -p=}
    makestep, burst, online, offline, add, delete, reload, refresh, settime: change
  examples:
    read: [chronyc tracking, chronyc -n sources -v]
    change: [chronyc makestep, chronyc -m tracking makestep, echo makestep | chronyc, chronyc clients -r]

ntpq:
  does: change
  why: can reconfigure the time server
  help: --help -V --version
  options: -p|--peers -n|--numeric -w|--wide -4|--ipv4 -6|--ipv6 -c|--command=
  operands: host...
  when:
    - {option: -p, unless: -c, does: read}
    - {any: "*/*", does: send, why: looks up a name}
    - option: -c=peers|pe|lpeers|opeers|apeers|as|associations|rv|readvar|rl|sysinfo|sysstats|kerninfo|iostats|version
      does: read
  examples:
    read: [ntpq -pn, ntpq -c rv]
    change: [ntpq, "ntpq -p -c ':config x'", ntpq -p example.com]

ntpstat:
  does: read
  examples:
    read: [ntpstat]

ntpdate sntp ntpdig:
  does: change
  why: asks a time server and can set the clock
  examples:
    change: [ntpdate example.com]

hwclock:
  does: read
  help: -h --help -V --version
  options: -r|--show --get -u|--utc -l|--localtime -v|--verbose -D|--debug --noadjfile --predict --date= -f|--rtc=list
  examples:
    read: [hwclock --show]
    change: [hwclock --systohc, hwclock -s]

ldd:
  does: change
  why: may run the program that it is given, so it reads only those in system directories
  help: --help --version
  options: -v|--verbose -u|--unused -d|--data-relocs -r|--function-relocs
  operands: list...
  when:
    - {all: /bin/* /sbin/* /usr/* /lib/* /lib64/*, does: read}
    - {any: "*..*", does: change, why: may run the program that it is given}
  examples:
    read: ["ldd $(which curl)", ldd /usr/sbin/nginx, ldd --version]
    change: [ldd ./app, ldd /usr/../tmp/app]

ldconfig:
  does: change
  why: rebuilds the library cache
  help: --help -V --version
  options: -p|--print-cache!read -v|--verbose
  examples:
    read: [ldconfig -p]
    change: [ldconfig, ldconfig -v]

setenforce setsebool aa-enforce aa-complain aa-disable apparmor_parser augenrules:
  does: change
  why: changes the security policy
  help: --help
  examples:
    change: [setenforce 0, setsebool -P httpd_can_network_connect 1]

restorecon:
  does: change
  why: relabels files
  options: -n!read -v -R|-r -F -i -x
  operands: list...
  examples:
    read: [restorecon -Rnv /var/www]
    change: [restorecon -R /var/www]

semanage:
  does: read
  help: -h --help
  commands:
    port, fcontext, boolean, login, user, module, permissive, interface, node:
      does: change
      why: changes the security policy
      options: -l|--list!read -C|--locallist -n|--noheading
  examples:
    read: [semanage port -l]
    change: [semanage port -a -t http_port_t -p tcp 8080]

semodule:
  does: change
  why: changes the security policy
  options: -l|--list-modules=?!read -v|--verbose
  examples:
    read: [semodule -l]
    change: [semodule -i x.pp]

audit2why audit2allow:
  does: read
  options: -a|--all -b|--boot -d|--dmesg -w|--why -e|--explain -v|--verbose -i|--input=read
  examples:
    read: [audit2allow -wa]
    change: [audit2allow -a -M local]

ausearch:
  does: read
  syntax: single-dash no-dashdash
  help: -h --help -v --version
  # A value is the next word only when that has no dash, so all are flags and their values are operands.
  options: >-
    -a|--event --arch -c|--comm --debug --eoe-timeout -e|--exit --escape --extra-keys --extra-labels --extra-obj2
    --extra-time -f|--file --format -ga|--gid-all -ge|--gid-effective -gi|--gid -hn|--host -i|--interpret -if|--input
    --input-logs --just-one -k|--key -l|--line-buffered -m|--message -n|--node -o|--object -p|--pid -pp|--ppid -r|--raw
    -sc|--syscall -se|--context --session -su|--subject -sv|--success -te|--end -ts|--start -tm|--terminal
    -ua|--uid-all -ue|--uid-effective -ui|--uid -ul|--loginuid -uu|--uuid -vm|--vm-name -w|--word -x|--executable
    --checkpoint=write
  operands: text...
  examples:
    read: [ausearch -m avc -ts recent -i]
    change: [ausearch --checkpoint state -m avc]

aureport aulastlog ausyscall:
  does: read
  anyArgs: true
  examples:
    read: [aureport -au --failed]

auditctl:
  does: read
  options: -l -s -v -h -i -k=
  examples:
    read: [auditctl -l, auditctl -s]
    change: [auditctl -w /etc/passwd -p wa, auditctl -D]

uuidparse:
  does: read
  anyArgs: true
  examples:
    read: [uuidparse "$id"]

uuidgen:
  does: read
  help: -h --help -V --version
  options: -r|--random -m|--md5 -s|--sha1 -n|--namespace= -N|--name= -x|--hex
  examples:
    read: [uuidgen]

tmux:
  does: change
  why: starts a terminal session
  # A format can run a command, so -F and -f are not listed.
  syntax: ordered
  help: -V
  options: -L= -S= -u -2 -c=shell
  commands:
    list-sessions ls, list-clients lsc, list-buffers lsb: read
    list-windows lsw, list-panes lsp, has-session has: {does: read, options: -a -s -t=}
    show-options show, show-window-options showw: {does: read, options: -A -g -p -q -s -v -w -t=}
    capture-pane capturep:
      does: change
      why: fills a paste buffer
      options: -p!read -t= -S= -E= -J -N -e -q
      when:
        - {option: "-S=*#* -E=*#*", does: change, why: expands a format}
    new-session new, new-window neww, split-window splitw:
      does: change
      why: starts a terminal session
      options: -A -d -D -h -v -P -s= -n= -t= -x= -y= -c=dir -e=assign
      operands: shell...
      runs: background elsewhere
    send-keys send, paste-buffer pasteb, run-shell run, if-shell if, pipe-pane pipep, source-file source, respawn-pane, respawn-window:
      does: hidden
      why: types into a terminal or runs a command there
    attach-session attach a, detach-client detach, kill-session, kill-window, kill-pane, kill-server, rename-session, set-option set: change
  examples:
    read: [tmux ls, tmux capture-pane -p -S -100 -t app]
    change: [tmux kill-session -t app, tmux new -d -s app, "tmux ls ';' kill-server", "tmux ls -F '#(id)'"]
    destructive: [tmux send-keys -t app ls Enter, tmux new -d 'rm -r x']

screen:
  does: change
  why: starts or controls a terminal session
  syntax: single-dash ordered
  help: -v --version
  options: -ls|-list -S= -dmS= -dm -d -m -r -x -L -p= -X!hidden
  operands: command
  runs: background
  when:
    - {option: -ls, unless: -S -dmS -dm -d -m -r -x -L -p, count: 0, does: read}
  examples:
    read: [screen -ls]
    change: [screen -dmS app sleep 60]
    destructive: [screen -dmS app rm -r x, screen -S app -X stuff ls]
cloud-init:
  does: change
  help: -h --help -v --version
  commands:
    status: {does: read, options: -l|--long -w|--wait --format=}
    clean: {does: destroy, why: makes the next boot set the host up again}
  examples:
    read: [cloud-init status --long]
    change: [cloud-init init]
    destructive: [cloud-init clean]
rsyslogd:
  does: change
  why: starts the daemon
  help: -v
  options: -N=
  when: [{option: -N=1, does: read}]
  examples:
    read: [rsyslogd -N1]
    change: [rsyslogd -N0, rsyslogd -N1 -f ./a.conf]
lpstat:
  does: read
  options: -a -c -d -e -l -o -p -r -R -s -t -u -v -W=
  operands: text...
  examples:
    read: [lpstat -t]
    change: [lpstat -h a.example -t]
