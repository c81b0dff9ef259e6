# Programs that list, measure, trace and signal processes.

top:
  does: read
  needs: processes
  anyArgs: true # its commands come only from a terminal
  examples:
    read: [top -bn1, top -b -n 1 -p "$pid"]

pgrep pidof:
  does: read
  needs: processes
  env: "*"
  anyArgs: true
  options: -f|--full -x|--exact -n|--newest -o|--oldest -u|--euid= -P|--parent= # those that leave only numbers
  operands: text...
  when: [{count: 0-1, prints: names}]
  examples:
    read: [pgrep -af "$name", pidof nginx, pmap $(pgrep -o nginx)]
    change: [pmap $(pgrep -a nginx)]
pidwait pstree pwdx prtstat pslog:
  does: read
  needs: processes
  env: "*"
  anyArgs: true
  examples:
    read: [pstree -p $pid]

pmap:
  does: read
  needs: processes
  plainVariables: true
  help: -h --help -V --version
  options: -x|--extended -X -d|--device -q|--quiet -p|--show-path -k|--use-kernel-name -A|--range= -c|--read-rc
  operands: text...
  examples:
    read: [pmap -x 123, pmap -x -- $(pgrep app)]
    change: [pmap -n, pmap -N rc]

vmstat iostat mpstat cifsiostat tapestat nfsiostat slabtop numastat ipcs lsipc lslocks lsns lsfd lsirq:
  does: read
  anyArgs: true
  examples:
    read: [vmstat 1 5, iostat -xz 1 3, mpstat -P ALL, slabtop -o, ipcs -m, lsns -t net]

htop btop nmon glances:
  does: change
  why: takes keys from standard input, with which it can signal processes or save files
  help: --help --version
  examples:
    read: [htop --version]
    change: [htop]

pidstat:
  does: read
  plainVariables: true
  syntax: no-dashdash
  help: --help
  # Some of these take the next word only sometimes, so all are flags and their values are operands.
  options: -d -H -h -I -l -R -r -s -t -U -u -V -v -w -C -G -p -T --human --dec=? -e!hidden
  operands: text...
  examples:
    read: [pidstat -urd -p 123 1 5]
    destructive: [pidstat 1 -e rm x]

sar:
  does: read
  syntax: no-dashdash
  help: --help
  options: >-
    -A -B -b -C -d -F -H -h -I -m -n -P -p -q -r -S -t -u -V -v -W -w -x -y -z -j -f -i -s -e -NUM --dec=? --dev=?
    --fs=? --iface=? --int=? --human --pretty --sadc -o!change
  operands: text...
  examples:
    read: [sar -n DEV 1 3, sar -r -f /var/log/sa/sa01 -s 10:00:00, sar -1]
    change: [sar -o out 1 3, sar -f -o out 1]

sadf:
  does: read
  syntax: no-dashdash
  options: -C -d -e -g -H -h -j -P -p -r -s -T -t -U -V -x -NUM --dev=? --fs=? --iface=? --int=?
  operands: text...
  examples:
    read: [sadf -d /var/log/sa/sa01]
    change: [sadf -l -O pcparchive=out]

iotop:
  does: change
  why: can change priorities unless given -b
  help: -h --help --version
  options: >-
    -o|--only -b|--batch!read -n|--iter= -d|--delay= -p|--pid= -u|--user= -P|--processes -a|--accumulated -k|--kilobytes
    -t|--time -q|--quiet
  examples:
    read: [iotop -boP -n 3]
    change: [iotop]

atop:
  does: change
  why: turns on process accounting and can signal processes, unless it replays a file with -r
  options: -a -c -d -g -m -n -s -v -u -p -C -D -M -N -A -1 -f -x -y -P= -b= -e= -r!read -w=write
  operands: text...
  examples:
    read: [atop -r /var/log/atop/atop_20250101 -P CPU]
    change: [atop, atop -w raw 1]

dstat:
  does: read
  help: -h --help -V --version --list
  options: >-
    -c|--cpu -C= -d|--disk -D= -g|--page -i|--int -l|--load -m|--mem -n|--net -N= -p|--proc -r|--io -s|--swap -t|--time
    -T|--epoch -y|--sys -a|--all -f|--full -v|--vmstat --tcp --udp --socket --fs --nocolor --noheaders --noupdate
    --output=output
  operands: text text
  examples:
    read: [dstat -cdnm 1 5]
    change: [dstat --output out.csv]

