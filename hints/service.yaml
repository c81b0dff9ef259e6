hints:
  systemctl-change:
    tool: service
    why: service waits until the unit is healthy, and shows its last log lines if it is not
    when:
      entry: [systemctl start, systemctl stop, systemctl restart, systemctl reload, systemctl enable, systemctl disable]
      here: true
      minOperands: 1
      maxOperands: 1
      onlyOptions: [-q, --no-pager]
      notOperands:
        - '*[*?\[/]*'
        - "*.{target,mount,automount,swap,slice,scope,device}"
        - "{rescue,emergency,systemd-{reboot,soft-reboot,poweroff,halt,kexec,exit,suspend,hibernate,hybrid-sleep}}*"
    call: {action: {text: subcommand}, target: {operand: 0}, kind: unit}
    carry: [sudo]
    ignore: [cwd]
    judgedAs: [action, target]
    standsFor: systemctl {action} {target}
    match:
      - {command: sudo systemctl restart nginx, call: {action: restart, target: nginx, kind: unit, sudo: true}}
      - {command: systemctl -q enable app.timer, call: {action: enable, target: app.timer, kind: unit}}
      - {command: systemctl reload app && sleep 5 && systemctl status app, call: {action: reload, target: app, kind: unit}}
    noMatch:
      - {command: systemctl --user restart app}
      - {command: systemctl enable --now app}
      - {command: systemctl start reboot.target}
      - {command: systemctl start systemd-poweroff}
      - {command: systemctl restart 'app@*'}
      - {command: docker exec box systemctl restart app}
      - {command: 'echo "systemctl restart nginx"'}

  docker-change:
    tool: service
    why: service waits until the container is healthy, and shows its last log lines if it is not
    when:
      entry: [docker start, docker stop, docker restart]
      here: true
      minOperands: 1
      maxOperands: 1
      onlyOptions: []
    call: {action: {text: subcommand}, target: {operand: 0}, kind: container}
    carry: [sudo]
    ignore: [cwd]
    judgedAs: [action, target]
    standsFor: docker {action} {target}
    match:
      - {command: docker restart api, call: {action: restart, target: api, kind: container}}
      - {command: sudo docker container stop api, call: {action: stop, target: api, kind: container, sudo: true}}
    noMatch:
      - {command: docker stop -t 60 api}
      - {command: docker stop --time=60 api}
      - {command: docker start -a api}
      - {command: docker restart $(docker ps -q)}
      - {command: 'echo "docker restart api"'}

  compose-change:
    tool: service
    why: service waits until the project's containers are healthy, and shows the log of any that is not
    when:
      entry: [docker compose up, docker compose down, docker compose restart, docker compose pull]
      here: true
      maxOperands: 1
      onlyOptions: [-d, --wait]
    call: {action: {text: subcommand}, target: {operand: 0, optional: true}, kind: compose}
    carry: [cwd, sudo]
    judgedAs: [action, target]
    standsFor: docker compose {action}
    match:
      - {command: cd /srv/app && docker compose up -d, call: {action: up, kind: compose, cwd: /srv/app}}
      - {command: docker compose restart web, cwd: /srv/app, call: {action: restart, target: web, kind: compose, cwd: /srv/app}}
      - {command: sudo docker compose down, call: {action: down, kind: compose, sudo: true}}
    noMatch:
      - {command: docker compose down -v}
      - {command: docker compose up -d --build}
      - {command: docker compose up -d --no-recreate}
      - {command: docker compose -f prod.yml up -d}
      - {command: COMPOSE_FILE=prod.yml docker compose up -d}

  reboot:
    tool: service
    why: service waits for the host to come back, and proves the reboot by its boot id
    when: {program: [reboot], here: true, maxOperands: 0, onlyOptions: []}
    call: &reboot {action: reboot, kind: host, confirm: true}
    carry: [sudo]
    ignore: [cwd, detach]
    judgedAs: [action]
    standsFor: reboot
    match:
      - {command: sudo reboot, call: {action: reboot, kind: host, confirm: true, sudo: true}}
    noMatch:
      - {command: poweroff}
      - {command: reboot --help}
      - {command: last reboot}
      - {command: docker exec box reboot}

  systemctl-reboot:
    tool: service
    why: service waits for the host to come back, and proves the reboot by its boot id
    when: {entry: [systemctl reboot], here: true, maxOperands: 0, onlyOptions: []}
    call: *reboot
    carry: [sudo]
    ignore: [cwd, detach]
    judgedAs: [action]
    standsFor: reboot
    match:
      - {command: systemctl reboot, call: *reboot}
    noMatch:
      - {command: systemctl reboot --when=03:00}

  shutdown-to-reboot:
    tool: service
    why: service waits for the host to come back, and proves the reboot by its boot id
    when: {program: [shutdown], here: true, options: {-r: true}, onlyOptions: [-r], operands: [now, "+0"]}
    call: *reboot
    carry: [sudo]
    ignore: [cwd, detach]
    judgedAs: [action]
    standsFor: reboot
    match:
      - {command: shutdown -r now, call: *reboot}
    noMatch:
      - {command: shutdown -h now}
      - {command: shutdown -r +30}
