# Searches back through a file with grep, which is many times faster than awk.
# grep only picks lines for awk, and whatever is unusual is left to l_advance.
#
# Given: l_sees_nul (true if the pattern could match what stands for a NUL).

# l_sift reads the matches in a wide stretch before l_place, and then all of its
# first lines, which give the edge and show that the file has not shrunk. If it
# fails it has printed nothing.
l_sift() {
	[ -z "$l_since$l_until" ] && [ -n "$l_has_newest" ] || return
	# Where matches are this close, the next window should fill the page.
	[ $((l_lines * 4)) -lt $l_want ] || return
	[ -n "$l_offsets" ] || { l_offsets=0; [ "$(echo x | grep -abE -e x 2>/dev/null)" != 0:x ] || l_offsets=1; }
	l_reach $((l_offsets ? (l_width * 16 < l_widest ? l_width * 64 : l_widest * 4) : l_width))
	l_high=$((l_low + l_block * 4))
	[ $l_high -lt $l_place ] || return

	l_most=$((l_block * 64))
	l_picked=$({
		l_matches | tail -c $l_most | tr '\000' '\032' | l_parse $l_low $l_place -v end=-1 -v "picked=$l_most" -v "after=$l_high"
	} 3>&1 2>/dev/null)
	case $l_picked in S?wider* | [!S]* | '') return 1 ;; esac
	l_opening=$(l_read $l_low $l_high -v "end=$l_size" -v part=1)
	case $l_opening in S?wider*) return 1 ;; esac
	for l_records in "$l_picked" "$l_opening"; do
		l_scanned "$l_records"
		l_tally
	done
	l_pace
}

# l_matches prints an empty line, and then each match after its offset.
l_matches() {
	echo
	if [ $l_sees_nul = true ]; then
		l_stretch | { tr '\000' '\032' || echo failed >&3; } | l_pick
	else
		l_stretch | l_pick
	fi
}

l_stretch() { (l_slice $l_low $((l_place - l_low))) || echo failed >&3; }

# Without plain offsets, as in busybox or in colour, grep can only tell that there is no match.
l_pick() {
	if [ $l_offsets = 1 ]; then grep -abE -e "$l_grep" && return; else grep -qE -e "$l_grep"; fi
	[ $? = 1 ] || echo failed >&3
}