lsof:
  does: read
  needs: processes
  syntax: no-dashdash
  plainVariables: true
  help: --help
  # -D, which builds a device cache file on some systems, is the one option that writes. A value that is optional
  # may be the next word, and is then an operand here.
  options: >-
    -a -b -C -E -h -H -l -n -N -O -P -Q -R -t -U -v -V -w -X -M -c= -d= -e= -p= -u= -f=? -F=? -g=? -i=? -K=? -L=? -o=?
    -r=? -s=? -S=? -T=? -x=? -z=? -Z=?
  operands: text...
  examples:
    read: [lsof -nP -iTCP -sTCP:LISTEN, "lsof -i :80", lsof +L1, lsof +D /var/log, lsof -p "$pid"]
    change: [lsof -Db]

fuser:
  does: read
  needs: processes
  syntax: no-dashdash
  options: >-
    -a|--all -c -f -I|--inode -l|--list-signals -m|--mount -M|--ismountpoint -n|--namespace -s|--silent -u|--user
    -v|--verbose -V|--version -4|--ipv4 -6|--ipv6 -k|--kill!change
  operands: text...
  examples:
    read: [fuser -vm /mnt, fuser -n tcp 80]
    change: [fuser -k 80/tcp, fuser -mk /mnt]

pkill:
  does: change
  why: signals processes
  syntax: single-dash
  help: -h --help -V --version
  options: -0!read -f|--full -x|--exact -c|--count
  operands: text
  examples:
    read: [pkill -0 -x nginx]
    change: [pkill -HUP nginx, pkill -0 --signal KILL x, pkill -f app]

killall skill snice:
  does: change
  why: signals processes
  help: -l --list -V --version --help
  examples:
    read: [killall -l]
    change: [killall nginx]

killall5:
  does: destroy
  why: signals every process
  examples:
    destructive: [killall5 -9]

renice ipcmk:
  does: change
  help: -h --help -V --version
  examples:
    change: [renice -n 5 -p 123]

ipcrm:
  does: destroy
  why: removes shared memory, queues or semaphores
  help: -h --help -V --version
  examples:
    destructive: [ipcrm -m 1]

