# Finds out what l_target names. Unless that is l_kind, as which the call was
# judged, the script ends here so that the call can be judged again.

l_is_container() {
	# Docker takes any start of an id, which a name such as "db" could be.
	l_said=$(docker container inspect --format '{{.Name}}' -- "$l_target" 2>&1) &&
		{ [ "${l_said##*/}" = "$l_target" ] || [ ${#l_target} -ge $l_shortest_id ]; }
}

l_is_compose() {
	set -- compose.y*ml docker-compose.y*ml
	[ -e "$1" ] || [ -e "$2" ] || [ -n "$COMPOSE_FILE" ] || return
	[ -n "$(l_compose ps -a -q "$l_target" 2>/dev/null)" ]
}

l_is_unit() {
	systemctl cat -- "$l_target" >/dev/null 2>&1 || [ -n "$(journalctl -q -n 1 "--unit=$l_target" 2>/dev/null)" ]
}

l_is_file() { [ -f "./$l_target" ]; }

l_said=
for l_found in $l_kinds ''; do
	[ -n "$l_found" ] || break
	! "l_is_$l_found" || break
done
case $l_found,$l_said in
,*'ermission denied'*) l_fail "no unit or file is named $l_target, and Docker refuses this account; try sudo: true" ;;
,*) l_fail "no container, Compose service, unit or file is named $l_target; for a Compose service, set cwd to its project" ;;
esac
[ "$l_found" = "$l_kind" ] || { printf 'K\t%s\t\n' "$l_found" && exit; }
