hints:
  cat-of-a-file:
    tool: files
    why: files reads by line range, a page at a time, and recognises binary files
    when:
      program: [cat]
      effect: [read]
      here: true
      output: [shown]
      onlyOptions: []
      maxOperands: 1
      notOperands: ["-*", "*.log", "/var/log/*", "/dev/*", "/proc/*"]
    call: {action: read, path: {operand: 0}}
    carry: [sudo]
    path: path
    judgedAs: [action, path]
    standsFor: cat {path}
    priority: -10
    match:
      - {command: cat /etc/nginx/nginx.conf, call: {action: read, path: /etc/nginx/nginx.conf}}
      - {command: sudo cat ~/notes.txt, call: {action: read, path: ~/notes.txt, sudo: true}}
      - {command: cat a, cwd: /srv, call: {action: read, path: /srv/a}}
      - {command: cd app && cat a, cwd: /srv, call: {action: read, path: /srv/app/a}}
      - {command: cat /etc/hosts, cwd: /srv, call: {action: read, path: /etc/hosts}}
    noMatch:
      - {command: cat a b}
      - {command: cat -A a}
      - {command: cat a | wc -l}
      - {command: cat a > b}
      - {command: cat /var/log/syslog}
      - {command: cd "$APP" && cat a}
      - {command: docker exec app cat /etc/hosts}

  head-of-a-file:
    tool: files
    why: files reads any range of lines, and says where the next page starts
    when:
      program: [head]
      effect: [read]
      here: true
      output: [shown]
      onlyOptions: [-n, -NUM]
      maxOperands: 1
      notOperands: ["-*", "/dev/*", "/proc/*"]
    call:
      action: read
      path: {operand: 0}
      limit: {firstOf: [{option: -n, number: true}, {option: -NUM, number: true}, 10]}
    carry: [sudo]
    path: path
    judgedAs: [action, path]
    standsFor: cat {path}
    priority: -10
    match:
      - {command: head -n 40 /etc/hosts, call: {action: read, path: /etc/hosts, limit: 40}}
      - {command: head -5 /etc/hosts, call: {action: read, path: /etc/hosts, limit: 5}}
    noMatch:
      - {command: head -c 40 /etc/hosts}
      - {command: head -n -2 /etc/hosts}
      - {command: dmesg | head}

  ls-of-a-folder:
    tool: files
    why: files lists a folder with type, size, owner, mode and time, in pages, whatever the names are
    when: {program: [ls], effect: [read], here: true, output: [shown], onlyOptions: ["-1", -a, -A], maxOperands: 1}
    call: {action: list, path: {firstOf: [{operand: 0}, "."]}}
    carry: [sudo]
    path: path
    judgedAs: [action, path]
    standsFor: ls -lA {path}
    priority: -10
    match:
      - {command: ls -la /srv/app, call: {action: list, path: /srv/app}}
      - {command: ls, call: {action: list, path: .}}
      - {command: ls, cwd: /srv, call: {action: list, path: /srv}}
      - {command: ls, cwd: /, call: {action: list, path: /}}
    noMatch:
      - {command: ls -lt /srv/app}
      - {command: ls /srv/*.conf}
      - {command: ls /srv | wc -l}

  find-by-name:
    tool: files
    why: files finds by name, type and depth, sorted and in pages, with each entry's size, owner and time
    when:
      program: [find]
      effect: [read]
      here: true
      output: [shown]
      onlyOptions: [-name, -type, -maxdepth, -print]
      maxOperands: 1
    call:
      action: find
      path: {firstOf: [{operand: 0}, "."]}
      name: {option: -name, optional: true}
      type: {option: -type, optional: true}
      max_depth: {option: -maxdepth, number: true, optional: true}
    carry: [sudo]
    path: path
    judgedAs: [action, path]
    standsFor: find {path}
    priority: -10
    match:
      - command: find /etc -maxdepth 2 -type f -name '*.conf' 2>/dev/null
        call: {action: find, path: /etc, name: "*.conf", type: f, max_depth: 2}
      - {command: find, call: {action: find, path: .}}
    noMatch:
      - {command: find /tmp -name '*.tmp' -delete}
      - {command: find /srv -mtime -1}
      - {command: find /srv -name a -o -name b}
      - {command: find /a /b}

  stat-of-a-path:
    tool: files
    why: files describes a path, and a missing one is an answer rather than an error
    when: {program: [stat], effect: [read], here: true, output: [shown], onlyOptions: [], maxOperands: 1}
    call: {action: stat, path: {operand: 0}}
    carry: [sudo]
    path: path
    judgedAs: [action, path]
    standsFor: stat {path}
    priority: -10
    match:
      - {command: stat /etc/hosts, call: {action: stat, path: /etc/hosts}}
    noMatch:
      - {command: stat -f /}
