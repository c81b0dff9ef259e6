# The containers are read one after another, so all are cut off at one moment:
# otherwise a late line of the last would put the cursor past one of the first.
l_cutoff=$(date -u +%Y-%m-%dT%H:%M:%S.%N)
case ${l_cutoff#*.} in ?????????) ;; *) l_cutoff=${l_cutoff%.*}.000000000 ;; esac

l_ids=$(l_compose ps -a -q ${l_target:+"$l_target"}) ||
	l_fail "Compose cannot list that in $PWD; set cwd to the project's directory, and target to a service or nothing"
[ -n "$l_ids" ] || l_fail "Compose has no container for that in $PWD; has it been started?"
l_names=$(docker inspect --format '{{printf "%.12s" .Id}}{{.Name}}' $l_ids) || exit
for l_name in $l_names; do
	printf 'F\t\t%s\n' "${l_name#*/}"
	l_container "${l_name%%/*}" "${l_name%%/*}" "${l_cutoff}Z"
done
