ansible_port: 5022
