hints:
  sleep-for-a-job:
    tool: job
    why: job waits until the moment the job ends, and returns its output and exit status
    when: {program: [sleep], here: true, background: false}
    call: {action: wait, id: {recent: job}}
    ignore: &all [cwd, sudo, env, pty, fresh]
    judgedAs: [action, id]
    standsFor: "true"
    priority: -10
    fallback: true
    match:
      - {command: sleep 30; ls build, job: j4f7qzk2ma, call: {action: wait, id: j4f7qzk2ma}}
      - {command: 'while pgrep make; do sleep 5; done', job: j4f7qzk2ma, call: {action: wait, id: j4f7qzk2ma}}
    noMatch:
      - {command: sleep 30}
      - {command: echo sleep 30, job: j4f7qzk2ma}

  sleep-loop:
    tool: job
    why: rather than sleep and poll, start long work with exec's detach and wait for it with job; this lists the jobs
    when: {program: [sleep], inLoop: true, here: true, background: false}
    call: {action: list}
    ignore: *all
    judgedAs: [action]
    standsFor: "true"
    priority: -11
    fallback: true
    match:
      - {command: 'until test -e done; do sleep 1; done', call: {action: list}}
      - {command: "timeout 60 bash -c 'while kill -0 42; do sleep 1; done'", call: {action: list}}
    noMatch:
      - {command: sleep 1}
      - {command: 'echo "while true; do sleep 1; done"'}
