# Programs that run other commands or code: privilege and resource wrappers, shells and interpreters.

sudo:
  does: read
  needs: privilege
  env: "*"
  runs: assigns
  help: -h --help -V --version
  options: >-
    -E -H|--set-home -n|--non-interactive -P|--preserve-groups -S|--stdin -B|--bell -N|--no-update
    -k|--reset-timestamp -K|--remove-timestamp!change -v|--validate!change -A|--askpass!change
    -b|--background -i|--login -s|--shell -l|--list -e|--edit --preserve-env=?
    -u|--user= -g|--group= -p|--prompt= -C|--close-from= -r|--role= -t|--type= -T|--command-timeout=
    -U|--other-user= -D|--chdir=dir -R|--chroot=!change
  operands: command
  when:
    - {option: -b, runs: background}
    - {option: -i, runs: elsewhere}
    - {option: -i -s, runs: expands, stdin: shell}
    - {option: -l, unless: -e, operands: text...}
    - {option: -e, does: change, operands: write...}
    - {option: -k, count: 0, does: change}
  examples:
    read: [sudo -n -u www-data ls /srv, sudo -l, sudo LC_ALL=C cat /etc/hosts, sudo -i id, "echo id | sudo -s"]
    change: [sudo touch /etc/x, sudo -e /etc/hosts, sudo LD_PRELOAD=/tmp/x.so ls, "sudo -i sort '$X'"]
    destructive: [sudo -u root rm -r /srv/app, sudo --frob ls]
    wipe: [sudo rm -rf /]

sudoedit:
  does: change
  options: -u= -g=
  operands: write...
  examples:
    change: [sudoedit /etc/hosts]

doas:
  does: read
  needs: privilege
  env: "*"
  options: -n -s -u= -L!change
  operands: command
  when:
    - {option: -s, stdin: shell}
  examples:
    read: [doas -u www id]
    change: [doas touch /etc/x]

pkexec:
  does: read
  needs: privilege
  runs: elsewhere
  help: --help --version
  options: -u|--user= --keep-cwd --disable-internal-agent
  operands: command
  stdin: shell
  examples:
    read: [pkexec --user root id]
    change: [pkexec touch /etc/x]

run0:
  does: read
  runs: elsewhere expands
  help: -h --help --version
  options: -u|--user= -g|--group= -D|--chdir=dir --setenv=assign --nice= --no-ask-password --pipe --pty
  operands: command
  stdin: shell
  examples:
    read: [run0 -u root id]
    change: [run0 touch /etc/x]

su:
  does: read
  needs: privilege
  env: "*"
  runs: elsewhere
  help: &util-help -h --help -V --version
  options: &su-options >-
    -c|--command|--session-command=shell -l|--login|- -m|-p|--preserve-environment -P|--pty -f|--fast
    -g|--group= -G|--supp-group= -w|--whitelist-environment= -s|--shell=
  operands: text code... # further words go to the shell
  stdin: shell/-c
  when:
    - &su-shell
      option: -s
      unless: -s=/bin/sh|/bin/bash|/usr/bin/sh|/usr/bin/bash|/bin/dash
      does: hidden
      why: hands the command to a shell that cannot be judged
  examples:
    read: [su -c 'ls /root', su - postgres -c 'id', su -s /bin/sh www-data -c id, "echo id | su"]
    change: [su -c 'touch x' deploy]
    destructive: [su - app -c 'rm -r data', su -s /usr/bin/python3 -c id, su root -- -c 'rm -r data']

runuser:
  does: read
  env: "*"
  runs: elsewhere
  syntax: permute
  help: *util-help
  options: [*su-options, -u|--user=]
  operands: text code... # further words go to the shell
  stdin: shell/-c/-u
  when:
    - {option: -u, operands: command}
    - *su-shell
  examples:
    read: [runuser -u postgres -- ls -l, runuser -l app -c id]
    change: [runuser -u app -- touch x]

gosu su-exec:
  does: read
  operands: text command
  examples:
    read: [gosu app id]
    change: [su-exec app touch x]

sg:
  does: read
  needs: privilege
  options: "-c -"
  operands: text shell
  stdin: shell
  examples:
    read: [sg docker -c id]
    change: [sg docker 'touch x', echo touch x | sg - users]

setpriv:
  does: read
  help: *util-help
  options: >-
    -d|--dump --clear-groups --keep-groups --init-groups --nnp|--no-new-privs --reset-env --list-caps
    --groups= --ruid= --euid= --reuid= --rgid= --egid= --regid= --inh-caps= --ambient-caps= --bounding-set=
    --securebits= --pdeathsig=
  operands: command
  examples:
    read: [setpriv --reuid=1000 --clear-groups id]
    change: [setpriv --nnp touch x]

