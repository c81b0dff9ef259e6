# Tools that act on other systems. Few of their requests are reads, so these entries mainly find the destructive verbs.

_infrastructure-destroy: &destroy {does: destroy, why: deletes resources or data, operands: text...}

terraform tofu terragrunt:
  does: change
  syntax: single-dash
  help: -help --help
  options: -chdir=dir -v|-version|--version!read
  commands:
    version: {does: read, options: -json}
    fmt:
      does: change
      options: -check!read -diff -recursive -no-color -list=? -write=?!change
      operands: list...
    apply:
      does: change
      why: changes infrastructure
      options: -destroy|--destroy!destroy -replace|--replace=!destroy -auto-approve -var= -var-file= -target=
      operands: text
    destroy: *destroy
    run-all:
      does: change
      commands:
        destroy: *destroy
    state, workspace:
      does: change
      commands:
        rm delete, push: *destroy
  examples:
    read: [terraform version, terraform fmt -check -recursive]
    change: [terraform plan, terraform apply -auto-approve, terraform fmt]
    destructive: [terraform destroy, terraform apply -destroy, terraform state rm aws_instance.web]

pulumi cdk vagrant:
  does: change
  help: --version
  operands: text...
  when: [{any: destroy|down|rm|remove|delete, does: destroy, why: deletes resources or data}]
  examples:
    read: [vagrant --version]
    change: [pulumi up]
    destructive: [pulumi destroy, vagrant destroy -f]

# The default module runs -a as a command.
ansible:
  does: change
  why: runs a module on other hosts
  help: -h --help --version
  options: -m|--module-name= -a|--args= -i|--inventory= -u|--user= -l|--limit= -e|--extra-vars= -f|--forks= -b|--become
  operands: text
  when:
    - {option: -m=reboot|*.reboot|*.shutdown, does: destroy, why: takes hosts down}
    - {option: [-m=file|*.file, -a=*state=absent*], does: destroy, why: deletes files on other hosts}
    - {option: -a, unless: -m, does: hidden, why: runs a command on other hosts}
    - {option: [-a, -m=shell|command|raw|script|*.shell|*.command|*.raw|*.script], does: hidden, why: runs a command on other hosts}
  examples:
    read: [ansible --version]
    change: [ansible all -m ping]
    destructive: [ansible web -m reboot, ansible web -a 'rm -r /srv', "ansible web -m file -a 'path=/srv state=absent'"]

ansible-playbook ansible-galaxy ansible-inventory ansible-vault ansible-pull packer chef-client puppet salt salt-call:
  does: change
  help: --version
  examples:
    read: [ansible-playbook --version]
    change: [ansible-playbook -i hosts site.yml]

aws:
  does: send
  why: sends a request to a cloud
  help: --version
  options: --delete!destroy --profile= --region= --output= --query= --endpoint-url=
  operands: text...
  when:
    - match: "* rm|rb|delete-*|batch-delete-*|terminate-*|purge-*|deregister-*|schedule-key-deletion|reboot-* ..."
      does: destroy
      why: deletes resources or data, or takes them down
  examples:
    read: [aws --version]
    change: [aws s3 ls, aws ec2 describe-instances]
    destructive: ["aws s3 rm s3://b/k --recursive", aws --region eu-west-1 ec2 terminate-instances --instance-ids i-1]

gcloud az doctl hcloud openstack linode-cli:
  does: send
  why: sends a request to a cloud
  help: --version
  operands: text...
  when:
    - {any: delete|delete-batch|destroy|purge|rm|reset|reboot|rebuild, does: destroy, why: "deletes resources or data, or takes them down"}
  examples:
    read: [gcloud --version]
    change: [gcloud compute instances list, az vm start -n web]
    destructive: [gcloud compute disks delete data, az group delete -n prod]

gsutil s3cmd:
  does: send
  why: sends a request to a cloud
  options: -d --delete-removed!destroy
  operands: text...
  when:
    - {any: rm|rb|del, does: destroy, why: deletes stored objects}
    - {option: -d, any: rsync, does: destroy, why: deletes stored objects}
  examples:
    change: ["gsutil ls gs://b"]
    destructive: ["gsutil -m rm -r gs://b/logs"]

vault bao nomad:
  does: send
  why: sends a request to its server
  syntax: single-dash
  help: version -version --version
  options: -purge!destroy
  operands: text...
  when:
    - {match: status, does: read}
    - {match: job|node|alloc|deployment status ..., does: read}
    - {match: operator raft list-peers, does: read}
    - {any: delete|destroy|purge|seal|disable|remove-peer|force-leave|restore, does: destroy, why: deletes data or takes a server out}
  examples:
    read: [vault status, nomad job status web, vault version]
    change: [vault kv put a b=c, nomad job run app.hcl]
    destructive: [vault kv destroy -versions=1 secret/app, nomad job stop -purge app]

kafka-topics kafka-topics.sh kafka-consumer-groups kafka-consumer-groups.sh:
  does: change
  paths: /opt/kafka/bin
  options: >-
    --list!read --describe!read --bootstrap-server= --topic= --group= --all-groups --members --state --offsets --verbose
    --under-replicated-partitions --unavailable-partitions --under-min-isr-partitions --exclude-internal
    --create!change --alter!change --reset-offsets!change --execute!destroy --delete!destroy --delete-offsets!destroy
  when:
    - {unless: "--bootstrap-server=localhost:9092|127.0.0.1:9092", does: send, why: connects to a broker}
  examples:
    read: ["kafka-topics.sh --bootstrap-server localhost:9092 --list"]
    change: ["kafka-topics.sh --bootstrap-server mq-1:9092 --list", "kafka-topics --bootstrap-server localhost:9092 --create --topic a"]
    destructive: ["kafka-topics.sh --bootstrap-server localhost:9092 --delete --topic a"]

kafka-delete-records kafka-delete-records.sh:
  does: destroy
  why: deletes records
  paths: /opt/kafka/bin
  examples:
    destructive: [kafka-delete-records.sh --offset-json-file offsets.json]

# Even a dry run expands $(shell ...) and remakes included files.
make gmake:
  does: change
  why: runs a makefile's commands
  help: -v --version -h --help
  options: -E|--eval=!hidden
  operands: text...
  examples:
    read: [make --version]
    change: [make install, make -n]
    destructive: ["make --eval '$(shell id)'"]
