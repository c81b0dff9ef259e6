hints:
  psql-query:
    tool: db
    why: &query db logs in for you, cannot write, and gives exact values with a row count
    when:
      program: [psql]
      onlyVia: &via [sudo, docker exec, docker container exec, docker compose exec, sh, bash, env, timeout]
      options: {-f: false, -l: false}
    call:
      action: query
      database: &name {database: name}
      sudo: &sudo {database: sudo, optional: true}
      sql: {firstOf: [{option: -c}, {redirect: ["<<", "<<-", "<<<"]}], query: true}
    ignore: &found [sudo, container, cwd]
    judgedAs: &words [action, database]
    match:
      - command: docker exec -i app-db psql -U app -c 'select count(*) from orders'
        databases: &container {app: {engine: postgres, container: app-db}}
        call: {action: query, database: app, sql: select count(*) from orders}
      - command: psql -c 'select 1'
        container: app-db
        sudo: true
        databases: *container
        call: {action: query, database: app, sql: select 1, sudo: true}
      - command: "sudo -u postgres psql shop <<'SQL'\nselect 1;\nSQL"
        databases: &peers {shop: {engine: postgres, database: shop, runAs: postgres}, blog: {engine: postgres, database: blog}}
        call: {action: query, database: shop, sql: "select 1;\n"}
    noMatch:
      - {command: psql -c 'select 1'}
      - {command: psql -c 'select 1', databases: *container}
      - {command: psql other -c 'select 1', databases: *peers}
      - {command: psql -h db.example.com shop -c 'select 1', databases: *peers}
      - {command: psql shop -c 'select 1; select 2', databases: *peers}
      - {command: psql shop -c 'delete from orders', databases: *peers}

  mysql-query:
    tool: db
    why: *query
    when: {program: [mysql, mariadb], onlyVia: *via}
    call:
      action: query
      database: *name
      sudo: *sudo
      sql: {firstOf: [{option: -e}, {redirect: ["<<", "<<-", "<<<"]}], query: true}
    ignore: *found
    judgedAs: *words
    match:
      - command: sudo mysql shop -e 'show processlist'
        databases: &mysql {shop: {engine: mariadb}}
        call: {action: query, database: shop, sql: show processlist, sudo: true}
      - command: docker exec db mariadb -uroot -e 'select 1'
        databases: {shop: {engine: mysql, container: db}}
        call: {action: query, database: shop, sql: select 1}
    noMatch:
      - {command: mysql -e 'select 1', databases: *peers}
      - {command: mysql -e 'flush logs', databases: *mysql}

  sqlite-query:
    tool: db
    why: *query
    when: {program: [sqlite3], onlyVia: *via, maxOperands: 2, options: {-cmd: false, -init: false}}
    call:
      action: query
      database: *name
      sudo: *sudo
      sql: {firstOf: [{operand: 1}, {redirect: ["<<", "<<-", "<<<"]}], query: true}
    ignore: *found
    judgedAs: *words
    match:
      - command: cd /srv && sqlite3 -header app.db 'select * from jobs'
        databases: &sqlite {queue: {engine: sqlite, path: /srv/app.db}}
        call: {action: query, database: queue, sql: select * from jobs}
    noMatch:
      - {command: sqlite3 /srv/other.db 'select 1', databases: *sqlite}
      - {command: sqlite3 /srv/app.db .dump, databases: *sqlite}

  psql-tables:
    tool: db
    why: &schema db lists every table with its columns and keys in one call
    when: {program: [psql], onlyVia: *via, options: {-c: ['\\d', '\\d[t+ ]*']}}
    call: &list {action: schema, database: *name, sudo: *sudo}
    ignore: *found
    judgedAs: *words
    match:
      - {command: docker exec app-db psql -c '\dt', databases: *container, call: {action: schema, database: app}}
    noMatch:
      - {command: docker exec app-db psql -c '\du', databases: *container}

  mysql-tables:
    tool: db
    why: *schema
    when: {program: [mysql, mariadb], onlyVia: *via, options: {-e: ["{show tables,SHOW TABLES}*"]}}
    call: *list
    ignore: *found
    judgedAs: *words
    priority: 1
    match:
      - {command: mysql shop -e 'SHOW TABLES;', databases: *mysql, call: {action: schema, database: shop}}
    noMatch:
      - {command: mysql shop -e 'SHOW GRANTS', databases: *mysql}

  sqlite-tables:
    tool: db
    why: *schema
    when: {program: [sqlite3], onlyVia: *via, operands: [.tables*, .schema*]}
    call: *list
    ignore: *found
    judgedAs: *words
    match:
      - {command: sqlite3 /srv/app.db .tables, databases: *sqlite, call: {action: schema, database: queue}}
    noMatch:
      - {command: sqlite3 /srv/app.db .dbinfo, databases: *sqlite}

  pg-dump:
    tool: db
    why: &dump db streams a compressed dump to this machine, and keeps it only if it is whole
    when: {program: [pg_dump], onlyVia: *via, onlyOptions: [-h, -p, -U, -w, -d, -f, -F, -Z, -v], notBeside: [psql, pg_restore]}
    call: &fetch {action: dump, database: *name, sudo: *sudo}
    ignore: *found
    judgedAs: *words
    standsFor: pg_dump
    match:
      - {command: docker exec app-db pg_dump -U app app | gzip > app.sql.gz, databases: *container, call: {action: dump, database: app}}
    noMatch:
      - {command: pg_dump -t orders shop, databases: *peers}
      - {command: pg_dump shop | psql blog, databases: *peers}

  mysql-dump:
    tool: db
    why: *dump
    when:
      program: [mysqldump, mariadb-dump]
      onlyVia: *via
      onlyOptions: [-h, -P, -S, -u, -p, -r, -q, -R, -E, --triggers, --single-transaction, --hex-blob]
      maxOperands: 1
      notBeside: [mysql, mariadb]
    call: *fetch
    ignore: *found
    judgedAs: *words
    standsFor: mysqldump
    match:
      - {command: mysqldump --single-transaction shop > shop.sql, databases: *mysql, call: {action: dump, database: shop}}
    noMatch:
      - {command: mysqldump shop orders, databases: *mysql}