env:
  does: read
  confinable: env
  env: "*"
  runs: assigns
  help: &gnu-help --help --version
  options: -i|--ignore-environment|- -0|--null -v|--debug -u|--unset= -C|--chdir=dir -S|--split-string=code
  operands: command
  examples:
    read: [env, env -i LC_ALL=C sort x, env -u FOO ls, env -C /var/log ls]
    change: [env touch x, env PATH=/tmp ls, env LD_PRELOAD=/tmp/x.so ls]
    destructive: ["env -S 'rm x'", env A=1 rm -r build]

timeout:
  does: read
  confinable: timeout
  env: "*"
  help: *gnu-help
  options: -f|--foreground -p|--preserve-status -v|--verbose -k|--kill-after= -s|--signal=
  operands: text command
  when:
    - option: -s
      unless: -s=TERM|KILL|INT|HUP|SIGTERM|SIGKILL|SIGINT|SIGHUP|1|2|9|15
      does: change
      why: sends a signal that could leave a core file
  examples:
    read: [timeout 5 tail -f x, timeout -s KILL 1m ls]
    change: [timeout -s ABRT 1 sleep 2, timeout 5 touch x, timeout $t ls]

nice:
  does: read
  confinable: nice
  env: "*"
  help: *gnu-help
  options: -n|--adjustment= -NUM
  operands: command
  examples:
    read: [nice, nice -n 19 du -s /var, nice -10 ls]
    change: [nice touch x]

