# What every script of the db tool starts with.
#
# Given, each possibly empty: d_user, d_name, d_host, d_port, d_socket, d_as (the
# account for sudo -u) and d_docker (the container, if this script is outside it).

# The profile's aliases and options are for the account's own commands.
\unalias -a
set +aefuvxC

d_fail() {
	printf '%s\n' "$*" >&2
	exit 1
}

# d_run replaces the shell with a client. A password reaches it by name, never as an argument.
d_run() {
	if [ -n "$d_docker" ]; then
		docker exec -i -e PGPASSWORD -e MYSQL_PWD "$d_docker" "$@"
	elif [ -n "$d_as" ]; then
		# That account may not be able to enter ours.
		cd / && sudo -n -H -u "$d_as" -- "$@"
	else
		exec "$@"
	fi
}

# d_find sets d_program to the first of the programs that is installed.
d_find() {
	for d_program; do
		if [ -z "$d_docker" ]; then
			command -v "$d_program" >/dev/null && return
		elif [ $# = 1 ]; then
			return
		else
			docker exec "$d_docker" sh -c "command -v $d_program" >/dev/null </dev/null && return
		fi
	done
	d_fail "$1 is not installed or not on the PATH; install it, or give the database's container in the registry"
}
