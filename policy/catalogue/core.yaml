# The shell's builtins and the everyday programs.
#
# What a builtin does to the shell itself (its variables, directory and options) is followed by the analysis.

":":
  does: read
  confinable: ":"
  builtin: true
  anyArgs: true
  examples:
    read: [": anything"]
    change: [": >> file"]
    destructive: [": > file"]

true false echo pwd:
  does: read
  confinable: true false echo pwd
  builtin: true
  anyArgs: true
  examples:
    read: ["false || true", echo -n "$x" *, "true", pwd -P]
    change: [echo x > file]

"printf test [":
  does: read
  confinable: "printf test ["
  builtin: true
  anyArgs: true
  examples:
    read: [printf '%s\n' "$x", test -f "$x", '[ "$a" = "$b" ]', printf -v line %s x]
    change: [printf -v PATH /tmp]
    destructive: ["test -v 'a[$(id)]'", "printf -v 'a[$(id)]' x"]

cd pushd popd dirs:
  does: read
  confinable: cd pushd popd
  builtin: true
  anyArgs: true
  examples:
    read: [pushd /etc && popd, cd /var/log && ls, cd "$dir"]
    wipe: [cd / && rm -rf *]

exit logout return break continue shift times type help caller:
  does: read
  confinable: exit return break continue shift type
  builtin: true
  anyArgs: true
  examples:
    read: ["for i in 1 2; do continue; done; while :; do break; done", "f() { shift; return 0; }; f a", exit 0, exit 1, type -a ls]

jobs:
  does: read
  confinable: jobs
  builtin: true
  syntax: ordered
  options: -l -n -p -r -s -x!hidden
  operands: text...
  examples:
    read: [jobs -l]
    destructive: [jobs -x rm y]

wait:
  does: read
  confinable: wait
  builtin: true
  syntax: ordered
  options: -f -n -p=variable
  operands: text...
  examples:
    read: [wait, wait -n, sleep 1 & wait "$!"]
    change: [wait -n -p PATH]

read:
  does: read
  confinable: read
  builtin: true
  syntax: ordered
  options: -r -s -e -a=array -d= -n= -N= -p= -t= -u=
  operands: variable...
  examples:
    read: [read -r a < x, read -r a b, "IFS=: read -ra parts"]
    change: [read PATH]
    destructive: ["read 'a[$(id)]'"]

mapfile readarray:
  does: read
  confinable: mapfile readarray
  builtin: true
  syntax: ordered
  options: -t -d= -n= -O= -s= -u= -c= -C=code
  operands: array
  examples:
    read: [readarray -t lines < x, mapfile -t lines < x]
    destructive: [mapfile -C f lines]

getopts:
  does: read
  confinable: getopts
  builtin: true
  syntax: ordered
  operands: text variable text...
  examples:
    read: [getopts ab opt -a, getopts ab opt]
    change: [getopts ab PATH]

unset:
  does: read
  confinable: unset
  builtin: true
  syntax: ordered
  options: -f -v -n
  operands: variable...
  examples:
    read: [unset x]
    change: [unset PATH]

set shopt export declare typeset local readonly let:
  does: read
  confinable: set shopt export declare
  builtin: true
  anyArgs: true
  examples:
    read: [set -euo pipefail, set, export LC_ALL=C, declare -p, shopt -s nullglob]
    change: [export LD_PRELOAD=/tmp/x.so, set -a]
    destructive: [declare -n ref=PATH, set -k]

umask:
  does: read
  confinable: umask
  builtin: true
  options: -p -S
  operands: text
  examples:
    read: [umask, umask 077]

ulimit:
  does: read
  confinable: ulimit
  builtin: true
  options: -H -S -a -b -c -d -e -f -i -k -l -m -n -p -q -r -s -t -u -v -x
  operands: text...
  when:
    - {option: -c, count: 1+, does: change, why: lets later commands leave core files}
  examples:
    read: [ulimit -a, ulimit -Hn, ulimit -n 4096]
    change: [ulimit -c unlimited]

alias:
  does: read
  confinable: alias
  builtin: true
  options: -p
  operands: text...
  when:
    - {any: "*=*", does: hidden, why: makes a name stand for another command}
  examples:
    read: [alias]
    destructive: [alias ls=rm]

hash:
  does: read
  confinable: hash
  builtin: true
  options: -r -l -t -d -p=!hidden
  operands: text...
  examples:
    read: [hash ls, hash -r]
    destructive: [hash -p /bin/rm ls]

