# Sleep loops that wait for something that health can check.
hints:
  wait-for-http:
    tool: health
    why: &why with timeout, health waits and returns the moment the check passes, or says why it never did
    when:
      program: [curl]
      inLoop: true
      beside: [sleep]
      prolongsLoop: false
      here: true
      maxOperands: 1
      onlyOptions: [-s, -S, -f, -i, -I, -m, -w, -o=/dev/null, --connect-timeout]
      notOperands: ["*@*"]
    call: {check: http, target: {operand: 0}, timeout: 40}
    ignore: [cwd, sudo]
    judgedAs: [check, target]
    standsFor: curl -g {target}
    priority: 10
    match:
      - command: until curl -fsS localhost:8080/health; do sleep 1; done
        call: {check: http, target: "localhost:8080/health", timeout: 40}
      - command: timeout 60 sh -c 'while ! curl -sf http://localhost/ >/dev/null; do sleep 2; done'
        call: {check: http, target: "http://localhost/", timeout: 40}
      - command: for i in $(seq 30); do curl -sf localhost/up && break; sleep 1; done
        call: {check: http, target: localhost/up, timeout: 40}
    noMatch:
      - command: while curl -sf localhost/up; do sleep 1; done
      - command: until curl -X POST localhost/retry; do sleep 1; done
      - command: until curl -f -o app.tar localhost/app.tar; do sleep 1; done
      - command: for p in a b; do curl localhost/$p; done
      - command: echo 'until curl localhost/up; do sleep 1; done'

  wait-for-a-port:
    tool: health
    why: *why
    when:
      program: [nc, ncat, netcat]
      options: {-z: true}
      inLoop: true
      beside: [sleep]
      prolongsLoop: false
      here: true
      maxOperands: 2
    call: {check: tcp, target: {join: [{operand: 0, like: '^[^:]+$'}, ":", {operand: 1, like: '^\d+$'}]}, timeout: 40}
    ignore: [cwd, sudo]
    judgedAs: [check, target]
    priority: 10
    match:
      - command: while ! nc -z localhost 5432; do sleep 0.5; done
        call: {check: tcp, target: "localhost:5432", timeout: 40}
    noMatch:
      - command: while nc -z localhost 5432; do sleep 1; done
      - command: until nc -z localhost 20-30; do sleep 1; done

  wait-for-a-unit:
    tool: health
    why: *why
    when: {entry: [systemctl is-active], onlyOptions: [-q], inLoop: true, beside: [sleep], prolongsLoop: false, here: true, maxOperands: 1}
    call: {check: unit, target: {operand: 0, like: &name '^\w[\w.@:-]*$'}, timeout: 40}
    ignore: [cwd, sudo]
    judgedAs: [check, target]
    standsFor: systemctl show {target}
    priority: 10
    match:
      - command: until sudo systemctl is-active --quiet app; do sleep 1; done
        call: {check: unit, target: app, timeout: 40}
    noMatch:
      - command: while systemctl is-active --quiet backup; do sleep 1; done

  wait-for-a-container:
    tool: health
    why: *why
    when:
      entry: [docker inspect]
      options: {-f: ["*.State.Health.Status*"]}
      onlyOptions: [-f]
      inLoop: true
      beside: [sleep]
      here: true
      maxOperands: 1
    call: {check: container, target: {operand: 0, like: *name}, timeout: 40}
    carry: [sudo]
    ignore: [cwd]
    judgedAs: [check, target]
    standsFor: docker inspect {target}
    priority: 10
    match:
      - command: until [ "$(docker inspect -f '{{.State.Health.Status}}' api)" = healthy ]; do sleep 1; done
        call: {check: container, target: api, timeout: 40}
    noMatch:
      - command: while [ "$(docker inspect -f '{{.State.Running}}' api)" = true ]; do sleep 1; done
