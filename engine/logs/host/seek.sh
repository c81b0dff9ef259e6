# Finds a cursor's line among a file and its rotations.

# l_sum is sum in record.go, of such a slice. Not every busybox has cksum.
l_sum() {
	l_slice "$1" "$2" | tr '\000' '\032' | awk '
		BEGIN { for (i = 1; i < 256; i++) code[sprintf("%c", i)] = i }
		{ for (i = NR == 1; i <= length($0); i++) sum = (sum * 257 + (i ? code[substr($0, i, 1)] : 10)) % 4294967291 }
		END { printf "%.0f", sum }'
}

l_has_the_line() {
	set -- $l_at
	[ -n "$l_unpack" ] || [ "$l_size" -gt "$4" ] || return
	[ "$(l_sum 0 "$3")" = "$2" ] && [ "$(l_sum "$4" "$7")" = "$6" ]
}

# l_seek sets l_start to the file that has the cursor's line. Of several, it is
# the one with the same inode, or else the newest.
l_seek() {
	for l_same in 1 0; do
		for l_start in $l_chain; do
			l_open "$l_start" >/dev/null && [ $((l_inode == ${l_at%% *})) = $l_same ] && l_has_the_line && return
		done
	done
	return 1
}