history:
  does: read
  builtin: true
  operands: text
  examples:
    read: [history 20]
    change: [history -w]

unalias disown bg fg suspend compopt:
  does: change
  builtin: true
  examples:
    change: [disown]

enable fc bind complete:
  does: hidden
  why: can load or run code that cannot be judged
  builtin: true
  examples:
    destructive: [enable -f ./x.so x]

compgen:
  does: hidden
  why: can load or run code that cannot be judged
  builtin: true
  help: -a -b -c -d -e -f -g -k -s -u -v
  examples:
    read: [compgen -c]
    destructive: [compgen -C id, compgen -W x]
command:
  does: read
  confinable: command
  builtin: true
  options: -p -v -V
  operands: command
  when:
    - {option: -v -V, operands: text...}
  examples:
    read: [command -v rm, command ls]
    change: [command touch x]

builtin:
  does: read
  confinable: builtin
  builtin: true
  operands: command
  examples:
    read: [builtin echo x]
    change: [builtin export PATH=/tmp]

exec:
  does: read
  confinable: exec
  builtin: true
  options: -c -l!change -a=!hidden # programs such as busybox act on the name that they are given
  operands: command
  examples:
    read: [exec ls, exec 2>&1]
    change: [exec touch x, exec > log]

eval:
  does: read
  confinable: eval
  builtin: true
  syntax: ordered
  operands: shell...
  examples:
    read: [eval 'ls -l']
    destructive: [eval "$x", eval rm -r build]

trap:
  does: read
  confinable: trap
  builtin: true
  syntax: ordered
  options: -l -p
  operands: shell text...
  when:
    - {option: -l -p, operands: text...}
    - {match: "- ...", operands: text...}
  examples:
    read: [trap -l, trap 'echo done' EXIT, trap - INT]
    change: [trap 'touch x' EXIT]

source .:
  does: read
  builtin: true
  syntax: ordered
  operands: script text...
  examples:
    change: [source env/bin/activate, . ./settings]
    destructive: [source <(cat x)]

kill:
  does: change
  confinable: kill
  why: signals a process
  builtin: true
  syntax: single-dash ordered
  options: -l|--list -L|--table -0 -s|--signal= -n= -NUM -KILL -TERM -SIGKILL -SIGTERM
  operands: text...
  when:
    - {option: -l -L -0, unless: -s -n -NUM -KILL -TERM -SIGKILL -SIGTERM, all: "0* 1* 2* 3* 4* 5* 6* 7* 8* 9*", does: read}
    - {option: -l, unless: -0 -s -n -NUM -KILL -TERM -SIGKILL -SIGTERM, all: HUP INT QUIT KILL TERM USR1 USR2 STOP CONT SIG*, does: read}
    - {option: -NUM=1, count: 0, does: destroy, why: signals every process}
    - {any: "-1 1", unless: -l -L -0, does: destroy, why: signals init or every process}
  examples:
    read: [kill -l KILL, kill -l, kill -0 1234]
    change: [kill 1234, kill -HUP 1234, kill -9 1234, kill -0 -s KILL 1234, kill -0 1234 -9]
    destructive: [kill -9 -1, kill -9 1]

