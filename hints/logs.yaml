hints:
  docker-logs:
    tool: logs
    why: logs filters on the host, and its cursors page back or follow without a command that never ends
    when:
      entry: [docker logs]
      onlyOptions: [-n, --since, --until, -f, -t]
      maxOperands: 1
      here: true
      output: [shown, filtered]
    call:
      kind: container
      target: {operand: 0}
      lines: &lines {firstOf: [{piped: lines, number: true}, {option: -n, number: true}], optional: true}
      since: &since
        option: --since
        like: &time '^(now|today|yesterday|-?(\d+ ?(s|sec|seconds?|m|min|minutes?|h|hours?|d|days?|w|weeks?) ?)+(ago)?|\d{10}|\d{4}-\d\d-\d\d|(\d{4}-\d\d-\d\d[ T])?\d\d:\d\d(:[\d.]+)?(Z|[-+][\d:]+| UTC)?)$'
        optional: true
      until: &until {option: --until, like: *time, optional: true}
      grep: &grep {piped: grep, optional: true}
    carry: [sudo]
    ignore: [cwd, pty]
    judgedAs: [kind, target]
    standsFor: docker logs {target}
    match:
      - {command: docker logs --tail 80 api, call: {kind: container, target: api, lines: 80}}
      - {command: env TZ=UTC nice docker logs api, call: {kind: container, target: api}}
      - {command: sudo timeout 5 docker container logs -f api --since=10m, call: {kind: container, target: api, since: 10m, sudo: true}}
      - command: bash -c "docker logs api 2>&1 | grep -i 'warn\|fatal(' | tail -20"
        call: {kind: container, target: api, lines: 20, grep: '(?i)warn|fatal\('}
    noMatch:
      - {command: echo "docker logs api"}
      - {command: grep 'docker logs' notes}
      - {command: docker logs api | grep -c ERROR}
      - {command: docker logs api | grep -v INFO}
      - {command: docker logs api >api.log}
      - {command: 'n=$(docker logs api)'}
      - {command: docker logs "$name"}
      - {command: docker -H ssh://other logs api}
      - {command: DOCKER_HOST=ssh://other docker logs api}
      - {command: ssh other docker logs api}

  compose-logs:
    tool: logs
    why: logs merges a project's containers by time, filters on the host, and pages back or follows with a cursor
    when:
      entry: [docker compose logs, docker-compose logs]
      onlyOptions: [-n, --since, --until, --follow, -t, --no-color, --no-log-prefix]
      maxOperands: 1
      here: true
      output: [shown, filtered]
    call: {kind: compose, target: {operand: 0, optional: true}, lines: *lines, since: *since, until: *until, grep: *grep}
    carry: [sudo, cwd]
    ignore: [pty]
    judgedAs: [kind, target]
    standsFor: docker compose logs {target}
    match:
      - {command: cd /srv/app && docker compose logs -f --tail=50 web, call: {kind: compose, target: web, lines: 50, cwd: /srv/app}}
      - {command: bash -lc 'cd /srv && docker compose logs', call: {kind: compose, cwd: /srv}}
      - {command: docker-compose logs | grep -F a.b, cwd: /srv/app, call: {kind: compose, grep: 'a\.b', cwd: /srv/app}}
    noMatch:
      - {command: docker compose -f other.yaml logs web}
      - {command: docker compose logs web db}
      - {command: cd "$dir" && docker compose logs}
      - {command: echo docker compose logs}

  journal-of-a-unit:
    tool: logs
    why: &journal logs filters before it limits, and pages back or follows with a cursor
    when:
      entry: [journalctl]
      options: {-u: true}
      onlyOptions: &journal-options
        [-u, -n, -S, -U, -f, -e, -x, -l, -a, -q, -W, --no-pager, --utc, --system, -o=cat, -o=short, -o=short-iso, -o=short-precise]
      # journalctl also takes the count of -n as a word of its own.
      maxOperands: 1
      here: true
      output: [shown, filtered]
    call:
      kind: unit
      target: {option: -u, like: '^\w[\w.@:-]*$'}
      lines: &journal-lines
        firstOf: [{piped: lines, number: true}, {operand: 0, number: true}, {option: -n, number: true}]
        optional: true
      since: &journal-since {option: -S, like: *time, optional: true}
      until: &journal-until {option: -U, like: *time, optional: true}
      grep: *grep
    carry: [sudo]
    ignore: [cwd, pty]
    judgedAs: [kind, target]
    standsFor: journalctl -u {target}
    match:
      - {command: journalctl -u app -n 50 --no-pager -o cat, call: {kind: unit, target: app, lines: 50}}
      - {command: sudo journalctl -xeu nginx.service -n9, call: {kind: unit, target: nginx.service, lines: 9, sudo: true}}
      - command: journalctl --unit=app --since '1 hour ago' | grep -i error | tail -n 5
        call: {kind: unit, target: app, lines: 5, since: 1 hour ago, grep: '(?i)error'}
    noMatch:
      - {command: journalctl -u a -u b}
      - {command: journalctl -u 'app*'}
      - {command: journalctl -u app --since 'last boot'}
      - {command: journalctl -u app -p err}
      - {command: journalctl -u app -o json}
      - {command: journalctl -u app _PID=1}
      - {command: journalctl -u app _PID=1 | tail}
      - {command: journalctl --user -u app}
      - {command: man journalctl}

  journal:
    tool: logs
    why: *journal
    when:
      entry: [journalctl]
      options: {-u: false}
      onlyOptions: *journal-options
      maxOperands: 1
      here: true
      output: [shown, filtered]
    call: {kind: system, lines: *journal-lines, since: *journal-since, until: *journal-until, grep: *grep}
    carry: [sudo]
    ignore: [cwd, pty]
    judgedAs: [kind]
    standsFor: journalctl
    match:
      - {command: journalctl -xe, call: {kind: system}}
      - {command: journalctl --since today | grep sshd, call: {kind: system, since: today, grep: sshd}}
    noMatch:
      - {command: journalctl -u app}
      - {command: journalctl --disk-usage}
      - {command: journalctl --vacuum-size=1G}

  tail-of-a-log:
    tool: logs
    why: &file logs filters before it limits, and its cursors page back or follow across rotation
    when:
      program: [tail]
      operands: &log-files ["*.log", "*.log.*", "*_log", "*-log", "/var/log/*", "*/logs/*", "*/log/*", "log/*", "logs/*", "*.out", "*.err"]
      onlyOptions: [-n, -NUM, -f, -F, --follow]
      maxOperands: 1
      here: true
      output: [shown, filtered]
    call:
      kind: file
      target: {operand: 0}
      lines: {firstOf: [{piped: lines, number: true}, {option: -n, number: true}, {option: -NUM, number: true}], optional: true}
      grep: *grep
    carry: [sudo, cwd]
    ignore: [pty]
    judgedAs: [kind, target]
    standsFor: tail {target}
    priority: 5
    match:
      - {command: tail -n 200 /var/log/syslog, call: {kind: file, target: /var/log/syslog, lines: 200}}
      - {command: cd /srv && tail -50 app.log, call: {kind: file, target: app.log, lines: 50, cwd: /srv}}
      - command: sudo tail -F ~/app.log | grep --line-buffered -E '5[0-9]{2}'
        call: {kind: file, target: ~/app.log, grep: '5[0-9]{2}', sudo: true}
    noMatch:
      - {command: tail notes.txt}
      - {command: tail -n +5 app.log}
      - {command: tail -c 5 app.log}
      - {command: tail /var/log/*.log}
      - {command: docker exec api tail /var/log/app.log}
      - {command: sudo -u app tail app.log}
      - {command: echo tail -f app.log}

  filtered-log:
    tool: logs
    why: *file
    when: {program: [cat, zcat], operands: *log-files, maxOperands: 1, here: true, output: [filtered]}
    call: {kind: file, target: {operand: 0}, lines: {piped: lines, number: true, optional: true}, grep: *grep}
    carry: [sudo, cwd]
    judgedAs: [kind, target]
    standsFor: tail {target}
    priority: 5
    match:
      - {command: cat /var/log/app.log | grep -i error | tail -n 20, call: {kind: file, target: /var/log/app.log, lines: 20, grep: '(?i)error'}}
      - {command: zcat /var/log/syslog.2.gz | tail, call: {kind: file, target: /var/log/syslog.2.gz, lines: 10}}
    noMatch:
      - {command: cat /var/log/app.log | wc -l}
      - {command: cat notes | tail}
