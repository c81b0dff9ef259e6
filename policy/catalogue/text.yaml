# Programs that print, compare, search and convert text.

tac:
  does: read
  needs: scratch
  env: "*"
  anyArgs: true
  options: -s|--separator=
  operands: read...
  examples:
    read: [tac "$f", tac -s x *]

nl:
  does: read
  confinable: nl
  env: "*"
  anyArgs: true
  options: >-
    -b|--body-numbering= -d|--section-delimiter= -f|--footer-numbering= -h|--header-numbering= -i|--line-increment=
    -l|--join-blank-lines= -n|--number-format= -s|--number-separator= -v|--starting-line-number= -w|--number-width=
  operands: read...
  examples:
    read: [nl -ba -w 3 "$f"]

paste join comm column fold fmt rev expand unexpand pr tsort look colcrt ul:
  does: read
  confinable: paste join comm fold fmt rev expand
  env: "*"
  anyArgs: true
  operands: read... # an option's value counts as a file too, which errs on the safe side
  examples:
    read: [fmt x, fold x, comm a b, expand x, paste -sd+ x, join -t ':' a b, comm -12 <(sort a) <(sort b), mount | column -t, fold -w 80 *, rev "$f"]
    change: [paste a b > c]

col colrm numfmt factor yes cal ncal getopt mcookie:
  does: read
  confinable: numfmt yes
  env: "*"
  anyArgs: true
  examples:
    read: [numfmt --to=iec "$n", cal -3, yes | head -3, col -b]

od hexdump hd:
  does: read
  confinable: od hexdump
  env: "*"
  anyArgs: true
  operands: encode...
  examples:
    read: [od -An -tx1 "$f", hexdump -C -n 64 x]

