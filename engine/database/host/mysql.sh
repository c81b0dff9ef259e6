# d_client PROGRAM ARGUMENT... runs one of MySQL's clients, logged in. Option
# files still say how to connect, so the arguments undo what else they could set.
d_client() {
	# A password in ~/.my.cnf would win over this one.
	[ -z "$d_password" ] || export MYSQL_PWD="$d_password"
	[ -z "$d_password" ] || [ -n "$d_docker" ] || export HOME=/nonexistent
	# To these clients, localhost means the socket whatever the port.
	case ${d_host:-localhost},$d_socket,$d_port in localhost,,?*) d_host=127.0.0.1 ;; esac
	d_run "$@" --default-character-set=utf8mb4 --skip-force ${d_host:+"--host=$d_host"} ${d_port:+"--port=$d_port"} \
		${d_socket:+"--socket=$d_socket"} ${d_user:+"--user=$d_user"} ${d_name:+"$d_name"}
}

# Only XML tells NULL from 'NULL'. A new connection would not be read-only.
d_ask() {
	d_client "$d_program" --batch --xml --quick --binary-mode --binary-as-hex --skip-reconnect --local-infile=0 \
		--skip-html --skip-safe-updates --skip-line-numbers \
		--init-command='SET SESSION TRANSACTION READ ONLY' --connect-timeout=10 --max-allowed-packet=1G
}

# A value's own < and > are escaped, so none of its lines can pass for a tag.
d_query() {
	d_find mariadb mysql
	d_report d_ask | d_page '
		$0 == "  </row>" { endRow(); next }
		/^\t<field / || inField { inField = !/(<\/field|\/)>$/; if (wanted()) print }'
}

d_dump() {
	[ -n "$d_name" ] || d_fail "no database name was found to dump; give database in the registry"
	d_find mariadb-dump mysqldump
	d_client "$d_program" --single-transaction --quick --routines --events --triggers --hex-blob --no-tablespaces \
		--comments --skip-no-data --skip-no-create-info --max-allowed-packet=1G
}
