hints:
  curl-of-a-health-endpoint:
    tool: health
    why: health gives a plain pass or fail, needs no curl, and with timeout waits until the endpoint is up
    when:
      program: [curl]
      here: true
      inLoop: false
      maxOperands: 1
      operands: ["*/{health,healthz,healthcheck,health-check,_health,ready,readyz,live,livez,ping,up}{,/*}"]
      onlyOptions: [-s, -S, -f, -i, -I, -v, -m, -w, -o, --connect-timeout, --retry, --retry-delay, --retry-connrefused]
      notOperands: ["*@*"]
    call: {check: http, target: {operand: 0}}
    ignore: [cwd, sudo]
    judgedAs: [check, target]
    standsFor: curl -g {target}
    match:
      - {command: "curl -fsS http://localhost:8080/health", call: {check: http, target: "http://localhost:8080/health"}}
      - command: "sudo curl -s -o /dev/null -w '%{http_code}' 127.0.0.1:3000/api/health/ready"
        call: {check: http, target: "127.0.0.1:3000/api/health/ready"}
    noMatch:
      - {command: "curl -X POST localhost/health"}
      - {command: "curl -H 'Host: shop' localhost/health"}
      - {command: "curl localhost/upload"}
      - {command: "docker exec api curl localhost/health"}
      - {command: 'echo "curl localhost/health"'}

  port-probe:
    tool: health
    why: health gives a plain pass or fail, needs no nc, and with timeout waits until the port is open
    when: {program: [nc, ncat, netcat], here: true, inLoop: false, options: {-z: true}, minOperands: 2, maxOperands: 2, notOperands: ["*[0-9]-[0-9]*", "*:*"]}
    call: {check: tcp, target: {join: [{operand: 0}, ":", {operand: 1}]}}
    ignore: [cwd, sudo]
    judgedAs: [check, target]
    match:
      - {command: nc -zv localhost 5432, call: {check: tcp, target: "localhost:5432"}}
    noMatch:
      - {command: nc localhost 6379}
      - {command: nc -z localhost 20-30}

  unit-is-active:
    tool: health
    why: health says why a unit is down, sees a crash loop, and with timeout waits until it is up
    when: {entry: [systemctl is-active], here: true, inLoop: false, output: [shown], minOperands: 1, maxOperands: 1, onlyOptions: [-q], notOperands: ['*[*?\[/]*']}
    call: {check: unit, target: {operand: 0}}
    ignore: [cwd, sudo]
    judgedAs: [check, target]
    standsFor: systemctl show {target}
    match:
      - {command: sudo systemctl is-active nginx, call: {check: unit, target: nginx}}
    noMatch:
      - {command: systemctl --user is-active app}
      - {command: systemctl is-active 'app@*'}

  systemctl-status:
    tool: health
    why: health gives a unit's state on one line, as a pass or fail
    priority: -1
    when:
      entry: [systemctl status]
      here: true
      inLoop: false
      output: [shown, filtered]
      minOperands: 1
      maxOperands: 1
      onlyOptions: [--no-pager, -l]
      notOperands: ['*[*?\[/]*', "[0-9]*"]
    call: {check: unit, target: {operand: 0}}
    ignore: [cwd, sudo]
    judgedAs: [check, target]
    standsFor: systemctl show {target}
    match:
      - {command: systemctl status nginx --no-pager, call: {check: unit, target: nginx}}
    noMatch:
      - {command: systemctl status}
      - {command: systemctl status 1234}

  failed-units:
    tool: health
    why: health fails if any unit has, and with no check sums up the whole host
    when: {entry: [systemctl, systemctl list-units], here: true, output: [shown], maxOperands: 0, options: {--failed: true}, onlyOptions: [--failed, --no-pager, --no-legend, --plain]}
    call: {check: failed}
    ignore: [cwd, sudo]
    judgedAs: [check]
    match:
      - {command: systemctl --failed --no-pager, call: {check: failed}}
    noMatch:
      - {command: systemctl list-units}
      - {command: systemctl --user --failed}

  docker-ps:
    tool: health
    why: health lists containers briefly, unhealthy ones first
    when: {entry: [docker ps], here: true, inLoop: false, output: [shown, filtered], onlyOptions: [--format, -a, --no-trunc]}
    call: {check: containers}
    carry: [sudo]
    ignore: [cwd]
    judgedAs: [check]
    standsFor: docker ps -a
    match:
      - {command: docker ps, call: {check: containers}}
      - {command: sudo docker container ls -a | grep api, call: {check: containers, sudo: true}}
    noMatch:
      - {command: docker ps -q}
      - {command: docker rm $(docker ps -aq)}
      - {command: docker -H ssh://other ps}
      - {command: 'echo "docker ps"'}

  docker-stats:
    tool: health
    why: health measures each container once, busiest first, where docker stats may never end
    when: {entry: [docker stats], here: true, output: [shown, filtered], options: {-H: false, -c: false}}
    call: {check: stats}
    carry: [sudo]
    ignore: [cwd]
    judgedAs: [check]
    standsFor: docker stats --no-stream
    match:
      - {command: docker stats, call: {check: stats}}
      - {command: timeout 5 docker stats --no-stream, call: {check: stats}}
    noMatch:
      - {command: docker stats --no-stream > stats.txt}
      - {command: grep 'docker stats' notes}

  triage-by-hand:
    tool: health
    why: health sums up load, memory, disks, failed units and containers in one call, and a dead mount does not hang it
    when: {program: [df], here: true, output: [shown], maxOperands: 0, beside: [free, uptime]}
    call: {}
    ignore: [cwd, sudo]
    standsFor: df
    match:
      - {command: uptime; free -m; df -h, call: {}}
    noMatch:
      - {command: df -h}
