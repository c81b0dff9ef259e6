# Kubernetes clients. Asking the cluster that the host is configured for is a read. A kubeconfig can name a program
# to run for credentials, so only the ones that installers write are accepted.

_kubernetes-change: &change {does: change, operands: text...}
_kubernetes-output: &output >-
  -o|--output= --template= --allow-missing-template-keys=? --show-managed-fields=? --no-headers=?
_kubernetes-select: &select >-
  -A --all-namespaces=? -l|--selector= --field-selector= --chunk-size= -f|--filename=read -R|--recursive
  -k|--kustomize=!change
_kubernetes-rules:
  - &fetches {option: "-f=*://*", does: send, why: fetches a manifest}
  - &template-file {option: -o=*template-file*|*templatefile*|*jsonpath-file*|*columns-file*, does: change, why: prints a file as a template}
  - &kubeconfig
    option: --kubeconfig
    unless: >-
      --kubeconfig=/etc/kubernetes/admin.conf|/etc/kubernetes/kubelet.conf|/etc/rancher/k3s/k3s.yaml
      --kubeconfig=/etc/rancher/rke2/rke2.yaml|/root/.kube/config
    does: change
    why: loads a kubeconfig, which can run a program

kubectl:
  does: read
  needs: scratch
  help: -h --help
  plainVariables: true
  paths: /var/lib/rancher/rke2/bin /opt/bin
  # A subcommand's options may come before its name. These are the ones that no rule below needs to see.
  options: -c|--container= -l|--selector= --tail= --since= --previous --timestamps -A --all-namespaces=?
  env: NAMESPACE NS NAME POD POD_NAME NODE NODE_NAME CONTAINER DEPLOYMENT APP CONTEXT
  globals: &kubectl-globals >-
    -n|--namespace= --context= --cluster= --user= --as= --as-group= --as-uid= --request-timeout= -v|--v= --vmodule=
    --certificate-authority= --client-certificate= --client-key= --token= --username= --password= --tls-server-name=
    --insecure-skip-tls-verify=? --disable-compression --match-server-version --warnings-as-errors --kubeconfig=
    -s|--server=!send --cache-dir=!change --profile=!change --profile-output=!change --kuberc=!change
  when: [*kubeconfig]
  commands:
    get: &get
      does: read
      options:
        - *output
        - *select
        - >-
          --ignore-not-found=? -L|--label-columns= --output-watch-events --raw= --server-print=? --show-kind=?
          --show-labels=? --sort-by= --subresource= -w --watch=? --watch-only
      operands: text...
      when:
        - *fetches
        - *template-file
        - option: --raw
          unless: --raw=/healthz*|/livez*|/readyz*|/metrics|/version|/api|/apis|/api/v1|/api/v1/nodes|/api/v1/pods|/apis/apps/*|/apis/metrics.k8s.io/*|/apis/custom.metrics.k8s.io/*
          does: send
          why: requests a path that may be proxied to a node or a pod
        - {option: "--raw=*..*|*%*", does: send, why: requests a path that may be proxied to a node or a pod}
        - option: -o --template
          unless: -o=name|wide
          match: (i)secret|(i)secrets|(i)secret/*|(i)secrets/*|(i)secret.*|(i)secrets.*|(i)secret,*|(i)secrets,*|(i)*,secret* ...
          does: secret
          why: prints the contents of secrets
        - option: -o --template
          unless: -o=name|wide
          match: "*/* * ..."
          any: (i)secret/*|(i)secrets/*|(i)secret.*|(i)secrets.*
          does: secret
          why: prints the contents of secrets
        - option: "-o=name|jsonpath={.items[0].metadata.name}"
          unless: --raw --template -f -k --output-watch-events
          match: pod|pods|po|node|nodes|no|ns|namespace|namespaces|deploy|deployment|deployments|sts|ds|svc|pvc|pv|jobs
          prints: names
    describe: &describe
      does: read
      options: [*select, "--show-events=?"]
      operands: text...
      when: [*fetches]
    logs: &logs
      does: read
      options: >-
        --all-containers=? --all-pods=? -c|--container= -f --follow=? --ignore-errors=? --limit-bytes= --max-log-requests=
        --pod-running-timeout= --prefix=? -p --previous=? -l|--selector= --since= --since-time= --tail= --timestamps=?
        --insecure-skip-tls-verify-backend
      operands: text text
    top: &top
      does: read
      commands:
        pod pods po, node nodes no:
          does: read
          options: >-
            -A --all-namespaces=? --containers=? --field-selector= --no-headers=? -l|--selector= --show-swap --sort-by=
            --sum --show-capacity --use-protocol-buffers=?
          operands: text
    events: &events
      does: read
      options: [*output, -A|--all-namespaces --chunk-size= --for= --types= -w|--watch]
      when: [*template-file]
    explain: &explain {does: read, options: "--api-version= -o|--output= --recursive=?", operands: text}
    api-resources: &api-resources
      does: read
      options: --api-group= --cached --categories= --namespaced=? --no-headers -o|--output= --sort-by= --verbs=
    api-versions, options: read
    version: &version {does: read, options: "--client=? --short -o|--output="}
    completion, help: {does: read, operands: text...}
    cluster-info:
      does: read
      commands:
        dump: {does: read, options: -A|--all-namespaces --namespaces= --output-directory=write}
    wait:
      does: read
      options: [*select, --all --for= --timeout=]
      operands: text...
      when: [*fetches]
    auth: &auth
      does: read
      commands:
        can-i: {does: read, options: -A|--all-namespaces --list --no-headers -q|--quiet --subresource=, operands: text...}
        whoami: {does: read, options: -o|--output=, when: [*template-file]}
        reconcile: *change
    # These never connect, so they run no credential program.
    config: &config
      does: read
      globals: --kubeconfig=read
      commands:
        current-context, get-clusters, get-users: read
        get-contexts: {does: read, options: --no-headers -o|--output=, operands: text...}
        view:
          does: read
          options: [*output, "--minify=? --merge=? --raw=?!secret --flatten=?!secret"]
          when: [*template-file]
        set, unset, set-context, set-cluster, set-credentials, use-context use, rename-context: *change
        delete-context, delete-cluster, delete-user: *change
    rollout: &rollout
      does: read
      commands:
        status, history:
          does: read
          options: [*output, *select, "--revision= --timeout= -w --watch=?"]
          operands: text...
          when: [*fetches, *template-file]
        restart, undo, pause, resume: *change
    plugin:
      does: read
      commands:
        list: {does: read, options: --name-only}
    exec: &exec
      does: read
      runs: elsewhere
      syntax: permute
      options: -c|--container= --pod-running-timeout= -q|--quiet -i --stdin=? -t --tty=?
      operands: text command
    delete: &delete
      does: destroy
      why: deletes objects from the cluster
      options:
        - *select
        - --all=? --cascade=? --dry-run=? --force=? --grace-period= --ignore-not-found=? --now -o|--output= --timeout= --wait=?
      operands: text...
      when:
        - {match: pod|pods|po ..., unless: --all -A --all-namespaces --dry-run=client|server, does: change, why: deletes pods}
        - {count: 1+, all: pod/*|pods/*|po/*, unless: --dry-run=client|server, does: change, why: deletes pods}
        - {option: --dry-run=client|server, unless: -f -o, does: read}
    apply: &apply
      does: change
      why: changes objects in the cluster
      options: [*select, "--prune=? --force=? --dry-run=? --validate=? --server-side -o|--output="]
      operands: text...
      when:
        - {option: --prune --force, does: destroy, why: deletes objects from the cluster}
        - {option: --dry-run=client|server, count: 0, does: read}
        - *template-file
        - {option: [--dry-run, "-f=*://*"], does: send, why: fetches a manifest}
    replace: *apply
    drain: &drain
      does: change
      why: evicts a node's pods
      options: --delete-emptydir-data|--delete-local-data=? --ignore-daemonsets=? --force=? --grace-period= --timeout=
      operands: text...
      when: [{option: --delete-emptydir-data, does: destroy, why: deletes the pods' local data}]
    scale: &scale
      does: change
      why: changes the number of replicas
      options: --replicas=
      operands: text...
      when: [{option: --replicas=0, does: destroy, why: stops every replica}]
    create:
      does: change
      why: creates objects in the cluster
      options: --dry-run=? -o|--output= -f|--filename=read --image= --replicas= --port= --from-literal= --schedule= --from=
        --tcp= --verb= --resource= --role= --clusterrole= --serviceaccount= --type=
      operands: text...
      when:
        - {option: --dry-run=client|server, does: read}
        - {match: token ..., does: secret, why: prints a token}
        - *fetches
        - *template-file
    diff:
      does: read
      options: -f|--filename=read -R|--recursive -l|--selector= --server-side --force-conflicts --show-managed-fields
      when: [*fetches]
    run, expose:
      does: change
      why: creates objects in the cluster
      options: --dry-run=? -o|--output= --image= --port= --target-port= --name= --type= --restart= --env= --labels=
      operands: text...
      when: [{option: --dry-run=client|server, does: read}, *template-file]
    label, annotate:
      does: change
      options: --list
      operands: text text
      when: [{option: --list, does: read}, {any: "*=* *-", does: change, why: changes an object's metadata}]
    edit, patch, set, autoscale, cordon, uncordon, taint, certificate: *change
    debug, attach, cp, port-forward, proxy, kustomize, alpha, kuberc: *change
  examples:
    read:
      - kubectl diff -f web.yaml
      - kubectl -A get pods
      - kubectl run web --image=nginx --dry-run=client -o yaml
      - kubectl label pod web --list
      - kubectl get pods -A -o wide
      - kubectl -n $NAMESPACE describe pod $POD
      - kubectl get pod $POD -n prod -o yaml
      - kubectl logs deploy/api -c app --previous --tail=100
      - kubectl -n $NAMESPACE logs $POD -c $CONTAINER
      - kubectl get secrets
      - kubectl get --raw /readyz
      - kubectl --kubeconfig /etc/kubernetes/admin.conf top nodes
      - kubectl rollout status deploy/api
      - kubectl config view --minify
      - kubectl config current-context --kubeconfig staging.yaml
      - kubectl create deployment api --image=api --dry-run=client -o yaml
      - kubectl apply -f app.yaml --dry-run=server
      - kubectl exec -it api -c app -- ls /srv
    change:
      - kubectl label pod web a=b --list
      - kubectl run web --image=nginx
      - kubectl get sEcrets -o yaml
      - kubectl apply -f app.yaml
      - kubectl delete pod api-0 -n prod
      - kubectl rollout restart deploy/api
      - kubectl apply -f app.yaml --dry-run=client --dry-run=none
      - kubectl get pods --profile=cpu --profile-output=/tmp/p
      - kubectl get pods --kubeconfig /tmp/config
      - kubectl get pods -s https://example.com
      - kubectl get -f https://example.com/app.yaml
      - kubectl get --raw /api/v1/nodes/n/proxy/run
      - kubectl cluster-info dump --output-directory=/tmp/d
      - kubectl exec api -- touch /tmp/x
      - kubectl get secret db -o yaml
      - kubectl config view --raw
    destructive:
      - kubectl delete namespace prod
      - kubectl delete -f app.yaml
      - kubectl delete pods --all
      - kubectl delete pod/api pvc/data
      - kubectl scale deploy/api --replicas=0
      - kubectl exec db -- rm -rf /data/db
      - kubectl exec db ls -- rm -rf /data/db

oc:
  does: read
  help: -h --help
  globals: *kubectl-globals
  when: [*kubeconfig]
  commands:
    get: *get
    describe: *describe
    logs: *logs
    events: *events
    explain: *explain
    api-resources: *api-resources
    version: *version
    auth: *auth
    config: *config
    rollout: *rollout
    exec: *exec
    delete: *delete
    apply, replace: *apply
    scale: *scale
    status, projects, project: read
    whoami: {does: read, options: --show-server --show-console -c|--show-context -t|--show-token!secret}
    rsh: {does: read, runs: elsewhere, options: -c|--container= -t|--tty -T|--no-tty, operands: text command, stdin: shell}
    adm:
      does: read
      commands:
        top: *top
        drain: *drain
        prune: {does: destroy, why: deletes objects from the cluster, operands: text...}
  examples:
    read: [oc get pods, oc whoami, oc adm top nodes]
    change: [oc project prod, oc whoami -t]
    destructive: [oc delete project prod]

k3s:
  does: read
  options: -v|--version -h|--help
  commands:
    kubectl: {like: kubectl}
    crictl: {like: crictl}
    ctr: {like: ctr}
    server: {does: change, options: --cluster-reset!destroy}
    etcd-snapshot:
      does: change
      commands:
        delete, prune: {does: destroy, why: deletes snapshots, operands: text...}
  examples:
    read: [k3s kubectl get nodes, k3s crictl ps]
    change: [k3s etcd-snapshot save]
    destructive: [k3s kubectl delete ns prod, k3s server --cluster-reset]

microk8s:
  does: change
  commands:
    kubectl: {like: kubectl}
    helm helm3: {like: helm}
    status: {does: read, options: -w|--wait-ready --format= -a|--addon= -t|--timeout=}
    version: read
    reset, leave, remove-node: {does: destroy, why: takes a node out of its cluster, operands: text...}
  examples:
    read: [microk8s status, microk8s kubectl get pods]
    change: [microk8s enable dns]
    destructive: [microk8s reset]

minikube kind k3d eksctl:
  does: change
  operands: text...
  when:
    - {match: version, does: read}
    - {any: delete, does: destroy, why: deletes a cluster or a part of one}
  examples:
    read: [kind version]
    change: [minikube start]
    destructive: [kind delete cluster]

kubeadm:
  does: read
  help: -h --help
  commands:
    version: {does: read, options: -o|--output=}
    certs:
      does: read
      commands:
        check-expiration: {does: read, options: --cert-dir=list}
    config:
      does: read
      commands:
        print:
          does: read
          commands:
            init-defaults, join-defaults, reset-defaults: read
    reset: {does: destroy, why: takes the node out of its cluster, operands: text...}
  examples:
    read: [kubeadm certs check-expiration]
    change: [kubeadm certs renew all, kubeadm token create]
    destructive: [kubeadm reset -f]

# A chart that is not named by a path is downloaded, and so is a values file that is a URL.
helm:
  does: read
  needs: scratch
  help: -h --help
  plainVariables: true
  globals: >-
    -n|--namespace= --kube-context= --kubeconfig= --debug --burst-limit= --qps= --kube-as-user= --kube-as-group=
    --color= --kube-apiserver=!send
  when: [*kubeconfig]
  commands:
    list ls:
      does: read
      options: >-
        -A|--all-namespaces -a|--all -d|--date --deployed --failed -f|--filter= -m|--max= --no-headers --offset=
        -o|--output= --pending -r|--reverse -l|--selector= -q|--short --superseded --time-format= --uninstalled
        --uninstalling
    status: {does: read, options: -o|--output= --revision= --show-desc --show-resources, operands: text}
    history hist: {does: read, options: -o|--output= --max=, operands: text}
    get:
      does: read
      commands:
        values, manifest, notes, hooks, metadata, all: {does: read, options: -a|--all -o|--output= --revision=, operands: text}
    version: {does: read, options: --short -c|--client --template=}
    env, completion, help: {does: read, operands: text...}
    search:
      does: read
      commands:
        repo: {does: read, options: --devel --max-col-width= -o|--output= -r|--regexp --version= -l|--versions, operands: text...}
        hub: {does: send, operands: text...}
    repo, plugin, dependency dep:
      does: read
      commands:
        list ls: {does: read, options: -o|--output= --max-col-width=, operands: list}
        add, remove rm, update up, index, install, uninstall, build: *change
    lint:
      does: read
      options: &helm-values -f|--values=read --set= --set-string= --set-json= --set-literal= --kube-version= --skip-schema-validation --strict --quiet --with-subcharts
      operands: list...
      when: [&remote-values {option: "-f=*://*", does: send, why: fetches a values file}]
    template:
      does: send
      why: downloads a chart
      options:
        - *helm-values
        - >-
          -a|--api-versions= --include-crds --skip-crds --skip-tests --no-hooks --is-upgrade -s|--show-only= --version=
          -g|--generate-name --release-name --create-namespace --output-dir=write --post-renderer=!change
      operands: text text
      when:
        - *remote-values
        - {match: .|./*|../*|/*, does: read}
        - {match: "* .|./*|../*|/*", does: read}
    show inspect:
      does: read
      commands:
        all, chart, values, readme, crds:
          does: send
          why: downloads a chart
          options: --jsonpath= --version=
          operands: text
          when: [{match: .|./*|../*|/*, does: read}]
    install, upgrade, rollback, test, create, package, pull fetch, push, registry, verify: *change
    uninstall delete del un: {does: destroy, why: deletes a release and its workloads, operands: text...}
  examples:
    read: [helm list -A, helm get values api -n prod, helm template api ./chart -f values.yaml, helm repo list]
    change:
      - helm upgrade --install api ./chart
      - helm template api ./chart --post-renderer ./x
      - helm template api ./chart --output-dir out
      - helm template api stable/api
    destructive: [helm uninstall api]

# A kustomization can fetch its bases with git, so building one is not a read.
kustomize:
  does: change
  help: -h --help
  commands:
    version: read
  examples:
    read: [kustomize version]
    change: [kustomize build overlays/prod]

flux:
  does: read
  help: -h --help
  options: -v|--version
  globals: -n|--namespace= --context= --timeout= --verbose
  commands:
    get, tree, stats, events, logs, version, check:
      does: read
      options: >-
        -A|--all-namespaces --no-header --status-selector= -l|--label-selector= -w|--watch --for= --level= --kind=
        --name= --since= --tail= -f|--follow --client --pre -o|--output=
      operands: text...
      when: [{any: artifact, does: send, why: asks a registry}]
    delete, uninstall: {does: destroy, why: deletes objects from the cluster, operands: text...}
  examples:
    read: [flux get kustomizations -A]
    change: [flux reconcile source git app]
    destructive: [flux uninstall]

argocd velero istioctl:
  does: send
  why: sends a request to its server
  options: --prune!destroy -n|--namespace= -A|--all-namespaces -o|--output=
  operands: text...
  when:
    - {match: app|proj|cluster|repo list|get|history ..., does: read}
    - {match: backup|restore|schedule|backup-location get|describe ..., does: read}
    - {match: proxy-status, does: read}
    - {any: delete|rm|uninstall, does: destroy, why: deletes objects from the cluster}
  examples:
    read: [argocd app list, velero backup get]
    change: [argocd app sync api, velero backup create nightly]
    destructive: [argocd app delete api, argocd app sync api --prune]
cilium calicoctl:
  does: change
  help: -h --help
  options: -o|--output= -n|--namespace= -A|--all-namespaces --verbose --brief
  operands: text...
  when:
    - {match: status, does: read}
    - {match: node status, does: read}
    - {match: endpoint|service|node|identity list, does: read}
    - {any: delete|uninstall, does: destroy, why: deletes objects from the cluster}
  examples:
    read: [cilium status, calicoctl node status]
    change: [cilium install, cilium connectivity test]
    destructive: [cilium uninstall]
