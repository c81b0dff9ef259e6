# Users, groups, logins, and permissions on files.

who w users groups logname pinky:
  does: read
  confinable: who groups
  env: "*"
  anyArgs: true
  examples:
    read: [who -b, w, groups "$u"]

last lastb lslogins:
  does: read
  confinable: last
  anyArgs: true
  options: -f|--file=read
  examples:
    read: [last -n 20 reboot, lastb "$u", lslogins -u]

finger:
  does: read
  options: -l -m -p -s
  operands: text...
  when:
    - {any: "*@*", does: send, why: asks another host}
  examples:
    read: [finger -s root]
    change: [finger root@example.com]

lastlog:
  does: read
  help: -h --help
  options: -b|--before= -t|--time= -u|--user=
  examples:
    read: [lastlog -u root]
    change: [lastlog -C -u root]

faillog:
  does: read
  help: -h --help
  options: -a|--all -t|--time= -u|--user=
  examples:
    read: [faillog -a]
    change: [faillog -r]

faillock:
  does: read
  options: --user= --dir=list --legacy-output
  examples:
    read: [faillock --user root]
    change: [faillock --user root --reset]

getent:
  does: read
  confinable: getent
  plainVariables: true
  help: --help --usage -V --version
  globals: -i|--no-idn
  commands:
    passwd, group, initgroups, services, protocols, rpc, netgroup, aliases, ethers: {does: read, operands: text...}
    hosts, ahosts, ahostsv4, ahostsv6, networks: # a name is sent to DNS
      does: read
      operands: host...
      when:
        - {any: "*/*", does: send, why: looks up a name}
    shadow, gshadow: {does: secret, why: prints password hashes, operands: text...}
  examples:
    read: [getent passwd root, getent group, getent hosts localhost]
    change: [getent hosts example.com, getent -s x passwd, getent shadow root]

useradd:
  does: change
  why: adds a user or changes the defaults for new ones
  help: -h --help
  options: -D|--defaults!read
  examples:
    read: [useradd -D]
    change: [useradd -m app, useradd -D -s /bin/sh]

adduser addgroup usermod groupadd groupmod groupdel delgroup gpasswd chpasswd chgpasswd newusers chsh chfn pwconv pwunconv grpconv grpunconv vipw vigr:
  does: change
  why: changes accounts
  help: --help
  examples:
    change: [usermod -aG docker app, groupadd ops]

userdel deluser:
  does: change
  why: removes a user
  help: -h --help
  options: -f|--force -r|--remove|--remove-home|--remove-all-files
  operands: text...
  when:
    - {option: -r, does: destroy, why: deletes the user's files}
  examples:
    change: [userdel app]
    destructive: [userdel -r app, deluser --remove-home app]

passwd:
  does: change
  needs: privilege
  why: changes a password
  syntax: single-dash # in BusyBox, -a takes the next word
  help: -h --help
  options: -S|--status|-Sa!read --all
  operands: text
  examples:
    read: [passwd -S root, passwd -Sa]
    change: [passwd root, passwd -l app, passwd -S -d app]

chage:
  does: change
  needs: privilege
  why: changes when a password expires
  help: -h --help
  options: -l|--list!read -i|--iso8601
  operands: text
  examples:
    read: [chage -l root]
    change: [chage -M 90 app, chage app]

groupmems:
  does: change
  options: -l|--list!read -g|--group=
  examples:
    read: [groupmems -g sudo -l]
    change: [groupmems -g sudo -a app]

pwck grpck:
  does: change
  why: repairs the account files
  help: -h --help
  options: -r|--read-only!read -q|--quiet
  examples:
    read: [pwck -r]
    change: [pwck -s]

visudo:
  does: change
  why: edits sudoers
  help: -h --help -V --version
  options: -c|--check!read -f|--file=read -q|--quiet -s|--strict
  operands: read
  examples:
    read: [visudo -c, visudo -cf /etc/sudoers.d/app]
    change: [visudo]

getfacl lsattr getcap getpcaps:
  does: read
  anyArgs: true
  operands: list...
  examples:
    read: [getfacl -R "$dir", lsattr -d *, getcap -r /usr/bin]

getfattr:
  does: read
  anyArgs: true
  options: -n|--name= -e|--encoding= -m|--match=
  operands: list...
  examples:
    read: [getfattr -d x]

setfacl:
  does: files
  help: -h --help -v --version
  options: >-
    -m|--modify= -x|--remove= -M|--modify-file=read -X|--remove-file=read --set= --set-file=read -b|--remove-all
    -k|--remove-default -n|--no-mask --mask -d|--default -R|--recursive -L|--logical -P|--physical --restore=read!change
  operands: alter...
  recursive: -R
  examples:
    change: ["setfacl -m u:app:r x"]

chattr setcap setfattr chcon:
  does: change
  why: changes a file's attributes
  help: --help
  examples:
    change: [chattr +i x, setcap cap_net_bind_service=+ep app]

capsh:
  does: hidden
  why: can start a shell with arguments that are not examined
  options: --print --current --decode=?
  when:
    - {option: --print --current --decode, count: 0, does: read}
  syntax: no-dashdash
  examples:
    read: [capsh --print, capsh --decode=3000]
    destructive: [capsh -- -c id]

klist:
  does: read
  options: -e -f -a -n -s -l -A -c
  operands: text
  examples:
    read: [klist -e]

utmpdump:
  does: read
  help: -h --help -V --version
  options: -f|--follow -o|--output=output
  operands: read
  examples:
    read: [utmpdump /var/log/wtmp]
    change: [utmpdump -r -o /var/log/wtmp dump]

ac lastcomm:
  does: read
  anyArgs: true
  examples:
    read: [ac -p, lastcomm root]
