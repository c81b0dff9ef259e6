# What exec and inspect do with an argument, and agents do by hand.
hints:
  background:
    tool: exec
    why: with detach it runs as a job, whose exit status and output the job tool waits for
    when:
      background: true
      inLoop: false
      onlyVia: [bash, env, ionice, nice, nohup, setsid, sh, stdbuf, sudo, time, timeout]
      notBeside: [wait, kill, screen, tmux]
    call: {command: {text: foreground}, detach: true}
    carry: [cwd, sudo, container, env, stdin, fresh]
    ignore: [detach]
    priority: 20
    match:
      - {command: nohup ./build.sh 'a b' >build.log 2>&1 &, call: {command: ./build.sh 'a b' >build.log 2>&1, detach: true}}
      - {command: 'cd /srv && A=1 setsid nohup make & echo $!', call: {command: cd /srv && A=1 make, detach: true}}
      - {command: make | tee log & disown, cwd: /srv, call: {command: make | tee log, cwd: /srv, detach: true}}
      - {command: sudo setsid -f ./server, call: {command: sudo ./server, detach: true}}
      - {command: nohup sh -c 'make; make test' &, call: {command: sh -c 'make; make test', detach: true}}
      - {command: A=1 nohup make &, call: {command: A=1 make, detach: true}}
      - {command: (nohup make &), call: {command: (make), detach: true}}
      - {command: bash -c 'make &', call: {command: make, detach: true}}
    noMatch:
      - {command: echo "nohup make &"}
      - {command: make && make test 2>&1}
      - {command: make a & make b &}
      - {command: make a & wait}
      - {command: 'for i in a b; do make $i & done'}
      - {command: sudo -u app sh -c 'make &'}
      - {command: A=1 sh -c 'make &'}
      - {command: ssh other 'nohup make &'}
      - {command: "cat <<E &\ntext\nE"}

  terminal-session:
    tool: exec
    why: with detach it runs as a job, with no terminal session to attach to or clean up
    when:
      entry: [screen, tmux new-session, tmux new-window]
      onlyOptions: [-d, -m, -s, -n, -S, -dm, -dmS]
      here: true
    call: {command: {text: rest}, detach: true}
    carry: [cwd, sudo, container, env]
    ignore: [detach, pty]
    priority: 20
    match:
      - {command: tmux new -d -s build 'make; make test', call: {command: make; make test, detach: true}}
      - {command: tmux new -d ./build.sh all, call: {command: ./build.sh all, detach: true}}
      - {command: cd /srv && screen -dmS build ./build.sh all, call: {command: ./build.sh all, cwd: /srv, detach: true}}
    noMatch:
      - {command: tmux ls}
      - {command: tmux new -d -s build; ls}
      - {command: screen -ls}
      - {command: echo tmux new -d make}

  docker-exec:
    tool: same
    why: with the container argument the command needs no second layer of quotes, and a timeout stops it in the container
    when: {entry: [docker exec], onlyOptions: [-i, -t, -w], alone: true, here: true, output: [shown]}
    call: {container: {operand: 0}, command: {text: rest}, cwd: {option: -w, optional: true}}
    carry: [sudo]
    ignore: [cwd]
    priority: -20
    match:
      - {command: docker exec -it db psql -c 'select 1', call: {container: db, command: psql -c 'select 1'}}
      - {command: sudo docker exec -w /app api ls 2>&1, call: {container: api, command: ls, cwd: /app, sudo: true}}
      - {command: docker container exec api sh -c 'ls | wc', call: {container: api, command: sh -c 'ls | wc'}}
    noMatch:
      - {command: docker exec -u postgres db id}
      - {command: docker exec db pg_dump app >app.sql}
      - {command: docker exec -i db psql <app.sql}
      - {command: docker exec db echo $HOME}
      - {command: docker -H ssh://other exec db id}
      - {command: echo docker exec db id}

  leading-cd:
    tool: same
    why: with the cwd argument, nothing runs if the directory is missing
    when: {program: [cd], first: true, minOperands: 1, maxOperands: 1, notOperands: ["-"], background: false, output: [shown]}
    call: {cwd: {operand: 0}, command: {text: rest}}
    carry: [sudo, container, stdin, env, pty, fresh, detach]
    priority: -20
    match:
      - {command: cd /srv/app && make | tail, call: {cwd: /srv/app, command: make | tail}}
      - {command: cd ~/app; ls, tool: inspect, sudo: true, call: {cwd: ~/app, command: ls, sudo: true}}
    noMatch:
      - {command: make; cd /srv; make}
      - {command: cd "$dir" && make}
      - {command: cd - && make}
      - {command: cd app && make, cwd: /srv}
      - {command: echo cd /srv; make}

  leading-sudo:
    tool: same
    why: the sudo argument supplies the password, and a timeout then stops root's processes too
    when: {program: [sudo], alone: true, here: true, onlyOptions: [-n, -H], output: [shown]}
    call: {command: {text: rest}, sudo: true}
    carry: [cwd, sudo, stdin, pty, fresh, detach]
    priority: -20
    match:
      - {command: sudo -n apt-get install -y 'a b', call: {command: apt-get install -y 'a b', sudo: true}}
    noMatch:
      - {command: sudo -u app make}
      - {command: sudo make >log}
      - {command: sudo cat x | ./report}
      - {command: sudo ls ~}
      - {command: sudo A=1 make}
      - {command: echo sudo make}

  host-after-host:
    tool: inspect
    why: one call can ask many servers at once, and shows equal answers once
    when: {effect: [read], minEarlierServers: 2}
    call: {server: {recent: servers}, command: {text: script}}
    carry: [cwd, sudo, container]
    priority: 30
    match:
      - {command: uname -r, earlier: [web-1, web-2], call: {server: "web-1,web-2", command: uname -r}}
    noMatch:
      - {command: uname -r, earlier: [web-1]}
      - {command: touch x, earlier: [web-1, web-2]}

  # A dry run, because these servers have had the change already.
  change-host-after-host:
    tool: exec
    why: one call can change many servers in turn, and stops at the first failure; name those still to do, and drop dry_run
    when: {effect: [change, destructive], minEarlierServers: 2}
    call: {server: {recent: servers}, command: {text: script}, batch: 1, dry_run: true}
    carry: [cwd, sudo, container, stdin, env, pty, fresh]
    priority: 30
    match:
      - {command: touch x, earlier: [web-1, web-2], call: {server: "web-1,web-2", command: touch x, batch: 1, dry_run: true}}
    noMatch:
      - {command: touch x}
      - {command: uname -r, earlier: [web-1, web-2]}

  new-group:
    tool: exec
    why: group membership is set at login, and fresh logs in anew for this and later calls
    when: {program: [usermod, gpasswd, adduser, addgroup], minOperands: 2}
    call: {command: id, fresh: true}
    standsFor: id
    ignore: [cwd, sudo, env, stdin, pty]
    match:
      - {command: sudo usermod -aG docker app, call: {command: id, fresh: true}}
      - {command: adduser app docker, sudo: true, call: {command: id, fresh: true}}
    noMatch:
      - {command: echo usermod -aG docker app}
      - {command: adduser app}