prlimit:
  does: read
  help: -h --help -V --version
  options: >-
    -p|--pid= -o|--output= --noheadings --raw --verbose -c|--core=? -d|--data=? -e|--nice=? -f|--fsize=?
    -i|--sigpending=? -l|--memlock=? -m|--rss=? -n|--nofile=? -q|--msgqueue=? -r|--rtprio=? -s|--stack=? -t|--cpu=?
    -u|--nproc=? -v|--as=? -x|--locks=? -y|--rttime=?
  operands: command
  when:
    - {option: [-p, -c -d -e -f -i -l -m -q -r -s -t -v -x -y], does: change, why: can set a process's limits}
    - {option: [-p, -n], unless: -n=, does: change, why: sets a process's limits}
    - {option: [-p, -u], unless: -u=, does: change, why: sets a process's limits}
  examples:
    read: [prlimit --pid 123, prlimit -p 123 --nofile, prlimit --nofile=64 ls]
    change: [prlimit -p 123 --nofile=4096, prlimit -p 123 --nofile --nofile=1, prlimit touch x]

choom:
  does: read
  help: -h --help -V --version
  options: -p|--pid= -n|--adjust=!change
  operands: command
  examples:
    read: [choom -p 123]
    change: [choom -p 123 -n 500]

runcon:
  does: change
  why: runs a command in another security context
  help: --help --version
  options: -c|--compute -t|--type= -u|--user= -r|--role= -l|--range=
  operands: text/-c/-t/-u/-r/-l command
  when:
    - {count: 0, does: read}
  examples:
    read: [runcon]
    change: [runcon -t app_t ls]
    destructive: [runcon -t app_t rm -r x]

cgexec:
  does: change
  why: runs a command in a control group
  options: -g= --sticky
  operands: command
  examples:
    change: ["cgexec -g cpu:app ls"]
    destructive: ["cgexec -g cpu:app rm -r x"]

script:
  does: change
  why: records a terminal session
  help: -h --help -V --version
  options: -a|--append -e|--return -f|--flush -q|--quiet -c|--command=shell
  operands: output
  stdin: shell/-c
  examples:
    change: [script -qc ls log]
    destructive: [script -qc 'rm -r x' /dev/null]

parallel:
  does: hidden
  why: builds commands from its input and runs them in a shell
  help: -h --help -V --version
  examples:
    destructive: [ls | parallel rm]

numactl:
  does: read
  help: --help --version
  options: >-
    -H|--hardware -s|--show -a|--all -l|--localalloc -i|--interleave= -m|--membind= -N|--cpunodebind= -C|--physcpubind=
    -p|--preferred=
  operands: command
  examples:
    read: [numactl --hardware, numactl -N 0 ls]
    change: [numactl -m 0 touch x]

strace:
  does: read
  help: -h --help -V --version
  options: >-
    -f|--follow-forks -c|--summary-only -C|--summary -w|--summary-wall-clock -S|--summary-sort-by= -t -T -r -i -k -n
    -q -v|--no-abbrev -x -y -Y -z|--successful-only -Z|--failed-only -a|--columns= -s|--string-limit= -e= --trace=
    --signal= --status= -P|--trace-path= -A --seccomp-bpf -u|--user= -E|--env=assign -o|--output=output -p|--attach=
  operands: command
  when:
    - {option: -p, does: change, why: attaches to a process and slows it}
    - {option: -e=inject*|fault*, does: change, why: tampers with system calls}
    - {option: "-o=!*", does: hidden, why: pipes its output to a command}
  examples:
    read: [strace -c ls, strace -f -e trace=openat cat x]
    change: [strace -p 123, strace -o log ls, strace touch x, strace -e inject=open:error=EIO ls]
    destructive: [strace rm -r x]

ltrace:
  does: change
  why: sets breakpoints in a process
  help: -h --help -V --version
  options: -c -C -f -i -L -r -S -t -T -e= -l= -n= -s= -x= -p= -o=output
  operands: command
  examples:
    change: [ltrace -p 123]
    destructive: [ltrace rm -r x]

perf:
  does: read
  help: -h --help -v --version
  commands:
    version: read
    list: {does: read, options: -v|--long-desc --no-desc --details, operands: text...}
    stat:
      does: read
      options: >-
        -a|--all-cpus -A|--no-aggr -d|--detailed -e|--event= -p|--pid= -t|--tid= -C|--cpu= -r|--repeat= -B|--big-num
        -I|--interval-print= --interval-count= --timeout= -x|--field-separator= -v|--verbose --per-core --per-socket
        -o|--output=output
      operands: command
      when:
        - {option: -e=*.c*|*.o*, does: change, why: may load a BPF program}
        - {match: rec*|rep* ..., does: change, why: writes perf.data}
    record:
      does: change
      why: writes perf.data
      options: -a|--all-cpus -g -F|--freq= -e|--event= -p|--pid= -t|--tid= -C|--cpu= -c|--count= --call-graph= -o|--output=write
      operands: command
    report: {does: read, options: --stdio -n|--show-nr-samples --no-children --header -i|--input=read -s|--sort=}
    script: {does: read, options: --header -i|--input=read -F|--fields=}
    top, trace, probe, sched, lock, mem, annotate, archive, bench: change
  examples:
    read: [perf list, perf stat -a sleep 1, perf report --stdio]
    change: [perf record -v, perf record -F 99 -ag -- sleep 5, perf stat touch x, perf stat record ls, perf script -s x.py]

gdb bpftrace:
  does: hidden
  why: can run any code in a process or the kernel
  help: -h --help --version
  examples:
    read: [gdb --version]
    destructive: [gdb -p 123 -ex 'call exit(0)']

gcore pstack gstack:
  does: change
  why: stops a process to look inside it
  examples:
    change: [gcore 123]

stress stress-ng sysbench fio:
  does: change
  why: puts the machine under load
  help: --help --version
  options: --filename=write
  examples:
    change: [stress --cpu 4]
    wipe: [fio --filename=/dev/sda --rw=write]
jps:
  does: read
  needs: processes
  paths: /usr/lib/jvm/*/bin
  options: -l -m -v -q -V
  examples:
    read: [jps -lv]
    change: [jps db.example, jps -J-javaagent:a.jar]
jstat:
  does: read
  needs: processes
  syntax: single-dash
  paths: /usr/lib/jvm/*/bin
  options: -t -class -compiler -gc -gccapacity -gccause -gcnew -gcold -gcutil -gcmetacapacity
  operands: text...
  when: [{any: "*@* *:* */*", does: send, why: asks another host}]
  examples:
    read: [jstat -gcutil 1234 1000 3]
    change: [jstat -gc 1@db.example]
