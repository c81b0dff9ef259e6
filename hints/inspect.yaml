hints:
  exec-of-a-read:
    tool: inspect
    why: this only reads, and inspect runs reads without a permission prompt
    when: {tool: [exec], effect: [read]}
    call: {command: {text: script}}
    carry: [cwd, sudo, container]
    priority: -30
    match:
      - {command: uname -r, call: {command: uname -r}}
      - {command: 'id -u | grep -c "0"', cwd: /srv, sudo: true, call: {command: 'id -u | grep -c "0"', cwd: /srv, sudo: true}}
    noMatch:
      - {command: touch /tmp/x}
      - {command: uname -r, tool: inspect}
      - {command: wc -l, stdin: text}
      - {command: uname -r, env: [TZ=UTC]}
