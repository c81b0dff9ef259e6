# Reads containers' logs. l_at is "TIME CONTAINER ORDINAL".
#
# Docker finds the last lines at once, but searches for a time from the start.
# So this asks for ever more of the last lines until they reach far enough.

command -v docker >/dev/null || l_fail 'this host has no docker program'

l_in_dockers_form() {
	[ -z "$1" ] || date -u -d "@$1" "+%Y-%m-%dT%H:%M:%S.$2Z"
}
l_from= l_to=
[ -z "$l_since$l_until" ] || l_from=$(l_in_dockers_form $l_since) l_to=$(l_in_dockers_form $l_until)

# l_container reads the container $1, whose place among the others is $2.
l_container() {
	l_tail=$((l_want + 50)) l_state=wider
	[ -z "$l_at$l_grep$l_until" ] || l_tail=$((l_tail + l_want))
	while [ "$l_state" = wider ]; do
		l_scanned "$(l_source l_logs "$1" | tr '\000' '\032' |
			awk -v "tail=$l_tail" -v "id=$2" -v "from=$l_from" -v "to=$l_to" -v "now=$3" "$l_awk")"
		l_tail=$((l_tail * 16))
	done
}

l_logs() { docker logs --timestamps "--tail=$l_tail" -- "$1" 2>&1; }
