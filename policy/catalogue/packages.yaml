# Package managers and toolchains. Installing and removing packages are changes; a query that asks a repository or
# refreshes a cache of one is not a read.

_packages-query: &query {does: read, operands: text...}
_packages-change: &change {does: change, why: changes the installed packages, operands: text...}

# APT lets a flag take the next word if that reads as a truth value, so `-s no` is no simulation.
_packages-apt-change: &apt-change
  does: change
  why: changes the installed packages
  operands: text...
  when:
    - option: -s
      all: a*|b*|c*|d*|e*|f*|g*|h*|i*|j*|k*|l*|m*|n*|o*|p*|q*|r*|s*|t*|u*|v*|w*|x*|y*|z*
      does: read
    - option: -s
      any: no|off|false|without|disable|*A*|*B*|*E*|*F*|*H*|*I*|*L*|*O*|*S*|*T*|*U*
      does: change

apt apt-get:
  does: read
  needs: scratch
  help: -h --help
  env: DEBIAN_FRONTEND
  options: --version
  globals: >-
    -q|--quiet -y|--yes|--assume-yes -s|--simulate|--dry-run|--just-print|--no-act -V|--verbose-versions -v
    -t|--target-release= --no-install-recommends --only-upgrade --purge --reinstall -f|--fix-broken -u|--show-upgraded
    --with-new-pkgs -o|--option=!change -c|--config-file=!change --allow-remove-essential!destroy
  when:
    - {option: "-o=*Invoke*|*invoke*|*Pre-Install-Pkgs*", does: hidden, why: is given a command as a setting}
  commands:
    list: {does: read, options: -i|--installed --upgradable|--upgradeable -a|--all-versions --manual-installed --verbose, operands: text...}
    search: {does: read, options: -n|--names-only --full, operands: text...}
    show info, showsrc, policy: {does: read, options: -a|--all-versions, operands: text...}
    depends, rdepends: {does: read, options: --installed --recurse -i|--important, operands: text...}
    install, reinstall: *apt-change
    remove, purge, autoremove, autopurge: *apt-change
    upgrade, dist-upgrade full-upgrade: *apt-change
    update, clean, autoclean, download, source, build-dep, satisfy, edit-sources: {does: change, operands: text...}
    changelog: {does: send, why: downloads a changelog, operands: text...}
  examples:
    read: [apt list --upgradable, apt show nginx, apt-get -s upgrade, apt-get install --dry-run nginx]
    change:
      - apt-get update
      - apt install -y nginx
      - apt purge nginx
      - apt-get install -s no nginx
      - apt-get -s update
      - apt list -o Dir::Cache::pkgcache=/tmp/x
    destructive: ["apt-get update -o APT::Update::Pre-Invoke::=id"]

apt-cache:
  does: read
  needs: scratch
  help: -h --help
  options: -v|--version
  globals: >-
    -q|--quiet -i|--important --no-pre-depends --no-depends --no-recommends --no-suggests --no-conflicts --no-breaks
    --no-replaces --no-enhances --implicit -f|--full -a|--all-versions --no-all-versions -n|--names-only --all-names
    --recurse --installed --no-generate
  commands:
    policy, show, showpkg, showsrc, search, depends, rdepends, madison, pkgnames, stats, dump, dumpavail, unmet, dotty: *query
  examples:
    read: [apt-cache policy nginx, apt-cache search -n postgres]
    change: [apt-cache gencaches, apt-cache -p /tmp/x policy]

apt-mark:
  does: read
  help: -h --help
  commands:
    showauto, showmanual, showhold, showinstall, showremove, showpurge: *query
  examples:
    read: [apt-mark showhold]
    change: [apt-mark hold nginx]

apt-key:
  does: change
  commands:
    list, finger fingerprint: read
  examples:
    read: [apt-key list]
    change: [apt-key add key.asc]

apt-config:
  does: read
  commands:
    dump, shell: *query
  examples:
    read: [apt-config dump]

apt-file:
  does: change
  globals: -l|--package-only -x|--regexp -i|--ignore-case -F|--fixed-string
  commands:
    search, find, list, show: *query
  examples:
    read: [apt-file search bin/dig]
    change: [apt-file update]

