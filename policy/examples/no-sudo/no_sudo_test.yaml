cases:
  plain commands run: {server: prod, command: id -u, verdict: allow}
  a mention is no use: {server: prod, command: grep sudo /var/log/auth.log, verdict: allow}
  sudo in the text: {server: prod, command: sudo id -u, verdict: deny, rule: site.no_sudo}
  the sudo argument: {server: prod, command: id -u, sudo: true, verdict: deny, rule: site.no_sudo}
  deep inside: {server: prod, command: "timeout 5 sh -c 'echo $(/usr/bin/sudo id)'", verdict: deny, rule: site.no_sudo}
  hidden: {server: prod, command: 'eval "$x"', verdict: deny, rule: site.no_sudo}
  dev may: {server: dev, command: sudo id -u, verdict: allow}
