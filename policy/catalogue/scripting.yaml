# Programs that are driven by a small language, and editors. Package snippet examines the programs.

sed gsed:
  does: read
  confinable: sed
  env: "*"
  syntax: abbrev
  options: >-
    -n|--quiet|--silent -e|--expression=sed -f|--file=script -E|-r|--regexp-extended -i|--in-place=? -l|--line-length=
    -s|--separate -u|--unbuffered -z|--null-data|--zero-terminated -b|--binary -c|--copy --debug --follow-symlinks
    --posix --sandbox --help --version
  operands: sed/-e/-f read...
  when:
    - {option: -i, does: files, operands: sed/-e/-f write...}
    - {option: "-i=*/*", does: change, why: keeps its backups in another directory}
  examples:
    read:
      - sed -n '10,20p' /var/log/syslog
      - sed -E -e 's/[0-9]+/N/g' -e '/^#/d' ./*.conf
      - sed ':a;N;$!ba;s/\n/ /g'
      - sed -n 's/a/b/w /dev/stdout' file
    change:
      - sed -i 's/a/b/' file
      - sed -n p file --in-pl=.bak
      - sed 's/a/b/w out' file
      - sed -e 'a text' -e 'w out' file
      - sed -f script.sed file
      - sed -n 1p *
    destructive: [sed 's/a/b/e' file, sed '1e rm -r data' file]

awk gawk mawk nawk original-awk:
  does: read
  confinable: awk mawk
  env: "*"
  syntax: ordered
  options: >-
    -F|--field-separator= -v|--assign= -e|--source=awk -f|--file=script -E|--exec=script -i|--include=script -l|--load=script
    -W= -b|--characters-as-bytes -c|--traditional -C|--copyright -g|--gen-pot -h|--help -I|--trace -k|--csv -L|--lint=?
    -M|--bignum -N|--use-lc-numeric -n|--non-decimal-data -O|--optimize -P|--posix -r|--re-interval -s|--no-optimize
    -S|--sandbox -t|--lint-old -V|--version -d|--dump-variables=?write!change -o|--pretty-print=?write!change
    -p|--profile=?write!change -D|--debug=?!hidden
  operands: awk/-e/-f/-E read...
  when:
    - {option: -i=inplace, operands: awk/-e/-f/-E write...}
    - {option: -W, unless: -W=version|interactive, does: change, why: has a -W option that can load a program}
  examples:
    read:
      - "awk -F: '$3 >= 1000 {print $1}' /etc/passwd"
      - awk -v limit="$n" '$3 > limit {s += $3} END {print s / NR}' *.log
      - mawk 'END {print NR}' file
      - cat addresses | awk '/inet / {print $2}'
      - gawk -e 'BEGIN {print "x" > "/dev/stderr"}'
      - awk 'BEGIN {"date" | getline now; print now}'
      - awk '{print $2 | "sort -u"}' file
    change:
      - awk '{print $3 > 100}' file
      - awk '{print > "out"}' file
      - awk -f report.awk file
      - gawk -i inplace 1 file
      - gawk --profile 1 file
      - mawk -W exec report.awk
      - gawk 1 /inet/tcp/0/example.com/80
    destructive:
      - awk '{system("rm " $1)}' file
      - awk '{print | "sh"}' file
      - awk 'BEGIN {system("rm -r data")}'

jq gojq:
  does: read
  anyArgs: true
  env: "*"
  options: >-
    -n|--null-input -R|--raw-input -s|--slurp -c|--compact-output -r|--raw-output --raw-output0 -j|--join-output
    -a|--ascii-output -S|--sort-keys -C|--color-output -M|--monochrome-output --tab --indent= --unbuffered --stream
    --stream-errors --seq -e|--exit-status -b|--binary --arg=text+text --argjson=text+text --slurpfile=text+read
    --rawfile=text+read --argfile=text+read --args --jsonargs -f|--from-file -L|--library-path= --yaml-input --yaml-output
    -h|--help -V|--version --build-configuration
  # A filter from a file can do no more than read, either.
  operands: jq/-f read...
  examples:
    read:
      - jq -r '.items[] | select(.spec.env) | .name' pods.json
      - jq --arg name "$name" -c '.[$name]' ./*.json
      - jq -f filter.jq data.json
      - jq ".a[$i]" *.json
    change: [jq . in.json > out.json]
    destructive: ["jq -n 'import \"key\" as $k {search: \"/root\"}; $k'"]

# Two programs have this name: one written in Go, and a wrapper around jq. They share the options listed as harmless.
yq:
  does: read
  globals: >-
    -C|--colors -M|--no-colors -N|--no-doc -P|--prettyPrint -I|--indent= -e|--exit-status -n|--null-input -0|--nul-output
    -o|--output-format= -p|--input-format= -r|--unwrapScalar|--raw-output -j|--tojson -y|--yaml-output -Y|--yaml-roundtrip
    -c|--compact-output -S|--sort-keys -v|--verbose -V|--version -h|--help --header-preprocess --csv-separator= --arg=text+text
    -i|--inplace|--in-place -s|--split-exp=!change --split-exp-file=script --from-file=script -f|--front-matter=!change
  operands: &yq-operands yq read...
  when: &yq-rules
    - {option: -i, does: files, operands: yq write...}
    # The Go one takes a first operand that names a file as a file.
    - {count: 1, operands: yq}
    - {count: 1, operands: read}
  commands:
    eval e, eval-all ea: {does: read, operands: *yq-operands, when: *yq-rules}
  examples:
    read: [yq '.services | keys' compose.yaml, yq eval -o=json .spec deploy.yaml, yq . config.yaml]
    change: [yq -i '.replicas = 2' values.yaml, yq e -i '.a = 1' values.yaml, yq -s .name all.yaml]
    destructive: [yq -n 'load("/etc/hosts")']

# The language has no way to write a file or run a command.
bc:
  does: read
  env: "*"
  options: -l|--mathlib -q|--quiet -s|--standard -w|--warn -i|--interactive -h|--help -v|--version
  operands: read...
  examples:
    read: [echo "scale=2; $a / $b" | bc -l]
    change: [bc -l > result]

dc:
  does: read
  options: -e|--expression=dc -f|--file=script -h|--help -V|--version
  operands: script...
  stdin: dc/-e/-f/-h/-V
  examples:
    read: [dc -e '2 3 + p', echo '2 k 1 3 / p' | dc]
    change: [dc program.dc]
    destructive: [dc -e '!id', cat program.dc | dc]

expr:
  does: read
  confinable: expr
  env: "*"
  anyArgs: true
  examples:
    read: [expr 1 + 1, expr "$a" + 1, "expr $name : 'a.*'"]
    change: [expr 1 + 1 > sum]

envsubst:
  does: read
  env: "*"
  anyArgs: true
  examples:
    read: [envsubst '$HOST' < site.template]
    change: [envsubst < site.template > site.conf]

xmllint:
  does: read
  syntax: single-dash no-dashdash
  # Options that make it follow references in a document are left out: they fetch files and URLs that the document names.
  options: >-
    --version|-version --noout|-noout --format|-format --xpath|-xpath= --html|-html --recover|-recover --huge --noenc --nonet
    --nocompact --htmlout --nowrap --quiet --timing --xmlout --nodefdtd --push --memory --maxmem= --nowarning --noblanks --nocdata
    --encode= --dropdtd --pretty= --nsclean --nocatalogs --stream --walker --pattern= --sax --sax1 --oldxml10 --debug
    --output|-output|-o=output --shell|-shell!hidden
  operands: read...
  when:
    - {any: "h*://* H*://* f*://* F*://*", does: send, why: fetches a URL}
  examples:
    read: [xmllint --noout pom.xml, xmllint --format -, "xmllint --xpath '//port/text()' ./*.xml"]
    change: [xmllint --format -o out.xml in.xml, xmllint http://example.com/a.xml, xmllint --noent in.xml]
    destructive: [xmllint --shell in.xml]

# An editor's commands can run a shell, and it takes them from standard input.
ed red:
  does: change
  why: edits files
  help: -h --help -V --version
  options: -E|--extended-regexp -G|--traditional -l|--loose-exit-status -p|--prompt= -q|--quiet|--silent -r|--restricted -s|--script -v|--verbose --strip-trailing-cr
  operands: write
  stdin: code
  when:
    - {any: "!*", does: hidden, why: runs its operand as a command}
  examples:
    read: [ed --version]
    change: [ed file]
    destructive: ["printf '1d\\nw\\n' | ed -s file", ed '!id']

vim vi ex view rvim rview vimdiff nvim vim.basic vim.tiny:
  does: change
  why: is an editor, which writes swap and history files even when it only views
  help: -h --help --version
  options: >-
    -c=code --cmd=code -S=script -u=script -U=script -s=?!hidden -l=?!hidden -w=write -W=write -i=write -T= -t= -q=?
    -A -b -C -d -D -e -E -f -H -m -M -n -N -o=? -O=? -p=? -r -R -v -V=? -x -X -y -Z --clean --noplugin --headless --not-a-term
  operands: write...
  stdin: code
  when:
    - {any: "+*", does: hidden, why: runs editor commands that can start a shell}
  examples:
    read: [vim --version]
    change: [vim /etc/hosts, view /var/log/syslog]
    destructive: [vim -c '%s/a/b/' -c wq file, ex +wq file, "echo ':!id' | vim file"]
