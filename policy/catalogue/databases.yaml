# Clients and tools of databases, brokers and routing daemons. Package snippet examines the statements.
#
# A TLS key or password file that a client only logs in with has the role text: its contents are not shown.

_postgres:
  - &pg-login -h|--host=host -p|--port= -U|--username= -w|--no-password -W|--password
  - &pg-help "-? --help -V --version"
  - &pg-paths /usr/lib/postgresql/*/bin /usr/pgsql-*/bin /usr/local/pgsql/bin /opt/gitlab/embedded/bin /opt/bitnami/postgresql/bin
  - &pg-env PGUSER PGDATABASE PGPASSWORD PGPASSFILE PGPORT PGAPPNAME PGCONNECT_TIMEOUT PGSSLMODE PGTZ PGDATESTYLE
  # A database name may be a whole connection string.
  - &pg-string-option {option: "-d=*=*|*://*", does: send, why: has a connection string that can name any host or setting}
  - &pg-string-operand {any: "*=* *://*", does: send, why: has a connection string that can name any host or setting}
  - &pg-contents >-
    -a|--data-only -c|--clean -O|--no-owner -s|--schema-only -S|--superuser= -x|--no-privileges|--no-acl -v|--verbose --role=
    --disable-triggers --if-exists --no-comments --no-publications --no-security-labels --no-subscriptions
    --no-table-access-method --no-tablespaces --use-set-session-authorization --restrict-key= --filter=read --no-data
    --no-schema --no-policies --no-statistics --statistics --statistics-only
  - &pg-dumping >-
    -d|--dbname= -f|--file=output -E|--encoding= --lock-wait-timeout= --no-sync --binary-upgrade --column-inserts
    --attribute-inserts --disable-dollar-quoting --extra-float-digits= --inserts --load-via-partition-root
    --no-toast-compression --no-unlogged-table-data --on-conflict-do-nothing --quote-all-identifiers --rows-per-insert=
  - &pg-choosing >-
    -C|--create -F|--format= -j|--jobs= -n|--schema= -N|--exclude-schema= -t|--table= --enable-row-security --section=
    --strict-names

psql:
  does: read
  help: *pg-help
  paths: *pg-paths
  env: *pg-env
  options:
    - *pg-login
    - >-
      -c|--command=postgres -d|--dbname= -f|--file=script -l|--list -v|--set|--variable= -X|--no-psqlrc -1|--single-transaction
      -a|--echo-all -b|--echo-errors -e|--echo-queries -E|--echo-hidden -L|--log-file=output -n|--no-readline -o|--output=output
      -q|--quiet -s|--single-step -S|--single-line!hidden -A|--no-align --csv -F|--field-separator= -H|--html -P|--pset=
      -R|--record-separator= -t|--tuples-only -T|--table-attr= -x|--expanded -z|--field-separator-zero -0|--record-separator-zero
  operands: text text
  stdin: postgres/-c/-f/-l
  when:
    - *pg-string-option
    - {option: -U=<lines> -d=<lines>, does: send, why: &pg-lines has a name with lines that another service could take for commands}
    - {any: <lines>, does: send, why: *pg-lines}
    - *pg-string-operand
    - {option: -o, unless: "-o=/*|./*", does: hidden, why: takes an output name that starts with a bar as a command (start it with ./)}
    - {option: -v, unless: "-v=ON_ERROR_STOP=*|VERBOSITY=*|FETCH_COUNT=*", does: change, why: sets a variable that can hold SQL or a command}
  examples:
    read:
      - sudo -u postgres psql -XAtc 'select pg_is_in_recovery()'
      - psql -h localhost -U app -v ON_ERROR_STOP=1 app -c '\dt' -c 'select count(*) from orders'
      - psql -l
      - "psql app <<'SQL'\n\\x\nselect * from pg_stat_activity;\nSQL"
    change:
      - "psql -h localhost -p 11211 -U $'\\nflush_all\\n' -l"
      - psql -c 'vacuum analyze'
      - psql -c 'select pg_terminate_backend(42)'
      - psql -f migrate.sql
      - psql app < dump.sql
      - psql -h db.example.com -c 'select 1'
      - psql 'host=db.example.com' -c 'select 1'
      - psql -o /tmp/out -c 'select 1'
    destructive:
      - psql -c 'drop table orders'
      - psql -c "select '" -c "drop table t; --'"
      - psql -c '\! id'
      - psql -o '|sh' -c 'select 1'
      - zcat dump.sql.gz | psql app

gitlab-psql gitlab-geo-psql:
  like: psql
  paths: /opt/gitlab/bin
  examples:
    read: [sudo gitlab-psql -c 'select * from pg_stat_replication']
    change: [gitlab-psql -c "alter system set work_mem = '1GB'"]
    destructive: [gitlab-psql -c 'truncate events']

