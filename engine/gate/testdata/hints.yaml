# Between them, these use every condition and every source of a value.
hints:
  systemctl-change: # in place of the built-in one
    tool: service
    why: service reports the state afterwards
    when: {entry: [systemctl restart, systemctl stop], onlyOptions: [], maxOperands: 1, onlyVia: [sudo, timeout]}
    call: {action: {word: 1}, target: {operand: 0}}
    carry: [sudo]
    judgedAs: [action, target]
    match:
      - {command: systemctl stop app, call: {action: stop, target: app}}
      - {command: timeout 9 sudo systemctl restart app, call: {action: restart, target: app, sudo: true}}
    noMatch:
      - {command: echo "systemctl stop app"}
      - {command: systemctl stop a b}
      - {command: systemctl stop "$unit"}
      - {command: systemctl stop --user app}
      - {command: ssh other systemctl stop app}
      - {command: systemctl stop app, container: db}

  tail-of-a-log:
    tool: logs
    why: logs pages and filters
    when: {program: [tail], options: {-c: false}, operands: ["*.log", "/var/log/*"], minOperands: 1}
    call: {kind: file, target: {operand: -1}, lines: {option: -n, number: true, optional: true}}
    match:
      - {command: tail --lines=80 app.log, call: {kind: file, target: app.log, lines: 80}}
      - {command: tail /var/log/nginx/error, call: {kind: file, target: /var/log/nginx/error}}
    noMatch:
      - {command: tail -c 5 app.log}
      - {command: tail -n +5 app.log}
      - {command: tail notes.txt}

  find-files:
    tool: files
    why: files lists sizes and owners
    when: {program: [ls], options: {-R: true, --sort: [size, "time*"]}, alone: true}
    call: {action: list, path: {operand: 0}}
    match:
      - {command: ls -R --sort=size /srv, call: {action: list, path: /srv}}
    noMatch:
      - {command: ls -R --sort=none /srv}
      - {command: ls --sort=size /srv}
      - {command: ls -R --sort=size /srv | wc -l}

  background:
    tool: exec
    why: a job outlives the call
    when: {background: true, via: [nohup]}
    call: {command: {text: command}, detach: true}
    match:
      - {command: nohup ./build.sh 'a b' &, call: {command: ./build.sh 'a b', detach: true}}
    noMatch:
      - {command: timeout 9 ./build.sh}
      - {command: ./build.sh &}

  sleep-loop:
    tool: job
    why: job waits without polling
    when: {program: [sleep], inLoop: true}
    call: {action: wait}
    match:
      - {command: "until test -e done; do sleep 1; done", call: {action: wait}}
    noMatch:
      - {command: sleep 1}

  here-document:
    tool: write
    why: write is atomic
    when: {redirect: ["<<"], program: [cat]}
    call: {path: {redirect: [">"]}, content: {redirect: ["<<"]}}
    match:
      - {command: "cat > a.conf <<'E'\nport $1\nE", call: {path: a.conf, content: "port $1\n"}}
    noMatch:
      - {command: "cat <<E\nx\nE"}
      - {command: "cat > a.conf <<E\n$x\nE"}

  appending:
    tool: write
    why: write shows a diff
    when: {redirect: [">>"]}
    call: {path: {redirect: [">>"]}}
    match:
      - {command: date >> notes, call: {path: notes}}
    noMatch:
      - {command: date > notes}

  leading-cd:
    tool: exec
    why: with cwd nothing runs if the directory is missing
    when: {program: [cd], first: true}
    call: {cwd: {operand: 0}, command: {text: rest}}
    match:
      - {command: cd /srv && (make; make test), call: {cwd: /srv, command: (make; make test)}}
    noMatch:
      - {command: make; cd /srv; make}
      - {command: cd /srv || exit}
      - {command: (cd /srv; make)}

  leading-sudo:
    tool: exec
    why: the sudo argument supplies the password
    when: {program: [sudo], alone: true, onlyOptions: []}
    call: {command: {text: rest}, sudo: true}
    match:
      - {command: sudo make 'a b', call: {command: make 'a b', sudo: true}}
    noMatch:
      - {command: sudo -u app make}

  in-a-container:
    tool: exec
    why: the container argument can stop the command
    when: {program: [id], via: [docker exec]}
    call: {container: {wrapperOperand: 0}, command: {text: command}}
    match:
      - {command: docker exec -i db id -u, call: {container: db, command: id -u}}
    noMatch:
      - {command: id -u}
