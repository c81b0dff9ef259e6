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

# A new connection would not be read-only.
d_ask() {
	d_client "$d_program" --batch "$@" --quick --binary-mode --binary-as-hex --skip-reconnect --local-infile=0 \
		--skip-html --skip-safe-updates --skip-line-numbers \
		--init-command='SET SESSION TRANSACTION READ ONLY' --connect-timeout=10 --max-allowed-packet=1G
}

# recheck.go says why there are two forms. As tabs, a row is one line, the last line
# is d_report's, and "verbose" in an option file puts the statements first.
# In XML a value's < and > are escaped, so it cannot pass for a tag.
d_query() {
	read -r d_form
	d_find mariadb mysql
	if [ "$d_form" = tabs ]; then
		d_report d_ask --skip-xml --skip-table --skip-vertical --skip-raw --skip-column-names \
			--skip-show-warnings --skip-column-type-info | d_page '
			NR == 2 && line ~ /^-+$/ && /^SET SESSION group_concat/ { echoing = 1 }
			echoing && /^EXECUTE postern/ { executing = 1 }
			echoing && executing && /^-+$/ { echoing = 0; echoed = NR + 2 }
			NR > 1 && NR > echoed && !echoing { if (wanted()) print "\t" line; endRow() }
			{ line = $0 }'
		return
	fi
	d_report d_ask --xml | d_page '
		$0 == "  </row>" { endRow(); next }
		/^\t<field / || inField { inField = !/(<\/field|\/)>$/; if (wanted()) print }'
}

d_dump() {
	[ -n "$d_name" ] || d_fail "no database name was found to dump; give database in the registry"
	d_find mariadb-dump mysqldump
	d_client "$d_program" --single-transaction --quick --routines --events --triggers --hex-blob --no-tablespaces \
		--comments --skip-no-data --skip-no-create-info --max-allowed-packet=1G
}
