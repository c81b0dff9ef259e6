# The start of every awk program.
BEGIN {
	back = ENVIRON["l_back"] != ""
	want = ENVIRON["l_want"] + 0
	room = ENVIRON["l_room"] + 0
	pattern = ENVIRON["l_grep"]
	has_since = split(ENVIRON["l_since"], since, " ")
	has_until = split(ENVIRON["l_until"], until, " ")
	low = 1
	high = 0
}

# side is -1 for a time before since, 1 for one after until, and otherwise 0. A
# wall-clock time is held against the host's zone at those two moments.
function side(seconds, fraction, wall) {
	if (has_since && (seconds - since[1] - wall * offset(since[3])) + (fraction - since[2] / 1e9) < -1e-10) return -1
	return has_until && (seconds - until[1] - wall * offset(until[3])) + (fraction - until[2] / 1e9) > 1e-10
}

function offset(zone) {
	return (substr(zone, 1, 1) == "-" ? -60 : 60) * (substr(zone, 2, 2) * 60 + substr(zone, 4, 2))
}

# record cuts a line to longestLine in record.go, or to what identifies it.
function record(letter, position, text) {
	return letter "\t" position "\t" substr(text, 1, letter ~ /[LU]/ ? 262144 : 256)
}

# page prints the state, then kept[low..high], or reversed, until they overfill
# the room. It returns whether it printed all of them.
function page(state, reversed, edge, i, lines, bytes, step, first) {
	step = reversed ? -1 : 1
	first = reversed ? high : low
	for (i = first; i >= low && i <= high && bytes <= room; i += step) {
		bytes += size[i]
		lines++
	}
	printf "S\t%s %d %.0f %.0f\n", state, lines, bytes, edge
	for (i = 0; i < lines; i++) print kept[first + i * step]
	return lines >= high - low + 1
}