pg_dump:
  does: read
  help: *pg-help
  paths: *pg-paths
  env: *pg-env
  options:
    - *pg-login
    - *pg-contents
    - *pg-dumping
    - *pg-choosing
    - >-
      -Z|--compress= -b|--blobs|--large-objects -B|--no-blobs|--no-large-objects -e|--extension= --exclude-extension=
      -T|--exclude-table= --exclude-table-data= --table-and-children= --exclude-table-and-children=
      --exclude-table-data-and-children= --include-foreign-data= --serializable-deferrable --snapshot= --sync-method=
      --no-synchronized-snapshots
  operands: text
  when: [*pg-string-option, *pg-string-operand]
  examples:
    read: [pg_dump --schema-only -t orders app | head]
    change: [pg_dump -Fc -f app.dump app, pg_dump app > app.sql, pg_dump postgres://db.example.com/app]

pg_dumpall:
  does: read
  help: *pg-help
  paths: *pg-paths
  env: *pg-env
  options:
    - *pg-login
    - *pg-contents
    - *pg-dumping
    - -g|--globals-only -r|--roles-only -t|--tablespaces-only -l|--database= --exclude-database= --no-role-passwords
  when: [*pg-string-option]
  examples:
    read: [pg_dumpall --globals-only --no-role-passwords]
    change: [pg_dumpall -f all.sql]

pg_restore:
  does: read
  help: *pg-help
  paths: *pg-paths
  options:
    - *pg-login
    - *pg-contents
    - *pg-choosing
    - >-
      -d|--dbname= -f|--file=output-or-dash -l|--list -e|--exit-on-error -I|--index= -L|--use-list=read -P|--function=
      -T|--trigger= -1|--single-transaction --no-data-for-failed-tables --transaction-size=
  operands: read
  when:
    - {option: -d, does: change, why: loads an archive into a database}
    - {option: [-d, -c], does: destroy, why: drops objects before it restores them}
  examples:
    read: [pg_restore --list app.dump, pg_restore -s -f - app.dump]
    change: [pg_restore -d app app.dump, pg_restore -f app.sql app.dump]
    destructive: [pg_restore --clean -d app app.dump]

pg_isready:
  does: read
  help: *pg-help
  paths: *pg-paths
  env: *pg-env
  options: -d|--dbname= -h|--host=host -p|--port= -U|--username= -q|--quiet -t|--timeout=
  when: [*pg-string-option]
  examples:
    read: [pg_isready -h 127.0.0.1 -p 5432 -U postgres]
    change: [pg_isready -h db.example.com]

pg_lsclusters pg_config pg_controldata:
  does: read
  anyArgs: true
  paths: *pg-paths
  env: PGDATA
  examples:
    read: [pg_lsclusters -h, pg_config --version, /usr/lib/postgresql/16/bin/pg_controldata -D "$PGDATA"]
    change: [pg_controldata > control.txt]

pg_waldump:
  does: read
  help: *pg-help
  paths: *pg-paths
  options: >-
    -b|--bkp-details -B|--block= -e|--end= -f|--follow -F|--fork= -n|--limit= -p|--path=list -q|--quiet -r|--rmgr= -R|--relation=
    -s|--start= -t|--timeline= -w|--fullpage -x|--xid= -z|--stats=? --save-fullpage=write
  operands: read read
  examples:
    read: [pg_waldump -z 000000010000000000000001]
    change: [pg_waldump --save-fullpage=pages 000000010000000000000001]

pg_ctl:
  does: change
  help: *pg-help
  paths: *pg-paths
  env: PGDATA
  globals: >-
    -D|--pgdata= -s|--silent -t|--timeout= -w|--wait -W|--no-wait -c|--core-files -l|--log=output -m|--mode=
    -o|--options=!change -p=script
  commands:
    status: read
    start, reload, logrotate, init initdb: change
    restart: {does: change, why: restarts the server}
    promote: {does: destroy, why: ends replication for good}
    stop, kill: {does: destroy, why: stops the server, operands: text...}
  examples:
    read: [pg_ctl -D /var/lib/postgresql/data status]
    change: [pg_ctl reload, pg_ctl start -l server.log]
    destructive: [pg_ctl stop -m fast, pg_ctl promote]

pg_ctlcluster:
  does: change
  options: -f|--force -m|--mode= --foreground --stdlog --skip-systemctl-redirect --bindir=script -o|--options=!change
  operands: text...
  when:
    - {match: "9.*|1*|2* * status", does: read}
    - {match: "*-*|*/* * status", does: change}
    - {match: "*-*|*/* status", does: read}
    - {match: "status ...", count: 2-3, does: read}
    - {any: stop promote, does: destroy, why: stops the cluster or ends its replication}
  examples:
    read: [pg_ctlcluster 16 main status, pg_ctlcluster 16-main status]
    change: [pg_ctlcluster 16 main reload, pg_ctlcluster 16-main reload status]
    destructive: [pg_ctlcluster 16 main stop]

pg_basebackup pg_receivewal pg_recvlogical createdb createuser vacuumdb reindexdb clusterdb initdb pg_createcluster pg_upgradecluster pg_upgrade pg_amcheck:
  does: change
  why: changes a database or writes its files
  help: *pg-help
  paths: *pg-paths
  examples:
    read: [vacuumdb --help, pg_basebackup --version]
    change: [pg_basebackup -D /backup/base -X stream, createdb -O app app, createuser app, vacuumdb --all --analyze, reindexdb app]

dropdb dropuser pg_dropcluster pg_resetwal pg_rewind pg_archivecleanup vacuumlo:
  does: destroy
  why: removes a database, a role or their data
  help: *pg-help
  paths: *pg-paths
  examples:
    read: [dropdb --help]
    destructive: [dropdb --if-exists app, dropuser app, pg_dropcluster 16 main, pg_resetwal -f data]

pgbackrest:
  does: read
  globals: --stanza= --repo= --log-level-console= --log-level-stderr= --config=script
  commands:
    info: {does: read, options: --output= --set= --type=}
    repo-ls: {does: read, options: --output= --filter= --recurse --sort=, operands: text}
    help, version: {does: read, operands: text...}
    # check forces a WAL switch.
    backup, check, verify, annotate, archive-get, archive-push, start, stop, stanza-create, stanza-upgrade, server: change
    restore, expire, stanza-delete, repo-rm: {does: destroy, why: overwrites a database or removes backups}
  examples:
    read: [pgbackrest --stanza=main info --output=json]
    change: [pgbackrest --stanza=main --type=full backup, pgbackrest --stanza=main check]
    destructive: [pgbackrest --stanza=main restore --delta, pgbackrest expire]

patronictl:
  does: read
  help: --help
  options: -c|--config-file= -d|--dcs-url|--dcs=send -k|--insecure
  when:
    - {option: -c, unless: "-c=/etc/patroni.yml|/etc/patroni.yaml|/etc/patroni/patroni.yml|/etc/patroni/config.yml", does: change, why: loads a configuration that names hosts and programs}
  commands:
    list, topology: {does: read, options: --group= -e|--extended -t|--timestamp -f|--format= -W -w|--watch=, operands: text...}
    history: {does: read, options: --group= -f|--format=, operands: text}
    show-config, version: {does: read, options: --group=, operands: text...}
    dsn: {does: read, options: --group= -r|--role= -m|--member=, operands: text}
    edit-config, reload, restart, pause, resume, flush: change
    query: hidden
    failover, switchover, reinit, remove, demote-cluster, promote-cluster: {does: destroy, why: changes the leader or discards a member's data}
  examples:
    read: [patronictl -c /etc/patroni/patroni.yml list, patronictl history -f json]
    change: [patronictl pause main, patronictl -c /tmp/other.yml list]
    destructive: [patronictl failover main --force, patronictl reinit main db-2]

gitlab-patronictl:
  like: patronictl
  examples:
    read: [sudo gitlab-patronictl list]
    destructive: [gitlab-patronictl switchover]

_mysql:
  - &mysql-login >-
    -h|--host=host -P|--port= -S|--socket= -u|--user= -p|--password=? --protocol= --login-path= --no-defaults
    --defaults-file= --defaults-extra-file= --defaults-group-suffix= --default-character-set= --ssl --skip-ssl --ssl-mode=
    --ssl-ca= --ssl-capath= --ssl-cert= --ssl-key= --ssl-cipher= --ssl-crl= --ssl-crlpath= --ssl-verify-server-cert
    --skip-ssl-verify-server-cert --tls-version= --tls-ciphersuites= --get-server-public-key --server-public-key-path=
    --compression-algorithms= --zstd-compression-level= --enable-cleartext-plugin --debug-check --default-auth=!change
    --plugin-dir=script -v|--verbose
  - &mysql-help "-? --help -V --version --print-defaults"
  - &mysql-paths /usr/local/mysql/bin /opt/bitnami/mysql/bin /opt/bitnami/mariadb/bin
  - &mysql-env MYSQL_PWD MYSQL_TCP_PORT MYSQL_UNIX_PORT
  # An option file can hold any option, so only the usual ones are trusted.
  - &mysql-file
    option: --defaults-file
    unless: --defaults-file=/etc/mysql/debian.cnf|/etc/mysql/my.cnf|/etc/my.cnf|/root/.my.cnf
    does: change
    why: loads an option file that can name statements and programs to run
  - &mysql-extra-file
    option: --defaults-extra-file
    unless: --defaults-extra-file=/etc/mysql/debian.cnf|/etc/mysql/my.cnf|/etc/my.cnf|/root/.my.cnf
    does: change
    why: loads an option file that can name statements and programs to run

mysql mariadb:
  does: read
  help: *mysql-help
  paths: *mysql-paths
  env: *mysql-env
  options:
    - *mysql-login
    - >-
      -e|--execute=mysql -D|--database= -A|--no-auto-rehash --auto-rehash --auto-vertical-output -B|--batch --binary-as-hex
      --column-names -N|--skip-column-names --column-type-info -c|--comments --skip-comments -C|--compress --connect-timeout=
      --connect-expired-password -T|--debug-info -f|--force -H|--html -i|--ignore-spaces --line-numbers -L|--skip-line-numbers
      --max-allowed-packet= --max-join-size= --net-buffer-length= -b|--no-beep -o|--one-database --skip-pager --prompt= -q|--quick
      -r|--raw --reconnect --skip-reconnect -U|--safe-updates|--i-am-a-dummy --sandbox --select-limit= --show-warnings
      --sigint-ignore -s|--silent -t|--table -n|--unbuffered -E|--vertical -w|--wait -X|--xml --tee=output -G|--named-commands
      --binary-mode!change --local-infile=?!change --delimiter=!hidden --init-command=code --init-command-add=code --pager=?!hidden
  operands: text
  stdin: mysql/-e
  when: [*mysql-file, *mysql-extra-file]
  examples:
    read:
      - mysql -u root -p"x$password" -e 'show replica status\G'
      - mariadb -NB app -e 'select count(*) from `stock-items`'
      - sudo mysql --defaults-file=/etc/mysql/debian.cnf -e 'show databases'
      - echo 'show processlist' | mysql
    change:
      - mysql -e 'set global max_connections = 500'
      - mysql -e "select 1 into outfile '/tmp/x'"
      - mysql -e 'select f' -e '((select 1))'
      - mysql app < dump.sql
      - mysql --defaults-file=/tmp/my.cnf -e 'select 1'
    destructive:
      - mysql -e 'drop database app'
      - mysql -e 'system id'
      - mysql --init-command='drop table t' -e 'select 1'

mysqladmin mariadb-admin:
  does: change
  help: *mysql-help
  paths: *mysql-paths
  env: *mysql-env
  options:
    - *mysql-login
    - >-
      -c|--count= -i|--sleep= -r|--relative -s|--silent -E|--vertical -w|--wait=? -f|--force -C|--compress -l|--local -b|--no-beep
      --connect-timeout= --shutdown-timeout= --show-warnings --debug-info
  operands: text...
  when:
    - *mysql-file
    - *mysql-extra-file
    - {all: ping status stat extended-status extended ext processlist proc variables var version ver, does: read}
    - {any: dr* sh*, does: destroy, why: drops a database or stops the server}
  examples:
    read: [mysqladmin -u root ping, mysqladmin -i 1 -c 3 processlist status]
    change: [mysqladmin flush-logs, mysqladmin status kill 7]
    destructive: [mysqladmin -f drop app, mysqladmin shutdown]

mysqldump mariadb-dump:
  does: read
  help: *mysql-help
  paths: *mysql-paths
  env: *mysql-env
  options:
    - *mysql-login
    - >-
      -A|--all-databases -Y|--all-tablespaces -y|--no-tablespaces -B|--databases --tables --add-drop-database --add-drop-table
      --skip-add-drop-table --add-drop-trigger --add-locks --skip-add-locks --allow-keywords -i|--comments --skip-comments
      --column-statistics=? --compact --compatible= -c|--complete-insert -C|--compress -a|--create-options -K|--disable-keys
      --dump-date --skip-dump-date -E|--events -e|--extended-insert --skip-extended-insert -f|--force --flush-privileges --gtid
      --hex-blob --ignore-database= --ignore-table= --ignore-table-data= --insert-ignore -l|--lock-tables=? --skip-lock-tables
      --max-allowed-packet= --max-statement-time= --net-buffer-length= --no-autocommit -n|--no-create-db -t|--no-create-info
      -d|--no-data -N|--no-set-names --opt --skip-opt --order-by-primary -q|--quick -Q|--quote-names --replace -R|--routines
      --set-charset --set-gtid-purged= --single-transaction --system= --triggers --skip-triggers --tz-utc --skip-tz-utc -X|--xml
      -r|--result-file=output --log-error=output -T|--tab=write!change -F|--flush-logs!change -x|--lock-all-tables!change
      --master-data|--source-data=?!change --dump-slave|--dump-replica=?!change -w|--where=!change --init-command=code
      --delete-master-logs|--delete-source-logs!destroy
  operands: text...
  when: [*mysql-file, *mysql-extra-file]
  examples:
    read: [mysqldump --no-data --single-transaction app orders]
    change: [mysqldump app > app.sql, mysqldump -r app.sql app, mysqldump --flush-logs app, mysqldump -w 'f()' app]
    destructive: [mysqldump --delete-master-logs -A]

mysqlshow mariadb-show:
  does: read
  help: *mysql-help
  paths: *mysql-paths
  env: *mysql-env
  options: [*mysql-login, --count -C|--compress -i|--status -k|--keys -t|--show-table-type]
  operands: text text text
  when:
    - *mysql-file
    - *mysql-extra-file
    - {any: "*`* *'*", does: hidden, why: puts a name with a quote into its SQL}
  examples:
    read: [mysqlshow --status app]
    destructive: ["mysqlshow --count app 't` where f() #'"]

# Even a check records its result in the table, and marks the table if it is corrupt.
mysqlcheck mariadb-check mysqlimport mariadb-import mysql_upgrade mariadb-upgrade mysql_secure_installation mariadb-secure-installation:
  does: change
  why: locks or changes tables
  help: *mysql-help
  paths: *mysql-paths
  examples:
    read: [mysqlcheck --version]
    change: [mysqlcheck --auto-repair -A, mysqlimport app orders.txt]

mysqlbinlog mariadb-binlog:
  does: read
  help: *mysql-help
  paths: *mysql-paths
  env: *mysql-env
  options:
    - *mysql-login
    - >-
      --base64-output= -d|--database= -T|--table= -D|--disable-log-bin -B|--flashback -F|--force-if-open -f|--force-read
      -H|--hexdump -o|--offset= -R|--read-from-remote-server -s|--short-form --server-id= --set-charset= --start-datetime=
      --stop-datetime= -j|--start-position= --stop-position= -t|--to-last-log -c|--verify-binlog-checksum --rewrite-db=
      --include-gtids= --exclude-gtids= --skip-gtids --print-table-metadata --print-row-count -r|--result-file=output
      -l|--local-load=write --raw!change --stop-never!change
  operands: read...
  when: [*mysql-file, *mysql-extra-file]
  examples:
    read: [mysqlbinlog -v --base64-output=decode-rows binlog.000042]
    change: [mysqlbinlog -R --raw binlog.000042, mysqlbinlog -r out.sql binlog.000042]

sqlite3:
  does: change
  why: creates its file if that is missing (add -readonly, unless the name ends in .db or .sqlite)
  syntax: single-dash
  options: >-
    -ascii|--ascii -bail|--bail -batch|--batch -box|--box -column|--column -csv|--csv -echo|--echo -header|--header
    -noheader|--noheader -html|--html -json|--json -line|--line -list|--list -markdown|--markdown -quote|--quote -table|--table
    -tabs|--tabs -newline|--newline= -nullvalue|--nullvalue= -separator|--separator= -readonly|--readonly -safe|--safe
    -stats|--stats -nofollow|--nofollow -deserialize|--deserialize -maxsize|--maxsize= -mmap|--mmap= -lookaside=text+text
    -pagecache=text+text -help|--help -version|--version -cmd|--cmd=sqlite -init|--init=script -append|--append!change
    -zip|--zip!change -vfs|--vfs=!change -A!change
  operands: read sqlite...
  stdin: sqlite
  when:
    - {option: -readonly, does: read}
    - {count: 0, does: read}
    # The worst that a mistyped name of this sort can leave is an empty database.
    - {match: "*.db|*.db3|*.sqlite|*.sqlite3|*.sqlitedb|:memory: ...", does: read}
    - {match: "file:* ...", unless: -readonly, does: change, why: creates the file that the URI names}
  examples:
    read:
      - sqlite3 app.db .tables
      - sqlite3 -readonly -header -column app.db 'select * from users limit 5' 'pragma integrity_check'
      - sqlite3 -cmd '.mode csv' app.db <<< 'select 1;'
    change: [sqlite3 /etc/nologin .tables, sqlite3 app.db vacuum, sqlite3 app.db '.backup copy.db', sqlite3 app.db < schema.sql, sqlite3 -init setup.sql app.db .tables]
    destructive: [sqlite3 app.db 'delete from users', sqlite3 app.db '.shell id', sqlite3 -cmd 'drop table t' app.db .tables]

redis-cli valkey-cli keydb-cli:
  does: read
  syntax: single-dash ordered no-dashdash
  paths: /opt/gitlab/embedded/bin /opt/bitnami/redis/bin
  env: REDISCLI_AUTH VALKEYCLI_AUTH
  options: >-
    -h=host -p= -s= -a|--pass= --user= --askpass -u=send -n= -r= -i= -t= -2 -3 -4 -6 -c -d= -D= -e --tls --sni= --cacert=
    --cacertdir= --insecure --cert= --key= --tls-ciphers= --tls-ciphersuites= --raw --no-raw --quoted-input --csv --json
    --quoted-json --show-pushes= --verbose --no-auth-warning --stat --latency --latency-history --latency-dist
    --intrinsic-latency= --bigkeys --memkeys --memkeys-samples= --keystats --keystats-samples= --hotkeys --scan --pattern=
    --quoted-pattern= --count= --cursor= --top= --help -v|--version -x!change -X=!change --rdb=output!change
    --functions-rdb=output!change --replica|--slave!change --lru-test=!change --pipe!hidden --pipe-timeout= --eval=script
    --ldb!hidden --ldb-sync-mode!hidden --cluster=
  operands: redis...
  stdin: redis/--scan/--stat/--bigkeys/--memkeys/--hotkeys/--keystats/--latency/--cluster/-x/-X/--eval/-v/--help
  when:
    - {option: --cluster, operands: host}
    # A service that reads lines, such as memcached, would run each of the words as a command.
    - {option: -p, unless: -p=63*|64*|70*|71*|163*|263*|300*, does: send, why: connects to a port that Redis does not usually have}
    - {option: -s, unless: -s=*redis*|*valkey*|*keydb*|*sentinel*, does: send, why: connects to a socket that is not named for Redis}
    - {option: -s=*..* -h=*/*, does: send, why: connects to a socket that is not named for Redis}
    - {option: --cluster, unless: --cluster=check|info|help, does: change, why: changes the cluster}
    - {option: --cluster=call|del-node, does: destroy, why: runs a command on every node or removes one}
  examples:
    read:
      - redis-cli -a "$password" -p 6380 info replication
      - redis-cli -n 2 lrange jobs 0 -1
      - redis-cli ttl "$key"
      - redis-cli --scan --pattern 'session:*'
      - redis-cli --cluster check 127.0.0.1:7000
      - echo 'slowlog get 10' | redis-cli
    change:
      - redis-cli -p 11211 echo flush_all
      - redis-cli -s /run/memcached.sock echo flush_all
      - redis-cli config set maxmemory 1gb
      - redis-cli --rdb dump.rdb
      - redis-cli -h cache.example.com ping
      - redis-cli --cluster rebalance 127.0.0.1:7000
    destructive: [redis-cli FLUSHALL, echo flushdb | redis-cli, redis-cli eval 'return 1' 0, cat commands | redis-cli --pipe]

gitlab-redis-cli:
  like: redis-cli
  paths: /opt/gitlab/bin
  examples:
    read: [sudo gitlab-redis-cli role]
    destructive: [gitlab-redis-cli del key]

_mongo:
  - &mongo-login >-
    --port= -u|--username= -p|--password= --authenticationDatabase= --authenticationMechanism= --quiet --ssl --tls
    --sslCAFile= --tlsCAFile= --sslPEMKeyFile= --tlsCertificateKeyFile=

mongosh mongo:
  does: read
  help: -h --help --version
  options:
    - *mongo-login
    - --host=host --eval=mongo -f|--file=script --json=? --norc --nodb --verbose --apiVersion= --shell!hidden
  operands: text script...
  stdin: mongo/-f # an empty --eval counts as none
  when:
    - {any: "*:* */* *.*", does: send, why: has an address or a script in place of a database name}
    - option: --port=-* -u=-* -p=-* --authenticationDatabase=-* --authenticationMechanism=-* --sslCAFile=-* --tlsCAFile=-* --sslPEMKeyFile=-* --tlsCertificateKeyFile=-* --apiVersion=-* --host=-*
      does: hidden
      why: takes a value that starts with a dash as another option
  examples:
    read: [mongosh --quiet --eval 'rs.status()', "mongosh app --eval 'db.orders.countDocuments({paid: true})'"]
    change: ["mongosh app --eval 'db.orders.insertOne({})'", mongosh app setup.js, mongosh mongodb://db.example.com --eval 'db.stats()']
    destructive: [mongosh app --eval 'db.dropDatabase()', mongosh --eval 'load("x.js")', mongosh -p -f script]

mongostat mongotop:
  does: read
  help: --help --version
  options:
    - *mongo-login
    - -h|--host=host --uri=send -n|--rowcount= --json --all --noheaders --locks --humanReadable=? -o= -O=
  operands: text
  when:
    - {any: "*:*", does: send, why: has a connection string that can name any host}
  examples:
    read: [mongostat -n 5 2, mongotop --json -n 1]
    change: [mongostat --uri mongodb://db.example.com]

mongodump mongoexport:
  does: change
  why: writes a dump
  help: --help --version
  options: -o|--out=output-or-dash --archive=?output-or-dash
  examples:
    read: [mongodump --version]
    change: [mongodump --db app --out /backup]

mongorestore mongoimport:
  does: change
  why: loads data into a database
  help: --help --version
  options: --drop!destroy
  examples:
    change: [mongorestore /backup]
    destructive: [mongorestore --drop /backup]

etcdctl:
  does: read
  help: -h --help
  # With --, watch runs a command.
  syntax: no-dashdash
  env: ETCDCTL_API ETCDCTL_CACERT ETCDCTL_CERT ETCDCTL_KEY ETCDCTL_USER ETCDCTL_PASSWORD
  globals: >-
    --endpoints=host --cacert= --cert= --key= --user= --password= -w|--write-out= --hex --debug --command-timeout= --dial-timeout=
    --keepalive-time= --keepalive-timeout= --insecure-skip-tls-verify=? --insecure-transport=? -d|--discovery-srv=send
  commands:
    get:
      does: read
      options: >-
        --prefix --from-key --keys-only --count-only --print-value-only --limit= --rev= --order= --sort-by= --consistency=
        --min-mod-rev= --max-mod-rev= --min-create-rev= --max-create-rev=
      operands: text text
    watch: {does: read, options: --prefix --prev-kv --rev= --progress-notify, operands: text text}
    version: read
    endpoint: {does: read, globals: --cluster, commands: {"health, status": read, hashkv: {does: read, options: --rev=}}}
    member: {does: read, commands: {list: {does: read, options: --consistency=}, "add, promote, update": change, remove: destroy}}
    alarm: {does: read, commands: {list: read, disarm: change}}
    auth: {does: read, commands: {status: read, "enable, disable": change}}
    lease: {does: read, commands: {list: read, timetolive: {does: read, options: --keys, operands: text}, "grant, keep-alive": change, revoke: destroy}}
    user, role:
      does: read
      commands:
        list: read
        get: {does: read, options: --detail, operands: text}
        add, passwd, grant-role, revoke-role, grant-permission, revoke-permission: change
        delete: destroy
    snapshot: {does: read, commands: {status: {does: read, operands: read}, save: {does: files, operands: write}, restore: destroy}}
    put, defrag, move-leader, make-mirror, elect, check, downgrade: change
    del, compaction: {does: destroy, why: removes keys or their history}
    txn, lock: hidden
  examples:
    read:
      - ETCDCTL_API=3 etcdctl --endpoints=https://127.0.0.1:2379 --key /etc/etcd/peer.key endpoint status --cluster -w table
      - etcdctl get /registry --prefix --keys-only
    change: [etcdctl put a 1, etcdctl defrag, etcdctl snapshot save etcd.db, etcdctl watch a -- reboot]
    destructive: [etcdctl del / --prefix, etcdctl member remove 8e9e05c52164694d]

_rabbitmq:
  - &rabbitmq-options -n|--node=send -p|--vhost= -q|--quiet -s|--silent -t|--timeout= -l|--longnames --formatter= --no-table-headers

rabbitmqctl:
  does: read
  help: --help --version
  globals: *rabbitmq-options
  commands:
    ? >-
      status, cluster_status, environment, report, version, help, ping, node_health_check, list_queues, list_exchanges, list_bindings,
      list_connections, list_channels, list_consumers, list_unresponsive_queues, list_users, list_vhosts, list_permissions,
      list_user_permissions, list_topic_permissions, list_user_topic_permissions, list_policies, list_operator_policies,
      list_parameters, list_global_parameters, list_vhost_limits, list_user_limits, list_feature_flags, list_ciphers, list_hashes
    : {does: read, options: --online --offline --local, operands: text...}
    ? >-
      stop, stop_app, shutdown, reset, force_reset, purge_queue, delete_queue, delete_vhost, delete_user, forget_cluster_node,
      close_all_connections, suspend_listeners
    : {does: destroy, why: stops the broker or removes its data}
    eval, eval_file, exec: hidden
  examples:
    read: [rabbitmqctl -q list_queues -p / name messages, rabbitmqctl cluster_status]
    change: [rabbitmqctl add_user app secret, rabbitmqctl clear_policy ha]
    destructive: [rabbitmqctl purge_queue jobs, rabbitmqctl eval 'halt().']

consul:
  does: read
  help: -h -help --help -v -version --version
  syntax: single-dash
  env: CONSUL_HTTP_TOKEN CONSUL_CACERT CONSUL_CLIENT_CERT CONSUL_CLIENT_KEY
  globals: -http-addr=host -token= -token-file= -ca-file= -ca-path= -client-cert= -client-key= -tls-server-name= -datacenter= -stale -namespace= -partition=
  commands:
    version: {does: read, options: -format=}
    info: read
    members: {does: read, options: -detailed -wan -status= -segment= -filter=}
    monitor: {does: read, options: -log-level= -log-json}
    rtt: {does: read, options: -wan, operands: text text}
    validate: {does: read, options: -quiet -config-format=, operands: read...}
    catalog:
      does: read
      commands:
        datacenters, nodes, services: {does: read, options: -detailed -near= -node-meta= -service= -filter= -node= -tags}
    kv:
      does: read
      commands:
        get, export: {does: read, options: -base64 -detailed -keys -recurse -separator=, operands: text}
        put, import: change
        delete: destroy
    operator:
      does: read
      commands:
        raft: {does: read, commands: {list-peers: {does: read, options: -detailed}, transfer-leader: change, remove-peer: destroy}}
        autopilot: {does: read, commands: {"get-config, state": {does: read, options: -format=}, set-config: change}}
    config: {does: read, commands: {"list, read": {does: read, options: -kind= -name= -filter=}, write: change, delete: destroy}}
    intention: {does: read, commands: {"list, get, check, match": {does: read, options: -source -destination, operands: text...}, create: change, delete: destroy}}
    acl:
      does: read
      commands:
        policy, role, token:
          does: read
          commands: {"list, read": {does: read, options: -id= -accessor-id= -name= -self -meta -format=}, delete: destroy}
    snapshot: {does: read, commands: {inspect: {does: read, options: -format=, operands: read}, save: {does: files, operands: write}, restore: destroy}}
    services: {does: read, commands: {register: change, deregister: destroy}}
    agent, join, reload, maint, event, keyring, login, logout: change
    leave, force-leave: {does: destroy, why: takes a node out of the cluster}
    exec, lock, watch: hidden
  examples:
    read: [consul members -wan, consul operator raft list-peers, consul kv get -recurse service/, consul catalog services -tags]
    change: [consul kv put a 1, consul reload, consul snapshot save consul.snap]
    destructive: [consul leave, consul kv delete -recurse service/, consul exec uptime]

vtysh:
  does: read
  help: -h --help
  options: >-
    -c|--command=vtysh -d|--daemon= -E|--echo -n|--noerror -N|--pathspace= -u|--user -t|--timestamp -C|--dryrun -m|--markfile
    -f|--inputfile=script -b|--boot!change -w|--writeconfig!change -H|--histfile=output --vty_socket= --config_dir=script
  stdin: vtysh/-c/-f/-b/-w
  examples:
    read: [sudo vtysh -c 'show bgp summary json', vtysh -d zebra -c 'sh ip ro' -c 'show running-config | include bgp']
    change: [vtysh -c 'show version' -c 'configure terminal', vtysh -c 'write memory', vtysh -f frr.conf, vtysh -b]
    destructive: [vtysh -c 'clear ip bgp *', vtysh -c start-shell]

birdc birdc6 birdcl:
  does: read
  options: -s= -v -l -r
  operands: bird...
  stdin: bird
  examples:
    read: [birdc show protocols all, birdc -s /run/bird/bird.ctl 'show route count']
    change: [birdc configure, birdc enable upstream]
    destructive: [birdc disable upstream, echo down | birdc]
mysqldumpslow mariadb-dumpslow:
  does: change
  why: takes a name that is not plain for a command
  help: --help
  syntax: single-dash
  options: -s= -t= -r -a -n= -l -v|--verbose
  operands: read...
  when:
    - {all: <name>, count: 1+, does: read}
  examples:
    read: [mysqldumpslow -s t -t 10 /var/log/mysql/slow.log]
    change: ["mysqldumpslow 'id |'"]
repmgr:
  does: change
  help: --help -V --version
  commands:
    cluster: {does: change, commands: {"show, event": {does: read, options: --compact --csv --all --limit=}}}
    node, service: {does: change, commands: {status: {does: read, options: --csv}}}
  examples:
    read: [repmgr cluster show]
    change: [repmgr standby promote, repmgr -f ./a.conf cluster show]
nodetool:
  does: change
  options: -h|--host=host -p|--port= -u|--username= -pw|--password=
  syntax: single-dash
  commands:
    ? >-
      status, info, ring, version, describecluster, gossipinfo, netstats, tpstats, compactionstats, compactionhistory,
      tablestats cfstats, tablehistograms, proxyhistograms, listsnapshots, statusbinary, statusgossip, getendpoints
    : {does: read, options: -H|--human-readable, operands: text...}
    decommission, removenode, assassinate, drain, stopdaemon, clearsnapshot, truncatehints:
      {does: destroy, why: takes a node out or deletes its data}
  examples:
    read: [nodetool status, nodetool tablestats -H app]
    change: [nodetool repair, nodetool -h db.example status]
    destructive: [nodetool decommission]
rabbitmq-diagnostics:
  does: read
  help: --help --version
  globals: *rabbitmq-options
  commands:
    ? >-
      status, cluster_status, ping, alarms, listeners, environment, memory_breakdown, server_version, erlang_version,
      check_running, check_alarms, check_local_alarms, check_port_connectivity, check_virtual_hosts, is_running, log_location
    : {does: read, options: --unit=}
  examples:
    read: [rabbitmq-diagnostics -q check_running]
    change: [rabbitmq-diagnostics remote_shell]
clickhouse-client cqlsh:
  does: change
  why: runs statements that are not examined
  help: --help --version
  options: -q|--query|-e|--execute=
  when: [{option: -q=(i)*drop*|(i)*truncate*|(i)*delete*, does: destroy, why: may delete data}]
  examples:
    change: ["clickhouse-client -q 'SELECT 1'"]
    destructive: ["clickhouse-client --query 'DROP TABLE t'"]
xtrabackup mariabackup mongod redis-server pgbouncer:
  does: change
  why: starts a server or writes a backup
  help: --version
  examples:
    read: [redis-server --version]
    change: [xtrabackup --backup]