aptitude:
  does: change
  globals: -F|--display-format= -v|--verbose -w|--width= --disable-columns
  commands:
    search, show, versions, why, why-not: *query
  examples:
    read: [aptitude why libssl3]
    change: [aptitude install nginx]

dpkg:
  does: change
  confinable: dpkg
  why: changes the installed packages
  syntax: ordered
  options: >-
    -l|--list!read -L|--listfiles!read -s|--status!read -S|--search!read -p|--print-avail!read -C|--audit!read
    -V|--verify!read -c|--contents!read -I|--info!read -f|--field!read --get-selections!read --print-architecture!read
    --print-foreign-architectures!read --compare-versions!read --validate-version!read --version!read --help!read
    --no-pager --verify-format= --admindir=list --root=list -i|--install!change -r|--remove!change -P|--purge!change
    --configure!change --pre-invoke=!hidden --post-invoke=!hidden --status-logger=!hidden --force-remove-essential!destroy
  operands: text...
  when:
    - {option: -I -f, needs: scratch}
  examples:
    read: [dpkg -l 'nginx*', dpkg -S /bin/ls, dpkg --get-selections, dpkg -c app.deb]
    change: [dpkg -i app.deb, dpkg --configure -a, dpkg --log=/tmp/x -l]
    destructive: [dpkg --pre-invoke=./x -i app.deb]

dpkg-query:
  does: read
  confinable: dpkg-query
  anyArgs: true
  examples:
    read: [dpkg-query -s bash, "dpkg-query -W -f '${Version}' nginx"]

dpkg-deb:
  does: change
  syntax: ordered
  options: -c|--contents!read -I|--info!read -f|--field!read -W|--show!read --showformat= --version!read --help!read
  operands: read text...
  examples:
    read: [dpkg-deb -I app.deb]
    change: [dpkg-deb -x app.deb out]

debsums:
  does: read
  options: -a|--all -e|--config -c|--changed -l|--list-missing -s|--silent
  operands: text...
  examples:
    read: [debsums -ce]
    change: [debsums --generate=all]