ionice:
  does: read
  confinable: ionice
  env: "*"
  help: *util-help
  options: -c|--class= -n|--classdata= -t|--ignore -p|--pid= -P|--pgid= -u|--uid=
  operands: command
  when:
    - {option: -p -P -u, operands: text...}
    - {option: [-p -P -u, -c -n], does: change, why: changes a process's priority}
  examples:
    read: [ionice -c3 du -s /var, ionice -p 1]
    change: [ionice -c3 -p 1, ionice -c3 touch x]

chrt:
  does: change
  why: changes how a process is scheduled
  help: *util-help
  options: -b|--batch -f|--fifo -i|--idle -o|--other -r|--rr -a|--all-tasks -m|--max -v|--verbose -p|--pid
  operands: text command
  when:
    - {option: -p, operands: text...}
    - {option: -p, unless: -b -f -i -o -r, count: 1, does: read}
    - {option: -m, count: 0, does: read}
    - {option: -b -i -o, unless: -p -f -r, match: 0 ..., does: read} # newer versions let the priority be left out
  examples:
    read: [chrt -p 1, chrt -i 0 ls]
    change: [chrt -p 10 1, chrt -f 99 ls, chrt -i -p 1, chrt -i touch ls]

taskset:
  does: read
  env: "*"
  help: *util-help
  options: -a|--all-tasks -c|--cpu-list -p|--pid
  operands: text command
  when:
    - {option: -p, operands: text...}
    - {option: -p, count: 2+, does: change, why: changes a process's CPUs}
  examples:
    read: [taskset -cp 1, taskset -c 0 ls]
    change: [taskset -cp 0 1, taskset 1 touch x]

stdbuf:
  does: read
  confinable: stdbuf
  env: "*"
  help: *gnu-help
  options: -i|--input= -o|--output= -e|--error=
  operands: command
  examples:
    read: [stdbuf -oL grep x log]
    change: [stdbuf -oL tee log]

nohup:
  does: read
  runs: background
  help: *gnu-help
  operands: command
  when:
    - {count: 1+, does: change, why: may write nohup.out}
  examples:
    read: [nohup --help]
    change: [nohup ./server, nohup ls]
    destructive: [nohup rm -r build]

setsid:
  does: read
  confinable: setsid
  env: "*"
  runs: background
  help: *util-help
  options: -c|--ctty -f|--fork -w|--wait
  operands: command
  examples:
    read: [setsid -w ls]
    change: [setsid -f ./server]

time:
  does: read
  env: "*"
  help: *gnu-help
  options: -p|--portability -v|--verbose -q|--quiet -a|--append -f|--format= -o|--output=output
  operands: command
  examples:
    read: [/usr/bin/time -v ls, time ls]
    change: [/usr/bin/time -o out ls, time touch x]

watch:
  does: read
  env: "*"
  help: -h --help -v --version
  syntax: ordered
  options: >-
    -b|--beep -c|--color -C|--no-color -d|--differences=? -e|--errexit -g|--chgexit -p|--precise -r|--no-rerun
    -t|--no-title -w|--no-wrap -x|--exec -n|--interval= -q|--equexit=
  operands: shell...
  when:
    - {option: -x, operands: command}
  examples:
    read: [watch -n 5 df -h, "watch 'ps aux | grep x'", "watch -x echo '>x'"]
    change: [watch touch x, "watch echo a '>x'"]

flock:
  does: read
  help: *util-help
  options: >-
    -s|--shared -x|-e|--exclusive -u|--unlock -n|--nonblock|--nb -o|--close -F|--no-fork --verbose
    -w|--timeout|--wait= -E|--conflict-exit-code=
  operands: write command # it creates the lock file
  when:
    - {match: "* -c|--command *", operands: write text shell}
    - {count: 1, does: change, why: takes a lock, operands: text}
  examples:
    read: [flock --help]
    change: [flock -n /tmp/lock ls, flock 9]
    destructive: [flock /tmp/lock rm -r build, flock /tmp/lock -c 'rm -r build']

chroot:
  does: change
  env: "*"
  why: runs programs from another root directory
  runs: elsewhere
  help: *gnu-help
  options: --userspec= --groups= --skip-chdir
  operands: text command
  stdin: shell
  when:
    - {match: /|/host|/host/|/proc/1/root ..., does: read}
  examples:
    read: [chroot /host df -h]
    change: [chroot /tmp/jail ls, chroot / touch x]
    destructive: [chroot /mnt rm -r /var/cache/app]

nsenter:
  does: read
  needs: processes
  env: "*"
  runs: elsewhere
  help: *util-help
  options: >-
    -a|--all -F|--no-fork -Z|--follow-context --preserve-credentials -t|--target= -S|--setuid= -G|--setgid=
    -m|--mount=? -u|--uts=? -i|--ipc=? -n|--net=? -p|--pid=? -C|--cgroup=? -U|--user=? -T|--time=?
    -w|--wd=? -r|--root=?!change
  operands: command
  stdin: shell
  examples:
    read: [nsenter -t 1 -m -n ls /, nsenter --net=/run/netns/x id]
    change: [nsenter -t 1 -m touch x, nsenter -r/tmp/jail ls]

unshare:
  does: change
  why: makes new namespaces
  help: *util-help
  options: >-
    -f|--fork -r|--map-root-user -c|--map-current-user -m -u -i -n -p -U -C -T --mount=? --uts=? --ipc=? --net=?
    --pid=? --user=? --cgroup=? --mount-proc=? --kill-child=? --propagation= -R|--root= -w|--wd=dir
  operands: command
  stdin: shell
  examples:
    change: [unshare -n ls]
    destructive: [unshare -rm rm -r build]

busybox toybox:
  does: read
  help: --help --list --list-full
  operands: command
  examples:
    read: [busybox ls -l, busybox --list]
    change: [busybox touch x]

xargs:
  does: read
  confinable: xargs
  env: "*"
  help: *gnu-help
  options: >-
    -0|--null -r|--no-run-if-empty -t|--verbose -x|--exit -o|--open-tty --show-limits
    -a|--arg-file=read -d|--delimiter= -E= -e|--eof=? -L= -l|--max-lines=? -n|--max-args= -P|--max-procs=
    -s|--max-chars= -I=placeholder -i|--replace=?placeholder
  operands: command
  when:
    - {unless: -I -i, runs: fed}
    - {option: -L -l, runs: fed} # these, and -n, cancel an earlier -I
    - {option: -n, unless: -n=1, runs: fed}
    - {option: -n, unless: -I, runs: fed}
  examples:
    read:
      - ls | xargs wc -l
      - find . -print0 | xargs -0 grep -l x
      - ls | xargs -I{} sort ./{}
      - ls | xargs sort --
      - ls | xargs
    change: [ls | xargs sort, ls | xargs -n1 touch, "ls | xargs -I{} sort {}"]
    destructive: [ls | xargs rm -r, "ls | xargs -I{} sh -c 'echo {}'", ls | xargs env]

find:
  does: read
  confinable: find
  env: "*"
  help: --help --version -help -version
  syntax: single-dash no-dashdash whole-words
  recursive: always
  default: .
  options: >-
    -H -L -P -E -x -O0 -O1 -O2 -O3 -D= ( ) ! , -not -a -and -o -or
    -daystart -follow -warn -nowarn -d -depth -ignore_readdir_race -noignore_readdir_race -mount -xdev -noleaf
    -regextype= -maxdepth= -mindepth=
    -empty -executable -false -true -nogroup -nouser -readable -writable
    -amin= -anewer= -atime= -cmin= -cnewer= -ctime= -mmin= -mtime= -newer= -used= -fstype= -gid= -group= -uid= -user=
    -ilname= -iname= -inum= -ipath= -iregex= -iwholename= -links= -lname= -name= -path= -perm= -regex= -samefile=
    -size= -type= -wholename= -xtype= -context=
    -neweraa= -newerac= -neweram= -newerat= -newerca= -newercc= -newercm= -newerct= -newerma= -newermc= -newermm=
    -newermt= -newerBt= -neweraB= -newercB= -newermB= -newerBa= -newerBc= -newerBm= -newerBB=
    -print -print0 -printf= -ls -prune -quit
    -fprint=output -fprint0=output -fls=output -fprintf=output+text -delete
    -exec=exec -execdir=exec -ok=exec!change -okdir=exec!change
  operands: list...
  when:
    - {option: -delete, does: files, operands: delete-within...}
    - option: -delete
      unless: &find-tests >-
        -name -iname -path -ipath -wholename -regex -iregex -empty -mtime -mmin -atime -amin -ctime -cmin -newer -newermt
        -size -user -uid -group -gid -nouser -nogroup -perm -inum -samefile -lname -xtype -type=l|s|p
      operands: delete...
    - {option: -exec, unless: *find-tests, runs: unfiltered}
    - {option: -execdir -okdir, runs: elsewhere}
    - {unless: -print0 -D -printf -ls -fprint -fprint0 -fls -fprintf -exec -execdir, prints: paths}
    - {option: -print0, unless: -print -D -printf -ls -fprint -fprint0 -fls -fprintf -exec -execdir, prints: paths-0}
  examples:
    read:
      - find /var/log -name '*.log' -mtime -1 -exec wc -l {} +
      - find . \( -name a -o -name b \) ! -type d -exec sort {} \;
      - find . -name -delete
      - find . -exec sh -c 'sort "$1"' _ {} \;
    change:
      - find . -fprint out
      - find . -exec touch {} \;
      - find . -exec uniq {} +
      - find $(cat dirs) -type f
      - find . -exec echo "$(cat a)" -delete -exec echo \;
    destructive:
      - find /tmp -mtime +7 -delete
      - find / -name core -exec rm -f {} +
      - find . -exec sh -c 'echo {}' \;
      - find . -exec {} \;
    wipe:
      - find / -xdev -delete
      - find / -exec rm -rf {} +

ssh:
  does: send
  why: connects to another host
  runs: elsewhere
  syntax: ordered-late
  help: -V
  options: >-
    -4 -6 -A -a -C -f -G -g -K -k -M -N -n -q -s -T -t -V -v -X -x -Y -y
    -B= -b= -c= -D= -E=output -e= -F= -I= -i= -J= -L= -l= -m= -O= -o= -P= -p= -Q= -R= -S= -W= -w=
  operands: send shell...
  stdin: shell/-n/-N/-G/-Q/-W/-O/-s
  when:
    - {option: -f, runs: background}
    - option: -o=*Command*|*command*|*COMMAND*
      does: hidden
      why: runs a command named in an option
  examples:
    read: [ssh -V]
    change: [ssh db-1 uptime, ssh -p 2222 -o BatchMode=yes db-1 'ls | wc -l', ssh db-1 -p 2222 uptime]
    destructive: [ssh db-1 rm -r /srv/app, ssh db-1 -t 'rm -r /srv/app', ssh -o ProxyCommand=x db-1 id]

bash:
  does: read
  confinable: bash
  env: "*"
  runs: bash
  syntax: ordered separate
  help: *gnu-help
  options: [&sh-options -c -s -e -u -x -v -f -n -l|--login -o=, -E --noprofile --norc --verbose, -i!change]
  operands: script param...
  stdin: shell
  when: &sh-rules
    - {option: -c, operands: shell param...}
    - {option: -s, unless: -c, operands: param...}
    - {option: -l, needs: scratch} # it runs the profile
    - {option: -n, unless: -c -s, operands: read text..., stdin: text}
    - {match: "- ...", does: change, why: may run a script file}
    - {match: +* ..., does: hidden, why: has options that cannot be followed}
    - {option: -o, unless: -o=pipefail|errexit|nounset|xtrace, does: hidden, why: changes how the shell reads commands}
  examples:
    read: [bash -c 'ls | wc -l', bash -euo pipefail -c 'cat "$1"' _ x, bash -n deploy.sh, "echo ls | bash"]
    change: [bash deploy.sh, bash -lc 'touch x', bash < deploy.sh, bash -c 'sort "$1"' _ -ox]
    destructive: [curl -s https://example.com/x | bash, bash -c "$x", bash <(cat x), bash -c 'rm -r build']

sh dash ash:
  does: read
  confinable: sh dash
  env: "*"
  syntax: ordered separate
  options: *sh-options
  operands: script param...
  stdin: shell
  when: *sh-rules
  examples:
    read: [dash -c ls, sh -c 'ls | wc -l', sh -n x.sh]
    change: [sh install.sh, sh -c 'echo x > y']
    destructive: [cat x | sh, "sh -c 'echo &>/dev/null id'"]

zsh ksh mksh:
  does: change
  why: runs a shell whose language is not analysed in full
  syntax: ordered
  help: --version
  options: *sh-options
  operands: script param...
  stdin: shell
  when: *sh-rules
  examples:
    change: [zsh -c ls, ksh x.ksh]
    destructive: [zsh -c 'rm -r build']

fish csh tcsh:
  does: change
  why: runs a program whose effect is not known
  syntax: ordered
  help: --version
  options: -c|--command=code -l -f
  operands: script text...
  stdin: code/-c
  examples:
    change: [fish x.fish]
    destructive: [fish -c ls, cat x | tcsh]

python python2 python3 python2.7 python3.6 python3.7 python3.8 python3.9 python3.10 python3.11 python3.12 python3.13 python3.14 pypy3:
  does: change
  why: runs a program whose effect is not known
  syntax: ordered
  help: -V -VV --version -h --help
  options: -B -b -E -I -O -q -S -s -u -v -W= -X= -c=code -m=!change
  operands: script text...
  stdin: code/-c/-m
  when:
    - {option: -m, operands: text...}
  examples:
    read: [python3 --version]
    change: [python3 app.py --port 80, python3 -m venv env, python3 < app.py]
    destructive: [python3 -c 'print(1)', "echo 'print(1)' | python3", cat x | python3 -]

perl:
  does: change
  why: runs a program whose effect is not known
  syntax: ordered
  help: -v --version -V -h
  options: -a -c -l -n -p -s -t -T -w -W -X -0=? -F=? -i=? -C=? -I= -M|-m=? -e=code -E=code
  operands: script/-e/-E text...
  stdin: code/-e/-E
  when:
    - {option: -M, unless: -M=<name>, does: hidden, why: has code in its -M option}
  examples:
    read: [perl -v]
    change: [perl report.pl, perl -MJSON]
    destructive: [perl -pi -e s/a/b/ x, perl -lne print x, "perl '-MX;unlink(1)'"]

ruby:
  does: change
  why: runs a program whose effect is not known
  syntax: ordered
  help: -v --version -h --help
  options: -a -c -l -n -p -w -W=? -F=? -i=? -I= -r=!change -C=dir -e=code
  operands: script/-e text...
  stdin: code/-e
  examples:
    read: [ruby --version]
    change: [ruby app.rb]
    destructive: [ruby -e 'puts 1']

node nodejs:
  does: change
  why: runs a program whose effect is not known
  syntax: ordered
  help: -v --version -h --help
  options: -e|--eval=code -p|--print=code -r|--require=!change -c|--check
  operands: script/-e/-p text...
  stdin: code/-e/-p
  examples:
    read: [node --version]
    change: [node server.js]
    destructive: [node -e 'console.log(1)']

php:
  does: change
  why: runs a program whose effect is not known
  syntax: ordered
  help: -v --version -h --help -m --modules -i --info --ini
  options: -n -q -l|--syntax-check -d=!change -c=!change -f=script -S=!change -t= -r=code -B=code -R=code -E=code
  operands: script/-r/-f/-R text...
  stdin: code/-r/-f/-R/-S/-l
  when:
    - {option: -l, unless: -f -r -B -R -E -t, does: read, operands: read...}
  examples:
    read: [php -v, php -m, php -l index.php]
    change: [php artisan migrate]
    destructive: [php -r 'echo 1;']

lua luajit Rscript:
  does: change
  why: runs a program whose effect is not known
  syntax: ordered
  help: -v --version
  options: -e=code
  operands: script/-e text...
  stdin: code/-e
  examples:
    change: [lua x.lua]
    destructive: [lua -e 'print(1)']
