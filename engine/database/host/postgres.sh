# d_client PROGRAM ARGUMENT... runs one of PostgreSQL's clients, logged in.
d_client() {
	if [ -n "$d_password" ]; then
		export PGPASSWORD="$d_password"
		# A host's default socket wants a peer, not a password.
		[ -n "$d_host$d_socket$d_beside$PGHOST" ] || d_host=localhost
	fi
	d_host=${d_socket:-$d_host}
	export PGAPPNAME=postern PGCONNECT_TIMEOUT="${PGCONNECT_TIMEOUT:-10}"
	d_run "$@" --no-password ${d_host:+"--host=$d_host"} ${d_port:+"--port=$d_port"} \
		${d_user:+"--username=$d_user"} ${d_name:+"--dbname=$d_name"}
}

d_query() {
	d_find psql
	d_client psql --no-psqlrc --quiet
}

# It takes one snapshot. Without a limit it would queue behind a lock for ever.
d_dump() {
	d_find pg_dump
	d_client pg_dump --lock-wait-timeout=60000
}
