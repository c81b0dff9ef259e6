# Container engines and virtual machines. Removing a container or an image is a change; removing a volume, a
# service or a machine is destructive.

_containers-any: &any {does: read, anyArgs: true}
_containers-change: &change {does: change, operands: text...}
_containers-volumes: &volumes {does: destroy, why: deletes volumes and their data, operands: text...}
_containers-workload: &workload {does: destroy, why: deletes a workload or a node, operands: text...}
_containers-machine: &machine {does: destroy, why: deletes a machine or its data, operands: text...}

_containers-run: &run
  does: change
  why: creates a container
  runs: elsewhere
  options: >-
    -d --detach=? -i --interactive=? -t --tty=? -P|--publish-all -q|--quiet --rm=? --init=? --privileged=? --read-only=?
    --no-healthcheck --oom-kill-disable=? --sig-proxy=? --use-api-socket --disable-content-trust=? --replace --rmi
    --no-hosts --tls-verify=? --env-host --add-host= --annotation= -a|--attach= --blkio-weight= --blkio-weight-device=
    --cap-add= --cap-drop= --cgroup-parent= --cgroupns= --cgroups= --cidfile=write --cpu-period= --cpu-quota=
    --cpu-rt-period= --cpu-rt-runtime= -c|--cpu-shares= --cpus= --cpuset-cpus= --cpuset-mems= --detach-keys= --device=
    --device-cgroup-rule= --device-read-bps= --device-read-iops= --device-write-bps= --device-write-iops= --dns=
    --dns-option= --dns-search= --domainname= --entrypoint= -e|--env= --env-file= --expose= --gpus= --group-add=
    --health-cmd= --health-interval= --health-retries= --health-start-interval= --health-start-period= --health-timeout=
    -h|--hostname= --ip= --ip6= --ipc= --isolation= --kernel-memory= -l|--label= --label-file= --link= --link-local-ip=
    --log-driver= --log-opt= --mac-address= -m|--memory= --memory-reservation= --memory-swap= --memory-swappiness=
    --mount= --name= --network|--net= --network-alias|--net-alias= --oom-score-adj= --pid= --pids-limit= --platform=
    -p|--publish= --pull= --restart= --runtime= --security-opt= --shm-size= --stop-signal= --stop-timeout=
    --storage-opt= --sysctl= --tmpfs= --ulimit= -u|--user= --userns= --uts= -v|--volume= --volume-driver=
    --volumes-from= -w|--workdir=dir --pod= --secret= --uidmap= --gidmap= --systemd= --sdnotify= --tz= --arch= --authfile=
  operands: text command
  when:
    # Long options after the image are for its entry point, and name no command.
    - {match: "* --* ...", operands: text...}
    - &entrypoint
      option: --entrypoint=sh|bash|ash|dash|*/sh|*/bash|*/ash|*/dash|rm|*/rm
      count: 2+
      does: hidden
      why: passes its words to another entry point

