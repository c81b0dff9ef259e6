all:
  vars:
    ansible_user: everyone
  hosts:
    lone.example.com:
  children:
    eu:
      vars:
        ansible_port: 2222
      children:
        web:
          hosts:
            web[1:2]:
            edge:
              ansible_host: 100.64.0.5
              ansible_user: edge
        db:
          vars:
            ansible_user: overridden
          hosts:
            db1:
              ansible_host: 192.0.2.7
              ansible_become_password: hunter2
