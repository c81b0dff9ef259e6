# Docker takes any start of an id, which a name such as "db" could be.
case $l_target in *[!0-9a-f]*) ;; *)
	l_name=$(docker container inspect --format '{{.Name}}' -- "$l_target") || exit
	[ "${l_name##*/}" = "$l_target" ] || [ ${#l_target} -ge $l_shortest_id ] || l_fail "no container is named $l_target"
	l_really "${l_name##*/}"
	;;
esac
l_container "$l_target" 000000000000
