# Reads the bytes from..to of one file.
#
# Given: from, to, end (the file's size, or -1 if it is being unpacked), skip
# (where to begin in such a stream), live (the file may still grow), widest (no
# wider window will follow), part (the window was cut short, perhaps within a
# line) and lenient (the log is known to have timestamps). With picked, the input
# is at most that many bytes from the end of l_matches in sift.sh, and only lines
# that reach beyond the offset after are read.
#
# The state is "on" (go on from the edge), "blank" (the same, but no line ended
# here), "wider" (try again with more), "past" (the rest is out of the range of
# time), "late" (all of this is after until), "untimed" or "short" (the file has
# shrunk).
BEGIN {
	position = edge = from
	timed = has_since || has_until
	state = "on"
}

picked {
	received += length($0) + 1
	if (NR == 1) next
	position = from + substr($0, 1, index($0, ":") - 1)
	$0 = substr($0, index($0, ":") + 1)
	if (position + length($0) < after) next
}

{
	start = position
	position += length($0) + 1
	if (start < skip) next
	if (start >= to) exit
	line = position > to ? substr($0, 1, to - start) : $0
	unfinished = 0

	# A line that the window cuts is left to the next one, unless it fills the widest.
	# After a long run of NULs, as below, a line begins whatever came before.
	if (back && NR == 1 && from > 0 && (position < to || !widest) && match(substr(line, 1, 1025) "x", "[^\032]") <= 1024) {
		edge = position
		next
	}
	if (position > to) {
		position = to
		if (to == end) unfinished = live
		else if (part || !back && (NR > 1 || !widest)) exit
	}
	# A file that was truncated under its writer starts with NULs.
	if (substr(line, 1, 1) == "\032") {
		if (!back && !unfinished) edge = position
		if (!match(line, "[^\032]")) next
		start += RSTART - 1
		line = substr(line, RSTART)
	}

	if (timed && (found = stamp(line)) != "") {
		# Lines without a time go with the line before them.
		if (!stamped++ && back && (from > 0 || found)) {
			if (from > 0) edge = start
			low = high + 1
			newest_end = oldest = ""
		}
		count[when = found]++
	}
	if (when > 0 && !back) {
		state = "past"
		exit
	}
	if (!unfinished && when <= 0) {
		newest = line
		newest_start = start
		newest_end = position
		if (!back) edge = position
		else if (oldest == "") oldest = record("A", place(start, position), line)
	}
	if (!when && (pattern == "" || line ~ pattern)) {
		kept[++high] = record(unfinished ? "U" : "L", place(start, position), line)
		total += size[high] = length(line)
		if (high - low >= want) {
			delete kept[low++]
			oldest = "dropped"
		}
		if (!back && high == want) exit
	}
}

function place(first, next_one) {
	return sprintf("%.0f %.0f", first, next_one - first)
}

END {
	if (position < to && end >= 0 && state == "on" && (back || high < want)) state = "short"
	else if (picked && (!NR || received >= picked && high < want && total <= room)) state = "wider"
	else if (!widest && (back ? edge >= to : edge == from && to < end && state == "on")) state = "wider"
	else if (timed && !stamped && !lenient && NR) state = widest ? "untimed" : "wider"
	else if (timed && !stamped && back && !widest) state = "wider"
	# One old date may be only a part of a message.
	else if (back && count[-1] > stamped / 2) state = "past"
	else if (back && stamped && count[1] == stamped) state = "late"
	else if (state == "on" && !newest_end) state = "blank"

	if (state ~ /short|wider|untimed/) low = high + 1
	whole = page(state, back, edge)
	if (state ~ /short|wider|untimed/) exit
	if (newest_end && back) print record("N", place(newest_start, newest_end), newest)
	if (newest_end && !back && whole) print record("A", place(newest_start, newest_end), newest)
	if (oldest ~ /^A/ && whole) print oldest
}
