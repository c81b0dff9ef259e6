cases:
  a minute before the freeze:
    {server: prod, command: touch /tmp/x, time: "2027-01-08T15:59:00+01:00", verdict: allow}
  as the freeze begins:
    {server: prod, command: touch /tmp/x, time: "2027-01-08T16:00:00+01:00", verdict: deny, rule: site.freeze}
  summer time counts:
    {server: prod, command: touch /tmp/x, time: "2027-07-09T14:00:00Z", verdict: deny, rule: site.freeze}
  early on Monday:
    {server: prod, command: ./deploy.sh, time: "2027-01-11T07:59:00+01:00", verdict: deny, rule: site.freeze}
  as the freeze ends:
    {server: prod, command: ./deploy.sh, time: "2027-01-11T08:00:00+01:00", verdict: allow}
  reads go on:
    {server: prod, command: df -h, time: "2027-01-09T12:00:00Z", verdict: allow}
  dev never freezes:
    {server: dev, command: touch /srv/app/x, time: "2027-01-09T12:00:00Z", verdict: allow}