xxd:
  does: read
  env: "*"
  # It looks at the first letter of an option only, so what seems a bundle is not one.
  syntax: single-dash ordered
  help: -h -help --help -v -version --version
  options: >-
    -a|-autoskip -b|-bits -C|-capitalize -d -E|-EBCDIC -e -i|-include -p|-ps|-postscript|-plain -r|-revert -u
    -c|-cols= -g|-groupsize= -l|-len= -n= -o= -s|-seek= -R= -c10 -c12 -c20 -g0 -g1 -g2 -g4 -g8 -c0 -c1 -c4 -c8 -c16 -c32 -c64 -c256 -l16 -l32 -l64 -l512
  operands: encode output-or-dash
  examples:
    read: [xxd x, xxd -l 64 -g1 x, echo 41 | xxd -r -p, xxd x -]
    change: [xxd in out, xxd -r in out, xxd -pl 5 x, xxd x -p, xxd ./*]

strings:
  does: read
  anyArgs: true
  options: -n|--bytes= -t|--radix= -e|--encoding=
  operands: read...
  examples:
    read: [strings -n 8 "$f"]

md5sum sha1sum sha224sum sha256sum sha384sum sha512sum b2sum cksum sum md5 sha1 sha256 sha512 xxhsum b3sum:
  does: read
  confinable: md5sum sha1sum sha256sum sha512sum cksum
  env: "*"
  anyArgs: true
  operands: list... # they print digests, never contents
  examples:
    read: [md5sum x, sha1sum x, sha512sum x, md5sum *, sha256sum -c SHA256SUMS, cksum "$f"]
    change: [sha256sum x > x.sha256]

shasum:
  does: read
  anyArgs: true
  operands: list...
  examples:
    read: [shasum -a 256 "$f"]

shuf:
  does: read
  confinable: shuf
  env: "*"
  syntax: abbrev
  help: --help --version
  options: >-
    -e|--echo -i|--input-range= -n|--head-count= -r|--repeat -z|--zero-terminated --random-source=read
    -o|--output=output
  operands: read...
  examples:
    read: [shuf -n 5 x, shuf -i 1-10]
    change: [shuf -o x x, shuf *]

split:
  does: change
  why: writes the pieces to files
  help: --help --version
  options: -a|--suffix-length= -b|--bytes= -C|--line-bytes= -l|--lines= -n|--number= -d --filter=!hidden
  operands: read text
  examples:
    change: [split -l 1000 x part-]
    destructive: [split --filter=sh x]

csplit:
  does: change
  why: writes the pieces to files
  help: --help --version
  operands: read text...
  examples:
    change: [csplit x /end/]

iconv:
  does: read
  confinable: iconv
  syntax: abbrev
  help: --help --usage -V --version
  options: -f|--from-code= -t|--to-code= -c -l|--list -s|--silent --verbose -o|--output=output-or-dash
  operands: encode...
  examples:
    read: [iconv -f latin1 -t utf-8 x, iconv -l]
    change: [iconv -t utf-8 -o out x]

dos2unix unix2dos mac2unix unix2mac:
  does: files
  syntax: single-dash ordered
  help: -h --help -V --version
  options: -i|--info -ic -ih -q|--quiet -k|--keepdate -f|--force
  operands: write...
  when:
    - {option: -i -ic -ih, unless: -q -k -f, count: 1, does: read, operands: list}
    - {count: 0, does: read}
  examples:
    read: [dos2unix -i x, cat x | dos2unix]
    change: [dos2unix x, dos2unix x -i, dos2unix -n a b]

sponge:
  does: read
  options: -a
  operands: output
  examples:
    read: [ls | sponge]
    change: [sort x | sponge x]

diff:
  does: read
  confinable: diff
  env: "*"
  anyArgs: true
  options: >-
    -r|--recursive -C= -U= -W|--width= -F|--show-function-line= -L|--label= -x|--exclude= -X|--exclude-from=read
    -S|--starting-file= -I|--ignore-matching-lines= -D|--ifdef= --from-file=read --to-file=read
  operands: read...
  recursive: always # it compares the files of a directory even without -r
  examples:
    read: [diff -u "$a" "$b", diff -rq a b, diff <(ls a) <(ls b)]
    change: [diff -u a b > fix.patch]

cmp:
  does: read
  confinable: cmp
  env: "*"
  anyArgs: true
  options: -i|--ignore-initial= -n|--bytes=
  operands: encode...
  examples:
    read: [cmp -s "$a" "$b"]

sdiff:
  does: read
  needs: scratch
  help: --help -v --version
  options: >-
    -i|--ignore-case -E|--ignore-tab-expansion -Z|--ignore-trailing-space -b|--ignore-space-change
    -W|--ignore-all-space -B|--ignore-blank-lines -I|--ignore-matching-lines= --strip-trailing-cr -a|--text
    -w|--width= -l|--left-column -s|--suppress-common-lines -t|--expand-tabs --tabsize= -d|--minimal
    -H|--speed-large-files -o|--output=write!change
  operands: read read
  examples:
    read: [sdiff -s a b]
    change: [sdiff -o c a b, sdiff --diff-program=x a b]

diff3:
  does: read
  help: --help -v --version
  options: >-
    -A|--show-all -e|--ed -E|--show-overlap -3|--easy-only -x|--overlap-only -X -i -m|--merge -a|--text
    --strip-trailing-cr -T|--initial-tab -L|--label=
  operands: read read read
  examples:
    read: [diff3 -m a b c]
    change: [diff3 --diff-program=x a b c]

patch:
  does: change
  why: edits files
  help: --help -v --version
  options: >-
    --dry-run!read -p|--strip= -i|--input=read -d|--directory=dir -R|--reverse -N|--forward -f|--force -t|--batch
    -s|--silent|--quiet -u|--unified -c|--context -l|--ignore-whitespace -F|--fuzz= --verbose --binary
  operands: read read
  examples:
    read: [patch --dry-run -p1 -i fix.patch]
    change: [patch -p1 < fix.patch, patch --dry-run -o out x fix.patch]

ptx:
  does: read
  help: --help --version
  options: -A|--auto-reference -f|--ignore-case -r|--references -R|--right-side-refs -O -T -g|--gap-size= -w|--width=
  operands: read...
  examples:
    read: [ptx -f a b]
    change: [ptx -G in out]

pcregrep pcre2grep:
  does: read
  help: --help -V --version
  options: >-
    -e|--regexp= -f|--file=read -A= -B= -C= -c -F -H -h -i -L -l -M|--multiline -n -o=? -q -r|--recursive -s -u -v -w -x
    --color=? --include= --exclude=
  operands: text/-e/-f read...
  recursive: -r
  when:
    - {any: "*(?C*", does: hidden, why: has a pattern that can run a program}
    - {option: "-f -e=*(?C*", does: hidden, why: has a pattern that can run a program}
  examples:
    read: [pcregrep -M 'a\nb' x]
    destructive: ["pcre2grep '(?C\"/bin/id\")' x"]

rg:
  does: read
  help: -h --help -V --version
  options: >-
    -e|--regexp= -f|--file=read -A|--after-context= -B|--before-context= -C|--context= -E|--encoding= -g|--glob=
    --iglob= -M|--max-columns= -m|--max-count= -d|--max-depth|--maxdepth= --max-filesize= -r|--replace= -j|--threads=
    -t|--type= -T|--type-not= --type-add= --type-clear= --type-list --color= --colors= --context-separator=
    --dfa-size-limit= --regex-size-limit= --engine= --field-context-separator= --field-match-separator=
    --ignore-file=read --path-separator= --sort= --sortr= --sort-files --generate= --auto-hybrid-regex --binary
    --block-buffered --line-buffered -b|--byte-offset -s|--case-sensitive -i|--ignore-case -S|--smart-case --column
    --no-column -c|--count --count-matches --crlf --debug --trace --files -l|--files-with-matches --files-without-match
    -F|--fixed-strings -L|--follow --no-follow --glob-case-insensitive --heading --no-heading -.|--hidden --no-hidden
    --ignore-file-case-insensitive --include-zero -v|--invert-match --json -n|--line-number -N|--no-line-number
    -x|--line-regexp -w|--word-regexp --max-columns-preview --mmap --no-mmap -U|--multiline --multiline-dotall
    --no-config -I|--no-filename -H|--with-filename --no-ignore --no-ignore-dot --no-ignore-exclude --no-ignore-files
    --no-ignore-global --no-ignore-messages --no-ignore-parent --no-ignore-vcs --no-messages --no-pcre2-unicode
    --no-require-git --no-unicode --no-context-separator --no-pre -0|--null --null-data --one-file-system
    -o|--only-matching --passthru|--passthrough -P|--pcre2 --pcre2-version -p|--pretty -q|--quiet -z|--search-zip
    --stats --stop-on-nonmatch -a|--text --trim -u|--unrestricted --vimgrep --pre=!change --hostname-bin=!change
  operands: text/-e/-f read...
  recursive: always
  default: ./* # it skips dot-files, unless an option brings them back
  when:
    - {option: --files --type-list, operands: list...}
    - {option: "-. -u --iglob -t --type-add --ignore-file -g=.*|*/*", default: .}
    - {option: -g, unless: -g=<name>, default: .}
  examples:
    read: [rg -n -i error /var/log, rg --files -g '*.conf' /etc, rg -e "$x" -- "$dir"]
    change: [rg --pre ./x y, rg --hostname-bin=x y, rg x *]

ag:
  does: read
  help: -h --help -V --version
  options: >-
    -a|--all-types -A|--after=? -B|--before=? -C|--context=? -c|--count --color --nocolor --column --depth= --break
    --nobreak --filename --nofilename -f|--follow -F|--fixed-strings -Q|--literal --group --nogroup -g=
    -G|--file-search-regex= -H|--heading --noheading --hidden --ignore= --ignore-dir= -i|--ignore-case
    -l|--files-with-matches -L|--files-without-matches --list-file-types -m|--max-count= --multiline --nomultiline
    -n|--norecurse --numbers --nonumbers -o|--only-matching --one-device -p|--path-to-ignore=read --nopager
    --print-long-lines --passthrough|--passthru -r|--recurse -s|--case-sensitive -S|--smart-case --search-binary
    --silent --stats --stats-only -t|--all-text -u|--unrestricted -U|--skip-vcs-ignores -v|--invert-match --vimgrep
    -w|--word-regexp --workers= -z|--search-zip -0|--null|--print0 --pager=!change
  operands: text/-g read...
  recursive: always
  default: .
  examples:
    read: [ag -il error /var/log, ag -C 3 x]
    change: [ag --pager=sh x]

less zless bzless xzless zstdless:
  does: read
  # No option that takes a value is listed: less goes on reading options, and commands, after one.
  syntax: ordered
  help: --help -V --version
  options: >-
    -a -c -C -e -E -f|--force -F|--quit-if-one-screen -g -G -i|--ignore-case -I -J -K -L|--no-lessopen -m -M -n
    -N|--LINE-NUMBERS -q -Q -r|--raw-control-chars -R|--RAW-CONTROL-CHARS -s|--squeeze-blank-lines
    -S|--chop-long-lines -u -U -w -W -X|--no-init --follow-name +F +G +g
  operands: read...
  when:
    - {any: "+* -*", does: change, why: is given a command or an option that may run or write something}
  examples:
    read: [less -SN /var/log/syslog, less +G x, ps aux | less]
    change: ["less '+!id' x", less -o copy x, less -k keys x, less x -ocopy]

more zmore bzmore xzmore:
  does: read
  help: --help -V --version
  options: -d|--silent -l|--logical -e|--exit-on-eof -f|--no-pause -p|--print-over -c|--clean-print -s|--squeeze -u|--plain -n|--lines= -NUM
  operands: read...
  when:
    - {any: +*, does: change, why: is given a command to start with} # on some systems more is less
  examples:
    read: [more /etc/hosts]
    change: ["more '+!id' x"]

man:
  does: read
  needs: scratch
  help: --help --usage -V --version
  options: >-
    -f|--whatis -k|--apropos -K|--global-apropos -w|--where|--path|--location -W|--where-cat -a|--all -i|--ignore-case
    -I|--match-case --regex --wildcard --names-only --no-subpages -7|--ascii --no-hyphenation|--nh
    --no-justification|--nj -S|-s|--sections= -L|--locale= -e|--extension=
  operands: read... # a name with a slash is a file
  examples:
    read: [man 5 crontab, man -k socket]
    change: [man -P sh ls, man -Hx ls, man -C conf ls]

apropos whatis:
  does: read
  help: --help -V --version
  options: -v|--verbose -r|--regex -w|--wildcard -e|--exact -a|--and -l|--long -s|--sections|--section= -L|--locale=
  operands: text...
  examples:
    read: [apropos socket, whatis ls]

readelf objdump size addr2line:
  does: read
  anyArgs: true
  operands: encode...
  examples:
    read: [readelf -d "$f", objdump -p /bin/ls, size x]

c++filt:
  does: read
  anyArgs: true
  examples:
    read: [c++filt _Z1fv]

nm:
  does: read
  help: -h --help -V --version
  options: >-
    -A|-o|--print-file-name -a|--debug-syms -B -C --demangle=? --no-demangle -D|--dynamic -g|--extern-only -j
    -l|--line-numbers -n|-v|--numeric-sort -p|--no-sort -P|--portability -r|--reverse-sort -S|--print-size
    -s|--print-armap -u|--undefined-only -U|--defined-only --size-sort --special-syms --synthetic
    --with-symbol-versions --format=? --radix=?
  operands: list...
  when:
    - {any: "@*", does: change, why: takes options from a file, operands: list...}
  examples:
    read: [nm -DC lib.so]
    change: [nm --plugin x.so y, nm @options]

strip objcopy ranlib:
  does: change
  why: rewrites object files
  help: --help -V --version
  examples:
    change: [strip app]
colordiff:
  does: read
  help: --help --version
  options: -u -c -y -r -q -w -b -B -i -N -U= -W=
  operands: read read
  recursive: always
  examples:
    read: [colordiff -u a b]
    change: [colordiff --diffcmd=id a b]
bat batcat:
  does: read
  help: -h --help -V --version
  options: >-
    -A|--show-all -p|--plain -P -n|--number -l|--language= -r|--line-range= -H|--highlight-line= --style= --color= --theme=
    --wrap= --tabs= -L|--list-languages --list-themes
  operands: read...
  when: [{any: cache, does: change, why: rebuilds its cache}]
  examples:
    read: [bat --plain /etc/hosts]
    change: [bat cache, bat --pager id a]
pdfinfo:
  does: read
  syntax: single-dash
  options: -box -meta -isodates -f= -l=
  operands: read
  when: [{any: "*://*", does: send, why: fetches a URL}]
  examples:
    read: [pdfinfo a.pdf]