cat:
  does: read
  confinable: cat
  env: "*"
  anyArgs: true
  options: -A|--show-all -b -e -E|--show-ends -n|--number -s -t -T|--show-tabs -v|--show-nonprinting
  operands: read...
  examples:
    read: [cat -n "$f", cat /var/log/*.log]
    change: [cat a > b, ./cat a]

ls dir vdir:
  does: read
  confinable: ls
  env: "*"
  anyArgs: true
  options: >-
    -R|--recursive -I|--ignore= -w|--width= -T|--tabsize= --hide= --sort= --time= --time-style= --format=
    -d|--directory -i|--inode -L|--dereference -r|--reverse -S -t -Z|--context -1 -a -A
  operands: list...
  recursive: -R
  default: .
  when: [{unless: --format --time-style, prints: paths}]
  examples:
    read: [ls -la /etc, ls $x *]

grep egrep fgrep:
  does: read
  confinable: grep egrep fgrep
  env: "*"
  anyArgs: true
  options: >-
    -e|--regexp= -f|--file=read -m|--max-count= -A|--after-context= -B|--before-context= -C|--context= -NUM
    -r|--recursive -R|--dereference-recursive -d|--directories= -D|--devices= --color|--colour=? --label=
    --include= --exclude= --exclude-dir= --exclude-from=read --binary-files= --group-separator= -v -i -w -x -E -F
  operands: text/-e/-f read...
  recursive: -r -R -d
  default: .
  when: [{count: 1, unless: -e -f -A -B -C -NUM -r -R -d --color, prints: input}]
  examples:
    read: [egrep -c a x, fgrep -c a x, grep -c shutdown app.log, grep x $(ls), grep -rn -e a -e b /etc/nginx]

head:
  does: read
  confinable: head
  env: "*"
  anyArgs: true
  options: -n|--lines= -c|--bytes= -NUM
  operands: read...
  when: &some-lines [{count: 0, unless: -c, prints: input}]
  examples:
    read: [head -5 x, head -n "$n" *]

tail:
  does: read
  confinable: tail
  env: "*"
  anyArgs: true
  options: -n|--lines= -c|--bytes= -NUM -f --follow=? -F -s|--sleep-interval= --pid=
  operands: read...
  when: *some-lines
  examples:
    read: [tail -n 100 /var/log/syslog, tail -f x]

wc:
  does: read
  confinable: wc
  env: "*"
  anyArgs: true
  options: --files0-from=read
  operands: list... # it prints counts, never contents
  examples:
    read: [wc -l *]

cut:
  does: read
  confinable: cut
  env: "*"
  anyArgs: true
  options: -b|--bytes= -c|--characters= -d|--delimiter= -f|--fields= --output-delimiter=
  operands: read...
  examples:
    read: ["cut -d: -f1 /etc/passwd"]

tr uname uptime id whoami free sleep seq:
  does: read
  confinable: tr uname uptime id whoami free sleep seq
  env: "*"
  anyArgs: true
  examples:
    read: [tr a-z A-Z, uname -a, uptime, id -nG "$u", whoami, free -h, sleep 0.1, seq 1 $n]

ps:
  does: read
  needs: processes
  env: "*"
  anyArgs: true
  examples:
    read: [ps aux, ps -eo pid -p $(cat pid)]

df stat:
  does: read
  confinable: df stat
  env: "*"
  anyArgs: true
  options: -c|--format= --printf= -f|--file-system -L|--dereference
  operands: list...
  examples:
    read: [df -h, stat -c %s "$f"]

du:
  does: read
  confinable: du
  env: "*"
  anyArgs: true
  options: -d|--max-depth= -B|--block-size= -t|--threshold= --exclude= -X|--exclude-from=read --files0-from=read
  operands: list...
  recursive: always
  default: .
  examples:
    read: [du -sh *, du -xd1 /]

base64 base32 basenc:
  does: read
  confinable: base64
  env: "*"
  help: --help --version
  # Not anyArgs: the BSD versions have an option that writes a file.
  options: -w|--wrap= -d|--decode -D -i|--ignore-garbage --base64 --base64url --base32 --base32hex --base16 --z85
  operands: encode # where a second one is accepted, it is written
  examples:
    read: [base64 -w0 x, echo eA== | base64 -d]
    change: [base64 -o out]
    destructive: [echo eA== | base64 -d | sh]

sort:
  does: read
  needs: scratch
  env: "*"
  syntax: abbrev
  help: &core-help --help --version
  options: >-
    -b|--ignore-leading-blanks -d|--dictionary-order -f|--ignore-case -g|--general-numeric-sort
    -i|--ignore-nonprinting -M|--month-sort -h|--human-numeric-sort -n|--numeric-sort -R|--random-sort -r|--reverse
    -V|--version-sort -c -C --check=? -m|--merge -s|--stable -u|--unique -z|--zero-terminated --debug
    -k|--key= -t|--field-separator= -S|--buffer-size= --sort= --parallel= --batch-size= --random-source=read
    --files0-from=read -o|--output=output -T|--temporary-directory=write --compress-program=!change
  operands: read...
  when: [{count: 0, unless: -z --debug --files0-from, prints: input}]
  examples:
    read: [sort -rnk2 x, sort -t "$d" ./*, sort --rev -- "$f", sort -o /dev/null x]
    change: [sort -o x x, sort -uox x, sort --out=x, sort *, sort "$f", sort --compress-program=sh x]

uniq:
  does: read
  confinable: uniq
  env: "*"
  syntax: abbrev
  help: *core-help
  options: >-
    -c|--count -d|--repeated -D --all-repeated=? --group=? -i|--ignore-case -u|--unique -z|--zero-terminated -NUM
    -f|--skip-fields= -s|--skip-chars= -w|--check-chars=
  operands: read output-or-dash
  examples:
    read: [uniq -c, uniq x, uniq x -]
    change: [uniq x y, uniq ./*]

tee:
  does: read
  confinable: tee
  env: "*"
  help: *core-help
  options: -a|--append -i|--ignore-interrupts -p --output-error=?
  operands: output...
  examples:
    read: [ls | tee /dev/stderr, ls | tee >(wc -l)]
    change: [ls | tee -a log, ls | tee -]
    wipe: [cat image | tee /dev/sda]

date:
  does: change
  confinable: date
  env: "*"
  why: sets the clock
  syntax: abbrev
  help: *core-help
  options: >-
    -u|--utc|--universal -R|--rfc-email|--rfc-2822 -I|--iso-8601=? --rfc-3339= --debug --resolution
    -d|--date= -f|--file=read -r|--reference=list -s|--set=!change
  operands: text
  when:
    - {all: +*, does: read}
  examples:
    read: [date, date -u +%s, date -d "$when" "+$format", date -Is]
    change: [date -s now, date 010100002030, date -- "$x"]

rm:
  does: files
  help: *core-help
  options: >-
    -f|--force -i -I --interactive=? -r|-R|--recursive -d|--dir -v|--verbose --one-file-system --preserve-root=?
    --no-preserve-root
  operands: delete...
  recursive: -r
  examples:
    read: [rm --help]
    destructive: [rm -rf build, rm --recur build, 'rm -rf "${dir:?}"/*']
    wipe: [rm -rf /, rm -rf ~, rm -rf "$dir"/*, rm / -fr]

cp:
  does: files
  help: *core-help
  options: >-
    -a|--archive -r|-R|--recursive -b --backup=? -d -f|--force -i|--interactive -H -L|--dereference
    -P|--no-dereference -l|--link -s|--symbolic-link -n|--no-clobber -p --preserve=? --no-preserve= --parents
    --reflink=? --remove-destination --sparse= --strip-trailing-slashes -S|--suffix= -T|--no-target-directory
    -u --update=? -v|--verbose -x|--one-file-system -Z --attributes-only -t|--target-directory=write
  operands: read... write
  recursive: -r -a
  when:
    - {option: -t, operands: read...}
    - {match: /dev/null *, unless: -t -n, operands: read delete}
  examples:
    change: [cp -a a b, cp -t dir a b]
    wipe: [cp image /dev/sda]
    destructive: [cp /dev/null app.log]

mv:
  does: files
  help: *core-help
  options: >-
    -b --backup=? -f|--force -i|--interactive -n|--no-clobber --strip-trailing-slashes -S|--suffix=
    -T|--no-target-directory -u --update=? -v|--verbose -Z -t|--target-directory=write
  operands: alter... write
  recursive: always
  when:
    - {option: -t, operands: alter...}
  examples:
    change: [mv a b, mv -t dir a b]

mkdir:
  does: files
  help: *core-help
  options: -p|--parents -v|--verbose -Z -m|--mode=
  operands: write...
  examples:
    change: [mkdir -p a/b]

touch:
  does: files
  help: *core-help
  options: -a -m -c|--no-create -f -h|--no-dereference -d|--date= -t= --time= -r|--reference=list
  operands: alter...
  examples:
    change: [touch x]

chmod:
  does: files
  help: *core-help
  options: &ownership >-
    -R|--recursive -c|--changes -f|--silent|--quiet -v|--verbose --preserve-root --no-preserve-root --reference=list
    -h|--no-dereference --dereference -H -L -P
  operands: text/--reference alter...
  recursive: -R
  when:
    - {count: 1, operands: alter} # a mode such as -x was taken for an option
  examples:
    change: [chmod 600 x, chmod -x x, chmod -R g+w dir]

chown chgrp:
  does: files
  help: *core-help
  options: [*ownership, --from=]
  operands: text/--reference alter...
  recursive: -R
  examples:
    change: ["chown -R app:app /srv/app", chgrp staff x]

dd:
  does: read
  confinable: dd
  env: "*"
  help: *core-help
  options: if=read of=output bs= ibs= obs= cbs= count= skip= iseek= seek= oseek= conv= iflag= oflag= status=
  examples:
    read: [dd if=/dev/sda bs=1M count=1 of=/dev/null, dd "if=$f"]
    change: [dd if=/dev/zero of=swap bs=1M count=1024, dd "o$x"]
    wipe: [dd if=/dev/zero of=/dev/sda]

curl:
  does: read
  help: -h --help -V --version -M --manual
  options: >-
    -s|--silent -S|--show-error -f|--fail --fail-with-body --fail-early -i|--include -I|--head -k|--insecure
    -v|--verbose -4|--ipv4 -6|--ipv6 -g|--globoff -N|--no-buffer -q|--disable -#|--progress-bar --no-progress-meter
    -L|--location --compressed -0|--http1.0 --http1.1 --http2 --http2-prior-knowledge --tlsv1.2 --tlsv1.3 --raw
    --retry-connrefused --retry-all-errors --path-as-is --no-keepalive --basic --digest
    -m|--max-time= --connect-timeout= --max-redirs= --max-filesize= --limit-rate= --retry= --retry-delay=
    --retry-max-time= --noproxy= -A|--user-agent= -e|--referer= -u|--user= -r|--range= -H|--header= -w|--write-out=
    -X|--request= --cacert=read --capath=list -E|--cert= --key= --url=url
    -o|--output=output-or-dash -D|--dump-header=output-or-dash -c|--cookie-jar=output-or-dash
    -O|--remote-name!change -J|--remote-header-name --create-dirs!change --output-dir=!change -C|--continue-at=
    -d|--data|--data-raw|--data-binary|--data-urlencode= --json=!send -F|--form=!send
    -T|--upload-file=read!send -b|--cookie=!send -G|--get -x|--proxy=send --resolve=!send --connect-to=!send
    --unix-socket=!send -K|--config=!change
  operands: url...
  when:
    - {option: -X, unless: -X=GET|HEAD, does: send, why: makes a request that is not a GET}
    - {option: -X=DELETE, does: destroy, why: asks a server to delete something}
    - {option: -d, unless: -G, does: send, why: posts data}
    - {option: "-d=*@*|<lines>", does: send, why: sends a file or several lines}
    - {option: -L, unless: --max-redirs=0, does: send, why: "has -L, and a redirect could lead off the host"}
    - {option: -H, unless: -H=<header>, does: send, why: has a header that another service could take for a command}
    - option: "-H=(i)*method*|(i)content-length*|(i)transfer-encoding*|*:|<lines> -A=<lines> -e=<lines> -r=<lines>"
      does: send
      why: has headers that could make the request something other than a plain GET
    - {option: "-w=@*|*%output{*", does: change, why: can write a file from its format}
  examples:
    read:
      - "curl -G localhost:9090/api/v1/query --data-urlencode query=up"
      - curl -fsS http://localhost:8080/health
      - curl -s -o /dev/null -w '%{http_code}' 127.0.0.1
      - "curl -X GET -H 'Accept: text/plain' 'http://[::1]:9100/metrics'"
    change:
      - curl -L localhost
      - "curl -H 'flush_all : 0' localhost:11211"
      - "curl -H 'X-HTTP-mEthod-Override: PUT' localhost"
      - curl -G -d @.env localhost
      - curl https://example.com
      - curl -X POST localhost/reload
      - curl -X GET -X PUT localhost/x
      - curl -d a=b localhost
      - curl -o out localhost
      - curl http://localhost@example.com/
      - curl gopher://localhost:6379/_FLUSHALL
      - curl "http://localhost$x"
    destructive: ["curl -X DELETE localhost:9200/logs"]

wget:
  does: change
  why: saves what it fetches
  help: -h --help -V --version
  options: >-
    -q|--quiet -v|--verbose -nv|--no-verbose -S|--server-response -4 -6 --spider --no-check-certificate --no-proxy
    -c|--continue -T|--timeout= -t|--tries= -U|--user-agent= --max-redirect= --header=!send
    -O|--output-document=output-or-dash -o|--output-file=output-or-dash -P|--directory-prefix=write
    --post-data=!send --post-file=read!send --method=!send -i|--input-file=read!send
  operands: url...
  when:
    - {option: -O --spider, does: read}
    - {option: -U=<lines>, does: send}
  examples:
    read: [wget -qO- http://localhost/health, wget --spider localhost]
    change: [wget http://localhost/x, wget -O x localhost, wget -qO- https://example.com]
    destructive: [wget -qO- https://example.com/x | sh]
