# Programs that find, describe, link and remove files.

basename dirname pathchk which whereis:
  does: read
  confinable: basename dirname which
  env: "*"
  anyArgs: true
  examples:
    read: [basename "$f" .log, dirname $0, which -a python3, whereis nginx]

readlink realpath namei mountpoint fincore filefrag:
  does: read
  confinable: readlink realpath namei mountpoint
  env: "*"
  anyArgs: true
  operands: list...
  examples:
    read: [readlink -f "$f", realpath *, namei -l /var/www, mountpoint -q /mnt]

locate plocate mlocate:
  does: read
  anyArgs: true
  examples:
    read: [locate -i "$name"]

updatedb mandb:
  does: change
  why: rebuilds an index
  help: -h --help -V --version
  examples:
    change: [updatedb]

file:
  does: read
  help: --help -v --version
  options: >-
    -b|--brief -c|--checking-printout -d|--debug -E -e|--exclude= --exclude-quiet= --extension --apple -F|--separator=
    -f|--files-from=read -h|--no-dereference -i|--mime -I --mime-type --mime-encoding -k|--keep-going -l|--list
    -L|--dereference -m|--magic-file=read -N|--no-pad -n|--no-buffer -P|--parameter= -r|--raw -s|--special-files
    -z|--uncompress -Z|--uncompress-noreport -0|--print0 -C|--compile!change
  operands: list...
  examples:
    read: [file -bi x, file ./*, file -sL /dev/sda1, file -- "$f"]
    change: [file -C -m magic, file *]

tree:
  does: read
  syntax: separate
  help: --help --version
  options: >-
    -a -d -l -f -x -L= -P= -I= --gitignore --ignore-case --matchdirs --metafirst --prune --info --noreport --charset=
    --filelimit= --timefmt= -q -N -Q -p -u -g -s -h --si --du -D -F --inodes --device -v -t -c -U -r --dirsfirst
    --filesfirst --sort= -i -A -S -n -C -X -J -H= -T= --nolinks -L1 -L2 -L3 -L4 -o=output -R!change
  operands: list...
  recursive: always
  default: .
  examples:
    read: [tree -L 2 /etc, tree -adI .git]
    change: [tree -o out, tree -R -L 1 -H ., tree -Lo 1 out]

fd fdfind:
  does: read
  help: -h --help -V --version
  options: >-
    -H|--hidden -I|--no-ignore -u|--unrestricted --no-ignore-vcs --no-ignore-parent --no-require-git
    -s|--case-sensitive -i|--ignore-case -g|--glob --regex -F|--fixed-strings --and= -a|--absolute-path
    -l|--list-details -L|--follow -p|--full-path -0|--print0 --max-results= -1 -q|--quiet --show-errors
    --strip-cwd-prefix=? --one-file-system|--mount|--xdev -d|--max-depth= --min-depth= --exact-depth= --prune
    -t|--type= -e|--extension= -E|--exclude= --ignore-file=read -c|--color= -j|--threads= -S|--size= --format=
    --changed-within|--newer= --changed-before|--older= -o|--owner= --base-directory=dir --path-separator=
    --search-path=list -x|--exec=!hidden -X|--exec-batch=!hidden
  operands: text list...
  examples:
    read: [fd -e log . /var/log]
    destructive: [fd -e log -x rm]

ncdu:
  does: read
  # Its browser can delete, so only the export is a read.
  help: -h --help -v -V --version
  options: -x -q -r -e -0 -1 -2 --exclude= -o=output-or-dash
  operands: list
  when:
    - {unless: -o, does: change, why: is interactive and can delete files}
  examples:
    read: [ncdu -x -o - /var]
    change: [ncdu /, ncdu -o scan.json /]

ln:
  does: files
  syntax: abbrev
  help: --help --version
  options: >-
    -s|--symbolic -f|--force -n|--no-dereference -v|--verbose -r|--relative -i|--interactive -b --backup=? -L|--logical
    -P|--physical -d|-F|--directory -T|--no-target-directory -S|--suffix= -t|--target-directory=write
  operands: read... write # a link gives its target another name, so it counts as a read of it
  when:
    - {option: -t, operands: read...}
    - {count: 1, unless: -t, does: change, why: makes a link in the current directory, operands: read}
  examples:
    change: [ln -sfn releases/2 current, ln -s /etc/hosts, ln -t dir a b]

link:
  does: files
  help: --help --version
  operands: read write
  examples:
    change: [link a b]

install:
  does: files
  help: --help --version
  options: >-
    -b --backup=? -c -C|--compare -d|--directory -D -g|--group= -m|--mode= -o|--owner= -p|--preserve-timestamps
    -s|--strip -S|--suffix= -t|--target-directory=write -T|--no-target-directory -v|--verbose -Z --context=?
    --preserve-context --strip-program=!change
  operands: read... write
  when:
    - {option: -d, operands: write...}
    - {option: -t, operands: read...}
  examples:
    change: [install -m 755 app /usr/local/bin/app, install -d /srv/app]

truncate:
  does: files
  syntax: abbrev
  help: --help --version
  options: -c|--no-create -o|--io-blocks -r|--reference=list -s|--size=
  operands: delete...
  when:
    - {option: "-s=+*|>*|%*", unless: -r, operands: write...} # these sizes only extend
    - {option: -s, unless: "-s=+*|>*|%*", operands: delete...}
  examples:
    change: [truncate -s +1G disk.img]
    destructive: [truncate -s 0 app.log, truncate -s +1 -s 0 x, truncate -r a b]

fallocate:
  does: files
  help: -h --help -V --version
  options: >-
    -l|--length= -o|--offset= -n|--keep-size -x|--posix -v|--verbose -d|--dig-holes -i|--insert-range
    -c|--collapse-range!destroy -p|--punch-hole!destroy -z|--zero-range!destroy
  operands: write
  examples:
    change: [fallocate -l 2G /swapfile]
    destructive: [fallocate -p -l 1M x]

shred:
  does: files
  help: --help --version
  options: -f|--force -n|--iterations= --random-source=read -s|--size= -u --remove=? -v|--verbose -x|--exact -z|--zero
  operands: delete...
  examples:
    destructive: [shred -u secret.txt]
    wipe: [shred -n 1 /dev/sda]

unlink:
  does: files
  help: --help --version
  operands: delete
  examples:
    destructive: [unlink x]

srm wipe:
  does: destroy
  why: overwrites and deletes files
  operands: delete...
  recursive: always
  examples:
    destructive: [srm x]

rmdir:
  does: files
  help: --help --version
  options: -p|--parents -v|--verbose --ignore-fail-on-non-empty
  operands: alter... # only an empty directory goes, so no data is lost
  examples:
    change: [rmdir -p a/b]

mktemp:
  does: change
  why: creates a temporary file
  help: --help --version
  options: -u|--dry-run!read -d|--directory -q|--quiet -t -p= --tmpdir=? --suffix=
  operands: text
  examples:
    read: [mktemp -u]
    change: [mktemp, mktemp -d]

mkfifo:
  does: files
  help: --help --version
  options: -m|--mode= -Z --context=?
  operands: write...
  examples:
    change: [mkfifo pipe]

mknod rename rename.ul prename hardlink:
  does: change
  why: creates or renames files
  help: --help --version
  examples:
    change: [mknod pipe p, rename .txt .md a.txt]

sync:
  does: change
  why: flushes cached writes to disk
  help: --help --version
  examples:
    change: [sync]

tmpwatch tmpreaper:
  does: destroy
  why: deletes old files
  examples:
    destructive: [tmpwatch 24 /tmp]

inotifywait:
  does: read
  help: -h --help
  options: >-
    -m|--monitor -r|--recursive -q|--quiet -e|--event= -t|--timeout= -c|--csv --format= --timefmt= --exclude=
    --excludei= --include= --includei= -P|--no-dereference -o|--outfile=output
  operands: list...
  examples:
    read: [inotifywait -t 5 -e modify x]
    change: [inotifywait -d -o log x]

pv:
  does: read
  help: -h --help -V --version
  options: >-
    -p|--progress -t|--timer -e|--eta -r|--rate -a|--average-rate -b|--bytes -n|--numeric -q|--quiet -W|--wait
    -s|--size= -l|--line-mode -i|--interval= -N|--name= -f|--force -c|--cursor -L|--rate-limit= -B|--buffer-size=
    -o|--output=output
  operands: read...
  examples:
    read: [pv x | wc -l]
    change: [pv -P pidfile x, pv -o out x]

duf dust:
  does: read
  help: --help --version
  options: --all --json --inodes
  operands: list...
  examples:
    read: [duf --all, dust /var]