# RPM expands macros, which can run commands, in file names and in a file that it takes for a list of packages.
rpm:
  does: change
  needs: scratch
  why: changes the installed packages
  options: >-
    -q|--query -V|--verify!read --version!read --help!read --querytags!read --showrc!read -K|--checksig!read -a|--all -f|--file
    -p|--package -g|--group -i|--info -l|--list -c|--configfiles -d|--docfiles -L|--licensefiles -s|--state -R|--requires
    -v|--verbose --quiet --provides --conflicts --obsoletes --recommends --suggests --whatprovides --whatrequires
    --changelog --changes --scripts --triggers --last --dump --filesbypkg --qf|--queryformat= --nodeps --noscripts
    --nofiles --nosignature --nodigest -h|--hash -U|--upgrade!change -F|--freshen!change -e|--erase!change
    --install!change --import!change --rebuilddb!change -E|--eval=!change -D|--define=!change --pipe=!hidden
  operands: text...
  when:
    - {any: "*%*|*://*", does: change, why: names a macro or a URL}
    - {option: -q, unless: -p, does: read}
    - {option: [-q, -p], all: "*.rpm", does: read}
    - {option: --qf=*expand*, does: change, why: expands macros}
    - {option: [-V, -p], does: change, why: runs the package's verification script}
    - {option: -V, any: "*.rpm", does: change, why: runs the package's verification script}
    - {option: "-E=*%(*|*lua:* -D=*%(*|*lua:*", does: hidden, why: runs the code in a macro}
  examples:
    read: ["rpm -qf $(which sort)", rpm -qa --last, rpm -qi nginx, rpm -qf /bin/ls, rpm -qlp app.rpm, rpm -Va]
    change: [rpm -ivh app.rpm, rpm -e nginx, "rpm -qp '%(id).rpm'", rpm -Vp app.rpm, rpm -qp list.txt, "rpm -qp https://example.com/a.rpm"]
    destructive: [rpm -qa --pipe sh, "rpm --eval '%(id)'"]

dnf yum dnf5 microdnf:
  does: read
  needs: scratch
  help: -h --help
  options: --version
  globals: >-
    -q|--quiet -y|--assumeyes -C|--cacheonly --color= --showduplicates --enablerepo= --disablerepo= --repo= --noplugins
    --installed --available --all --enabled --disabled --upgrades --security
  commands:
    list ls, info:
      does: send
      why: refreshes the repositories' metadata
      operands: text...
      when:
        - {option: -C --installed, unless: --available --all --upgrades, does: read}
        - {match: installed ..., unless: --available --all --upgrades, does: read}
    search, provides whatprovides, repoquery, deplist, check-update, updateinfo, repoinfo:
      does: send
      why: refreshes the repositories' metadata
      operands: text...
      when: [{option: -C, does: read}]
    repolist: *query
    group groups, module:
      does: change
      commands:
        list, info: {does: send, why: refreshes the repositories' metadata, operands: text..., when: [{option: -C, does: read}]}
    history:
      does: read
      commands:
        list, info, userinstalled, summary: *query
    install, reinstall, remove erase, autoremove, upgrade update, downgrade, distro-sync, swap: *change
  examples:
    read: [dnf list installed, yum history info 4, dnf -C search nginx, dnf repolist]
    change: [dnf install -y nginx, dnf check-update, yum history undo 4, dnf list installed --setopt=pluginpath=/tmp]

zypper:
  does: read
  help: -h --help
  options: -V|--version -q|--quiet -n|--non-interactive --no-refresh -x|--xmlout -t|--terse
  commands:
    repos lr, services ls, locks ll, ps: {does: read, options: -d|--details -u|--uri -p|--priority -s|--short -E, operands: text...}
    search se, info if, packages pa, patches, list-updates lu, list-patches lp, what-provides wp:
      does: send
      why: refreshes the repositories' metadata
      options: -i|--installed-only -s|--details -t|--type=
      operands: text...
  examples:
    read: [zypper lr -u, zypper ps -s]
    change: [zypper install nginx, zypper search nginx]

apk:
  does: read
  help: -h --help
  options: -V|--version --print-arch
  globals: -v|--verbose -q|--quiet
  commands:
    info:
      does: read
      options: >-
        -a|--all -d|--description -e|--installed -L|--contents -P|--provides -R|--depends -r|--rdepends -s|--size
        -w|--webpage -W|--who-owns --license
      operands: text...
    list: {does: read, options: -I|--installed -u|--upgradable -a|--available -O|--orphaned, operands: text...}
    search: {does: read, options: -a|--all -d|--description -e|-x|--exact, operands: text...}
    version: {does: read, options: -l|--limit= -t|--test, operands: text...}
    policy, stats: *query
    add, del, upgrade, fix: *change
  examples:
    read: [apk info -L musl, apk list -I]
    change: [apk add curl, apk search -U curl]

# A letter means something different under each operation: -s searches under -Q and -S, and recurses under -R.
pacman:
  does: change
  why: changes the installed packages
  options: >-
    -Q|--query -S|--sync -F|--files -T|--deptest -V|--version -h|--help -s|--search -i|--info -l|--list -g|--groups
    -q|--quiet -e|--explicit -d|--deps -t|--unrequired -m|--foreign -n|--native -o|--owns -k|--check -x|--regex
    -u|--upgrades -c|--changelog -p|--file --color= -y|--refresh!change -R|--remove!change -U|--upgrade!change
    -D|--database!change
  operands: text...
  when:
    - {option: -Q -F -T -V -h, unless: -S -p, does: read}
    - {option: [-S, -s -i -l -g], unless: -c -u -p, does: read}
  examples:
    read: [pacman -Qdt, pacman -Ss nginx, pacman -Qo /usr/bin/ls]
    change: [pacman -Syu, pacman -S nginx, pacman -Rs nginx, pacman -Ssc]

snap:
  does: read
  help: -h --help
  options: --version
  commands:
    list, services, changes, tasks change, connections, interfaces, aliases, version, model, saved:
      {does: read, options: --all --abs-time --color= --unicode= --last=, operands: text...}
    logs: {does: read, options: -n= -f --abs-time, operands: text...}
    get: {does: read, options: -d -l -t, operands: text...}
    find, search, info: {does: send, why: asks the store, operands: text...}
    remove: {does: change, options: --purge!destroy, operands: text...}
  examples:
    read: [snap list --all, snap services]
    change: [snap refresh, snap install lxd]
    destructive: [snap remove --purge lxd]

flatpak:
  does: read
  help: -h --help
  options: --version
  commands:
    list, info, remotes, history, ps:
      {does: read, options: --app --runtime --user --system -a|--all -d|--show-details --columns=, operands: text...}
  examples:
    read: [flatpak list --app]
    change: [flatpak update]

brew:
  does: change
  paths: /opt/homebrew/bin /home/linuxbrew/.linuxbrew/bin
  options: -v|--version!read --prefix!read --cellar!read --repository!read
  commands:
    list ls: {does: read, options: --versions --formula --cask --pinned -1 -l, operands: text...}
    leaves, config: read
  examples:
    read: [brew list --versions, brew --prefix]
    change: [brew install jq]

pip pip3:
  does: read
  help: -h --help
  options: -V|--version
  globals: -v|--verbose -q|--quiet --no-color --disable-pip-version-check --isolated
  commands:
    list:
      does: read
      options: >-
        -l|--local --user -e|--editable --format= --not-required --exclude-editable --exclude= --path=list
        -o|--outdated!send -u|--uptodate!send
    freeze: {does: read, options: -l|--local --user --all --exclude-editable --exclude= --path=list -r|--requirement=read}
    show: {does: read, options: -f|--files, operands: text...}
    check, inspect, debug: read
    config, cache:
      does: read
      commands:
        list, get, dir, info: *query
    install, uninstall: *change
  examples:
    read: [pip list --format=json, pip3 show requests, pip freeze]
    change: [pip install requests, pip list --outdated, pip list --log /tmp/x, pip --python ./x list]

npm:
  does: change
  options: -v|--version!read
  globals: -g|--global --json --parseable -l|--long --depth= -a|--all --omit= --prod|--production
  commands:
    ls list ll la, explain why: *query
    root, prefix: read
    config:
      does: change
      commands:
        get, list ls: *query
    view info, outdated, search, audit: {does: send, why: asks the registry, operands: text...}
    unpublish: {does: destroy, why: deletes a published package, operands: text...}
  examples:
    read: [npm ls -g --depth=0, npm -v, npm config get registry]
    change: [npm ci, npm run build, npm audit fix]
    destructive: [npm unpublish app@1.0.0]

gem:
  does: change
  options: -v|--version!read
  commands:
    list: {does: read, options: -l|--local -d|--details -a|--all -i|--installed -e|--exact --no-versions, operands: text...}
    environment env, which, contents: *query
  examples:
    read: [gem list, gem env]
    change: [gem install rake, gem list --remote]

go:
  does: change
  syntax: single-dash ordered
  paths: /usr/local/go/bin
  commands:
    version: {does: read, options: -m -v, operands: list...}
    env: {does: read, options: -json -changed -w!change -u!change, operands: text...}
  examples:
    read: [go version, go env GOPATH]
    change: [go build ./..., go env -w GOFLAGS=-mod=mod]

update-alternatives alternatives:
  does: change
  options: --display=!read --query=!read --list!read --get-selections!read --version!read --help!read
  operands: text
  examples:
    read: [update-alternatives --display editor, update-alternatives --list java]
    change: [update-alternatives --set editor /usr/bin/vim]

needrestart:
  does: change
  why: restarts services
  options: -v -q -b -p -k -l -w -m= -r=
  when:
    - {option: -r=l, does: read}
    - {option: -b -p, unless: -r, does: read}
  examples:
    read: [needrestart -r l, needrestart -b]
    change: [needrestart, needrestart -r a]

needs-restarting:
  does: read
  options: -r|--reboothint -s|--services -u|--useronly
  examples:
    read: [needs-restarting -r]

# Everything else that these do builds or runs code.
java javac:
  does: change
  help: -version --version
  paths: /usr/lib/jvm/*/bin
  examples:
    read: [java -version]
    change: [java -jar app.jar]

gcc g++ cc c++ clang clang++:
  does: change
  help: --version -v -dumpversion -dumpmachine --help
  examples:
    read: [gcc --version]
    change: [gcc -o app app.c]

cargo rustc rustup composer yarn pnpm npx bundle cmake dotnet pipx uv poetry conda:
  does: change
  help: --version
  examples:
    read: [cargo --version, composer --version]
    change: [cargo build, composer install, yarn install]
