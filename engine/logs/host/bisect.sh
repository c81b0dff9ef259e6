# l_bisect moves l_place back to shortly after the last line before until.
l_bisect() {
	l_low=0
	while [ $((l_place - l_low)) -gt 262144 ]; do
		l_middle=$(((l_low + l_place) / 2))
		l_scanned "$(l_want=1 l_read $l_middle $((l_middle + 32768)) -v "end=$l_size" -v widest=1)" >/dev/null
		if [ "$l_state" = late ]; then l_place=$l_edge; else l_low=$l_middle; fi
	done
}
