cases:
  a write inside: {server: dev, command: echo 1 > /srv/app/flag, verdict: allow}
  counted from cwd: {server: dev, command: rm -r tmp/cache, cwd: /srv/app, verdict: allow}
  a copy from outside: {server: dev, command: cp /etc/hosts /srv/app/hosts, verdict: allow}
  reads anywhere: {server: dev, command: cat /etc/hosts, verdict: allow}
  a write outside: {server: dev, command: echo 1 > /etc/motd, verdict: deny, rule: site.one_directory}
  a longer name: {server: dev, command: touch /srv/app2/x, verdict: deny, rule: site.one_directory}
  up and out: {server: dev, command: touch ../x, cwd: /srv/app, verdict: deny, rule: site.one_directory}
  up by a wildcard: {server: dev, command: touch /srv/app/.*/x, verdict: deny, rule: site.one_directory}
  a move from outside: {server: dev, command: mv /etc/hosts /srv/app/, verdict: deny, rule: site.one_directory}
  a path known only at run time: {server: dev, command: 'touch "/srv/app/$name"', verdict: deny, rule: site.one_directory}
  a program with no known paths: {server: dev, command: /srv/app/deploy.sh, verdict: deny, rule: site.one_directory}
  a change that is not to a file: {server: dev, command: kill 1234, verdict: deny, rule: site.one_directory}
  another root: {server: dev, command: chroot /mnt touch /srv/app/x, verdict: deny, rule: site.one_directory}
  a container: {server: dev, command: touch /srv/app/x, container: db, verdict: deny, rule: site.one_directory}
  other servers: {server: prod, command: touch /tmp/x, verdict: allow}
