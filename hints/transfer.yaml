hints:
  base64-copy-out:
    tool: transfer
    why: transfer copies a file of any size to your machine, verified, without passing it through the conversation
    when:
      program: [base64]
      here: true
      output: [shown]
      options: {-d: false, -D: false}
    call: {direction: down, remote: {operand: 0}}
    carry: [sudo]
    path: remote
    judgedAs: [direction, remote]
    standsFor: &down tar -cf - {remote}
    match:
      - {command: base64 -w0 /srv/app/logo.png, call: {direction: down, remote: /srv/app/logo.png}}
      - {command: sudo base64 /var/crash/core, call: {direction: down, remote: /var/crash/core, sudo: true}}
    noMatch:
      - {command: base64 -d logo.b64}
      - {command: echo user | base64}
      - {command: base64 logo.png > logo.b64}
      - {command: docker exec app base64 /logo.png}

  base64-copy-in:
    tool: transfer
    why: &up transfer sends a file or folder from your machine, verified and atomic; put its path in local
    when: {program: [base64], here: true, options: {-d: true}, maxOperands: 0, onlyVia: [bash, sh]}
    call: {direction: up, local: YOUR FILE, remote: {redirect: [">"]}}
    carry: [sudo]
    path: remote
    ignore: [stdin]
    judgedAs: [direction, remote]
    standsFor: tee {remote}
    match:
      - {command: echo AAEC | base64 -d > /srv/app/logo.png, call: {direction: up, local: YOUR FILE, remote: /srv/app/logo.png}}
      - {command: base64 --decode > f, stdin: AAEC, call: {direction: up, local: YOUR FILE, remote: f}}
    noMatch:
      - {command: echo AAEC | base64 -d}
      - {command: echo AAEC | base64 -d >> f}

  scp-from-the-host:
    tool: transfer
    why: this would connect from the server; to get the file onto your own machine, transfer needs no second login
    when: {program: [scp, rsync], here: true, options: {-n: false}, eachOperand: ["!*:*", "*:*"]}
    call: {direction: down, remote: {operand: 0}}
    carry: [sudo]
    path: remote
    judgedAs: [direction, remote]
    standsFor: *down
    match:
      - {command: "scp /var/log/app.log me@laptop:", call: {direction: down, remote: /var/log/app.log}}
      - {command: "rsync -az /srv/app laptop:backup/", call: {direction: down, remote: /srv/app}}
    noMatch:
      - {command: rsync -a /srv/app /srv/copy}
      - {command: "rsync -an /srv/app laptop:backup/"}
      - {command: "scp a:x b:y"}
      - {command: "scp x y laptop:"}

  scp-to-the-host:
    tool: transfer
    why: *up
    when: {program: [scp, rsync], here: true, options: {-n: false, --delete: false}, eachOperand: ["*:*", "!*:*"]}
    call: {direction: up, local: YOUR FILE, remote: {operand: 1}}
    carry: [sudo]
    path: remote
    judgedAs: [direction, remote]
    standsFor: tee {remote}
    match:
      - {command: "scp me@laptop:app.tgz /srv/app.tgz", call: {direction: up, local: YOUR FILE, remote: /srv/app.tgz}}
    noMatch:
      - {command: "rsync -a --delete laptop:site /srv/site"}
      - {command: "scp app.tgz laptop:"}
