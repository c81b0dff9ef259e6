ansible_user: dba