_containers-rm: &rm
  does: change
  why: removes containers
  options: -f|--force -l|--link -v|--volumes!destroy
  operands: text...
  when: [{option: -v, does: destroy, why: deletes the containers' volumes}]

_containers-prune: &prune
  does: destroy
  why: deletes every unused container, network and image
  options: -a|--all -f|--force --volumes --filter=

# A Compose file that is fetched or piped in can include others from anywhere.
_containers-compose: &compose
  does: read
  help: --help
  options: >-
    -f|--file=read -p|--project-name= --profile= --env-file=read --project-directory=list --ansi= --no-ansi --progress=
    --parallel= --compatibility --all-resources --verbose -v|--version
  globals: --dry-run
  when:
    - {option: "-f=*:*|github.com/*|-|=-|=github.com/*|*/dev/*|*/proc/*|dev/*|proc/*", does: send, why: may fetch a Compose file}
  commands:
    ps: *any
    logs:
      does: read
      anyArgs: true
      options: -n|--tail= --since= --until= --index= --follow|-f -t|--timestamps --no-color --no-log-prefix
      operands: text...
    ls: *any
    top, images, port, events, stats, version, volumes: *any
    config convert:
      does: read
      options: >-
        --environment --format= --hash= --images --models --networks --no-consistency --no-env-resolution
        --no-interpolate --no-normalize --no-path-resolution --profiles -q|--quiet --services --variables --volumes
        -o|--output=output
      operands: text...
    exec:
      does: read
      runs: elsewhere
      options: >-
        -T|--no-tty|--no-TTY -i|--interactive -t|--tty --privileged --index= -u|--user= -w|--workdir=dir -e|--env=assign
        -d|--detach!change
      operands: text command
    run:
      does: change
      why: creates a container
      runs: elsewhere
      options: >-
        --build --cap-add= --cap-drop= -d|--detach --entrypoint= -e|--env= --env-from-file= -i|--interactive -t|--tty
        -l|--label= --name= --no-deps -T|--no-tty|--no-TTY -p|--publish= --pull= -q|--quiet --quiet-build --quiet-pull
        --remove-orphans --rm -P|--service-ports --use-aliases -u|--user= -v|--volume= -w|--workdir=dir
      operands: text command
      when: [*entrypoint]
    up:
      does: change
      why: creates and starts containers
      options: -d|--detach --build --force-recreate --no-deps --remove-orphans --wait --pull= --scale= -V|--renew-anon-volumes
      operands: text...
    down:
      does: change
      why: stops and removes containers
      options: --remove-orphans --rmi= -t|--timeout= -v|--volumes!destroy
      operands: text...
      when: [{option: -v, does: destroy, why: deletes the project's volumes}]
    rm: *rm
    start: *change
    stop: *change
    restart: *change
    pull: *change
    build, create, kill, pause, unpause, push, scale, cp, attach, watch, wait, commit, export, publish: *change

# Where docker is Podman's shim, options that write a profile or name a runtime may follow the subcommand. So the
# reads that Podman has too list every option.
_containers-report: &report
  does: read
  options: >-
    -a --all=? -q --quiet=? -f|--filter= --format= --no-trunc=? --digests --tree -H --human=? -v|--verbose -s|--size
    --type= --platform= --no-stream=? --since= --until= --cluster
  operands: text...
docker:
  does: read
  help: --help
  plainVariables: true
  options: >-
    -v|--version -D|--debug -l|--log-level= --tls --tlsverify --tlscacert= --tlscert= --tlskey= -H|--host=
    -c|--context= --config=!change
  when:
    - {option: -H, unless: "-H=unix:///run/docker.sock|unix:///var/run/docker.sock", does: send, why: talks to another daemon}
    - {option: -c, unless: -c=default|rootless, does: send, why: talks to another daemon}
  commands:
    ps:
      does: read
      options: -a|--all -q|--quiet -f|--filter= --format= -l|--latest -n|--last= --no-trunc -s|--size
      when: &ids
        - {option: -q, unless: --format, prints: names}
        - {option: "--format={{.Names}}|{{.ID}}", prints: names}
    logs: {does: read, options: -n|--tail= --since= --until= -f|--follow -t|--timestamps --details, operands: text...}
    inspect: {does: read, options: -f|--format= --type= -s|--size, operands: text...}
    images:
      does: read
      options: -a|--all -q|--quiet -f|--filter= --format= --no-trunc --digests --tree
      operands: text
      when: [{option: -q, unless: --format --tree, prints: names}]
    stats, info, version, history, port, diff, events: *report
    # The daemon passes the words after the container to the host's ps, which only prints.
    top: {does: read, syntax: ordered, operands: text...}
    exec:
      does: read
      runs: elsewhere
      options: >-
        -i|--interactive -t|--tty --privileged --detach-keys= -u|--user= -w|--workdir=dir -e|--env=assign
        --env-file=!change -d|--detach!change
      operands: text command
    run, create: *run
    rm: *rm
    start: *change
    stop: *change
    restart: *change
    cp: {does: change, why: copies files to or from a container, options: -a|--archive -L|--follow-link -q|--quiet, operands: read write}
    save, export: &save {does: change, why: copies out a file system, options: -o|--output=output, operands: text...}
    kill, pause, unpause, rename, update, wait, attach, commit, build, bake, pull, push, tag, rmi, load, import, login, logout: *change
    search: {does: send, operands: text}
    help: &help {does: read, operands: text...}
    compose: *compose
    container:
      does: read
      commands:
        ls list ps: {like: docker ps}
        logs: {like: docker logs}
        exec: {like: docker exec}
        run: {like: docker run}
        create: {like: docker create}
        rm remove: {like: docker rm}
        cp: {like: docker cp}
        export: {like: docker export}
        stats: {like: docker stats}
        top: {like: docker top}
        port: {like: docker port}
        diff: {like: docker diff}
        start: {like: docker start}
        stop: {like: docker stop}
        restart: {like: docker restart}
        kill: {like: docker kill}
        pause: {like: docker pause}
        unpause: {like: docker unpause}
        rename: {like: docker rename}
        update: {like: docker update}
        wait: {like: docker wait}
        attach: {like: docker attach}
        commit: {like: docker commit}
        inspect: *report
        prune: *change
    image:
      does: read
      commands:
        ls list: {like: docker images}
        inspect: *report
        rm remove rmi: {like: docker rmi}
        history: {like: docker history}
        save: {like: docker save}
        build: {like: docker build}
        pull: {like: docker pull}
        push: {like: docker push}
        tag: {like: docker tag}
        load: {like: docker load}
        import: {like: docker import}
        prune: *change
    volume:
      does: read
      commands:
        ls list, inspect: *report
        create, update: *change
        rm remove, prune: *volumes
    network:
      does: read
      commands:
        ls list, inspect: *report
        create, connect, disconnect, rm remove, prune: *change
    system:
      does: read
      commands:
        df, info, events: *report
        prune: *prune
        dial-stdio: {does: hidden, why: passes raw requests to the daemon}
    context:
      does: read
      commands:
        ls list, inspect, show: *report
        create, use, update, rm remove, import, export: *change
    plugin:
      does: read
      commands:
        ls list, inspect: *any
        create, install, enable, disable, set, upgrade, push, rm remove: *change
    buildx builder:
      does: read
      commands:
        ls: {does: read, options: --format= --no-trunc}
        du: {does: read, options: --verbose --filter= --format=}
        inspect: {does: read, options: --bootstrap!change, operands: text}
        version: read
        build b, bake, create, use, rm, stop, prune, imagetools: *change
    manifest, trust: *change
    checkpoint:
      does: read
      commands:
        ls list: {does: read, operands: text}
        create, rm remove: *change
    swarm:
      does: read
      commands:
        init, join, update, ca, unlock: *change
        join-token, unlock-key: {does: secret, why: prints a key to the swarm, options: -q|--quiet --rotate, operands: text}
        leave: *workload
    node:
      does: read
      commands:
        ls list, inspect, ps: *any
        promote, demote, update: *change
        rm remove: *workload
    service:
      does: read
      commands:
        ls list, inspect, ps, logs: *any
        create, update, scale, rollback: *change
        rm remove: *workload
    stack:
      does: read
      commands:
        # Before Docker 23 these also took a kubeconfig.
        ls list, ps, services: {does: read, options: -f|--filter= --format= --no-resolve --no-trunc -q|--quiet, operands: text}
        config: {does: read, options: -c|--compose-file=read --skip-interpolation}
        deploy up: *change
        rm remove down: *workload
    secret, config:
      does: read
      commands:
        ls list, inspect: {does: read, options: -q|--quiet -f|--filter= --format= --pretty, operands: text...}
        create: *change
        rm remove: {does: destroy, why: deletes stored data, operands: text...}
  examples:
    read:
      - "docker inspect $(sudo docker ps -aq)"
      - docker ps -a --format '{{.Names}}'
      - docker logs --tail 100 "$name"
      - docker inspect $(docker ps -q)
      - docker container ls
      - docker system df -v
      - docker -H unix:///var/run/docker.sock info
      - docker exec -u app api cat /etc/hosts
      - docker compose -f prod.yml logs --tail=50 api
      - docker compose exec -T db ls /var/lib
      - docker compose config --services
      - docker service ps web
    change:
      - docker ps --cpu-profile=/etc/motd
      - 'docker logs "$(cat name)"'
      - docker restart api
      - docker rm -f api
      - docker run -d --name web -p 80:80 nginx
      - docker run -d prometheus --web.enable-lifecycle
      - docker exec api touch /tmp/x
      - docker exec -d api ls
      - docker exec -e LD_PRELOAD=/tmp/x.so api ls
      - docker -H ssh://db-1 ps
      - docker -H ssh://db-1 container ls
      - docker -H "$(cat daemon)" ps
      - docker compose -f "$(cat name)" ps
      - docker --config /tmp/c compose ps
      - docker compose up -d
      - docker compose down
      - docker compose -f oci://example.com/app ps
      - docker compose config -o all.yml
      - docker buildx inspect --bootstrap
    destructive:
      - docker volume rm data
      - docker system prune -af --volumes
      - docker compose down -v
      - docker rm -fv db
      - docker exec db rm -rf /var/lib/app/data
      - docker run --rm -v data:/data alpine rm -rf /data/db
      - docker run --entrypoint sh alpine -c 'rm -r /data'
      - docker stack rm app

docker-compose:
  like: docker compose
  examples:
    read: [docker-compose ps, docker-compose -f a.yml logs web, docker-compose --version]
    change: [docker-compose up -d, docker-compose -H ssh://db-1 ps]
    destructive: [docker-compose down --volumes]

# Podman and nerdctl take options that name a runtime, a store or a server after the subcommand too, so their
# reads list every option.
_containers-listing: &listing
  does: read
  options: -a|--all -q|--quiet -f|--filter= --format= --no-trunc --noheading --digests --sort= -H|--human -v|--verbose
  operands: text...
_containers-inspect: &inspect
  does: read
  options: -f|--format= -s|--size -t|--type= -l|--latest --mode=
  operands: text...
_containers-ps: &ps
  does: read
  options: >-
    -a|--all -q|--quiet -f|--filter= --format= --no-trunc --noheading -n|--last= -l|--latest -s|--size -p|--pod --ns
    --external --sort= --ctr-names --ctr-ids --ctr-status
  when: *ids
_containers-logs: &logs
  does: read
  options: -f|--follow --since= --until= --tail= -t|--timestamps -l|--latest --names --color
  operands: text...
_containers-stats: &stats
  does: read
  options: -a|--all --format= --no-stream --no-reset --no-trunc -l|--latest -i|--interval=
  operands: text...
_containers-exec: &exec
  does: read
  runs: elsewhere
  options: -i|--interactive -t|--tty --privileged -l|--latest -u|--user= -w|--workdir=dir -e|--env=assign --env-file=!change -d|--detach!change
  operands: text/-l command
_containers-info: &info {does: read, options: -f|--format= --debug}
_containers-plain: &plain {does: read, options: -l|--latest --format=, operands: text...}

podman:
  does: read
  help: --help
  options: -v|--version
  globals: --log-level=
  commands: &podman-commands
    ps: *ps
    logs: *logs
    inspect: *inspect
    images, history: *listing
    stats: *stats
    info, version: *info
    port, diff: *plain
    help: *help
    # Words that are not its own descriptors are given to ps, in the container if the host has none.
    top: {does: change, syntax: ordered, operands: text..., when: [{all: <name>, does: read}]}
    generate:
      does: read
      commands:
        systemd: {does: read, options: --name --new --no-header --restart-policy= -t|--stop-timeout=, operands: text}
        kube: {does: read, options: -s|--service --type=, operands: text...}
    events: {does: read, options: "-f|--filter= --format= --since= --until= --stream=? --no-trunc"}
    exec: *exec
    run, create: *run
    rm: *rm
    save, export: *save
    unshare: {does: change, why: enters Podman's user namespace, operands: command}
    compose: &podman-compose
      does: change
      options: -f|--file=read -p|--project-name= --env-file=read --profile=
      when:
        - {option: "-f=*:*|github.com/*|-|=-|=github.com/*|*/dev/*|*/proc/*|dev/*|proc/*", does: send, why: may fetch a Compose file}
      commands:
        ps: {does: read, options: -q|--quiet -a|--all --format=}
        logs: *logs
        version: read
        config: {does: read, options: --services -q|--quiet}
        exec: {does: read, runs: elsewhere, options: -T -u|--user= -w|--workdir=dir -e|--env=assign, operands: text command}
        down, rm: *rm
    container:
      does: read
      commands:
        ls list ps: *ps
        logs: *logs
        inspect: *inspect
        stats: *stats
        exists, port, diff: *plain
        exec: *exec
        run, create: *run
        rm: *rm
    image:
      does: read
      commands:
        ls list, history: *listing
        inspect: *inspect
        exists, tree, diff: *plain
    volume:
      does: read
      commands:
        ls list: *listing
        inspect, exists: *inspect
        rm remove, prune: *volumes
    network, secret, namespace:
      does: read
      commands:
        ls list: *listing
        inspect, exists: *inspect
    pod:
      does: read
      commands:
        ps ls list: *ps
        inspect, exists: *inspect
        logs: *logs
        stats: *stats
    system:
      does: read
      commands:
        df: *listing
        info: *info
        connection:
          does: read
          commands:
            ls list: *listing
        prune: *prune
        reset: {does: destroy, why: "deletes every container, image and volume", options: -f|--force}
    machine:
      does: read
      commands:
        ls list: *listing
        rm, reset: *machine
  examples:
    read: [podman generate systemd --name web, podman top web user pid, podman ps -a, podman logs --tail 20 api, podman exec api ls /, podman exec -l ls, podman pod ps]
    change: [podman generate systemd --files web, podman stop api, podman ps --runtime /tmp/x, podman --remote ps, podman exec -l touch ls]
    destructive: [podman volume prune -f, podman system reset, podman unshare rm -rf data]

nerdctl:
  does: read
  help: --help
  options: -v|--version -n=
  globals: --namespace=
  commands: *podman-commands
  examples:
    read: [nerdctl -n k8s.io ps, nerdctl images]
    change: [nerdctl pull alpine]
    destructive: [nerdctl volume rm data]

buildah:
  does: read
  help: -h --help -v --version
  commands:
    images, containers: *listing
    version, info: read
  examples:
    read: [buildah images]
    change: [buildah rm --all]
podman-compose:
  like: podman compose
  examples:
    read: [podman-compose ps]
    change: [podman-compose up -d, podman-compose --podman-path /tmp/x ps]
    destructive: [podman-compose down -v]

docker-machine:
  does: change
  commands:
    rm: *machine
  examples:
    change: [docker-machine start vm]
    destructive: [docker-machine rm vm]

crictl:
  does: read
  help: -h --help
  options: -v|--version -D|--debug -t|--timeout= -r|--runtime-endpoint= -i|--image-endpoint=
  when:
    - {option: -r, unless: "-r=unix://*", does: send, why: talks to another runtime}
    - {option: -i, unless: "-i=unix://*", does: send, why: talks to another runtime}
  commands:
    ps, pods, images image img:
      does: read
      options: >-
        -a|--all -q|--quiet -v|--verbose -o|--output= --no-trunc --digests --id= --name= --namespace= -p|--pod= --image=
        -s|--state= --label= -l|--latest -n|--last= -f|--filter=
      operands: text
      when: [{option: -q, unless: -o -v, prints: names}]
    inspect, inspecti, inspectp, info, imagefsinfo, version: {does: read, options: -o|--output= -q|--quiet --template=, operands: text...}
    logs: {does: read, options: -f|--follow -p|--previous --tail= --since= -t|--timestamps --limit-bytes=, operands: text}
    stats, statsp: {does: read, options: -a|--all --id= -p|--pod= --label= -o|--output= -s|--seconds= -w|--watch, operands: text}
    exec: {does: read, runs: elsewhere, options: -i|--interactive -t|--tty -s|--sync --timeout=, operands: text command}
  examples:
    read: [crictl ps -a, crictl logs --tail 20 3f2a, crictl exec 3f2a ls /]
    change: [crictl rmi --prune, crictl -r tcp://10.0.0.5:3735 ps]

ctr:
  does: read
  help: -h --help
  options: -v|--version -n|--namespace= --debug --timeout=
  commands:
    version: read
    containers container c, images image i, tasks task t, namespaces namespace ns, plugins plugin, leases, content, snapshots snapshot:
      does: read
      commands:
        ls list: {does: read, options: -q|--quiet, operands: text...}
        info, ps, metrics, usage, tree: {does: read, operands: text...}
  examples:
    read: [ctr -n k8s.io images ls -q]
    change: [ctr images pull example.com/app:1]

# A name with a colon is on another server.
lxc incus:
  does: read
  help: -h --help
  options: --version
  globals: --project= -q|--quiet --force-local
  commands:
    list ls, info, version: &lxc-show
      does: read
      options: -c|--columns= -f|--format= --fast --all-projects --show-log --resources -e|--expanded
      operands: text...
      when: [&lxc-remote {any: "*:*", does: send, why: talks to another server}]
    exec:
      does: read
      runs: elsewhere
      syntax: permute
      options: -t|--force-interactive -T|--force-noninteractive -n|--disable-stdin --mode= --user= --group= --cwd=dir --env=assign
      operands: text command
      when: [{match: "*:* ...", does: send, why: talks to another server}]
    delete rm, restore, rebuild: *machine
    config, profile, network, project, cluster, remote, image, operation, warning:
      does: read
      commands:
        list ls, show, get, info: *lxc-show
    snapshot: # LXD takes the next word for the instance, so even `snapshot list` makes one
      does: change
      commands:
        delete rm, restore: *machine
    storage:
      does: read
      commands:
        list ls, show, get, info: *lxc-show
        delete rm, restore: *machine
        volume:
          does: read
          commands:
            list ls, show, get, info: *lxc-show
            delete rm, restore: *volumes
  examples:
    read: [lxc list, incus config show web, lxc exec web -- df -h]
    change: [lxc snapshot list, lxc restart web, "lxc list other:", lxc exec web -- touch x]
    destructive: [lxc delete web --force, incus storage volume delete default data]

lxc-ls:
  does: read
  options: -1 -f|--fancy -F|--fancy-format= --active --running --stopped --frozen --filter=
  examples:
    read: [lxc-ls -f]

lxc-destroy:
  does: destroy
  why: deletes a container and its data
  examples:
    destructive: [lxc-destroy -n web]

# A lone argument is split into commands at semicolons; it then names no subcommand here.
virsh:
  does: change
  help: --help
  options: -c|--connect= -r|--readonly -q|--quiet -v|-V|--version!read
  when:
    - {option: -c, unless: "-c=qemu:///system|qemu:///session|lxc:///|xen:///", does: send, why: talks to another hypervisor}
  commands:
    list, net-list, pool-list, iface-list, nodedev-list, nwfilter-list, secret-list: &virsh-show
      does: read
      options: >-
        --all --inactive --name --uuid --title --table --autostart --persistent --transient --state-running
        --state-paused --state-shutoff --details --tree --domain= --pool= --network= --source= --reason --human
        --config --live --current --full --state --cpu-total --balloon --vcpu --interface=? --block --total
      operands: text...
    dominfo, domstate, domid, domname, domuuid, domstats, dumpxml, domblklist, domblkinfo, domblkstat, domblkerror, domjobinfo: *virsh-show
    domiflist, domifaddr, domifstat, vcpuinfo, vcpucount, cpu-stats, vncdisplay, domdisplay: *virsh-show
    # A second operand would set the collection period.
    dommemstat: {does: read, operands: text}
    nodeinfo, nodecpustats, nodememstats, freecell, capabilities, domcapabilities, sysinfo, version, hostname, uri: *virsh-show
    net-info, net-dumpxml, net-dhcp-leases, pool-info, pool-dumpxml, vol-list, vol-info, vol-dumpxml, vol-path: *virsh-show
    help, snapshot-list, snapshot-info, snapshot-dumpxml: *virsh-show
    destroy, reset: {does: destroy, why: cuts a machine's power, operands: text...}
    undefine, vol-delete, vol-wipe, pool-delete, snapshot-delete, snapshot-revert: *machine
  examples:
    read: [virsh list --all, virsh -c qemu:///system dominfo vm]
    change: [virsh start vm, "virsh -c qemu+ssh://db-1/system list", "virsh 'list; start vm'"]
    destructive: [virsh undefine vm --remove-all-storage, virsh destroy vm]

qm pct:
  does: change
  commands:
    list: {does: read, options: --full}
    status, config, pending, listsnapshot, showcmd: {does: read, options: --verbose --current --pretty --snapshot=, operands: text}
    exec: {does: read, runs: elsewhere, syntax: permute, operands: text command}
    destroy, delsnapshot, rollback, unlink: *machine
  examples:
    read: [qm list, pct config 101, pct exec 101 -- uptime]
    change: [qm start 100]
    destructive: [qm destroy 100 --purge]

pvesm:
  does: change
  commands:
    status, list, path: {does: read, options: --storage= --content= --vmid=, operands: text}
    free, remove, prune-backups: *volumes
  examples:
    read: [pvesm status]
    change: [pvesm set local --disable 1]
    destructive: ["pvesm free local:100/disk.raw"]

pvecm:
  does: change
  commands:
    status, nodes: read
    delnode: *workload
  examples:
    read: [pvecm status]
    change: [pvecm expected 1]
    destructive: [pvecm delnode pve-2]
