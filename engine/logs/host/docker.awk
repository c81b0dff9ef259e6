# Reads the last lines of a container's log. Its two streams are stamped apart,
# so a line may stand a little out of order. Lines are therefore paged by a key:
# the time, the container, and the count among lines with that same time.
#
# Given: tail (the lines asked for), id, from and to (since and until), and now.
BEGIN {
	at = ENVIRON["l_at"]
	at_time = substr(at, 1, 30)
	if (now != "" && (to == "" || now < to)) to = now
}

!/^[0-9]+-[0-9]+-[0-9]+T[0-9:.]+Z / {
	if (complaints++ < 20) said = said record("E", "", $0) "\n"
	next
}

{
	time = substr($0, 1, 30)
	line = substr($0, 32)
	# Docker counts, and stamps, each 16 KiB of a long line.
	got += 1 + int(length(line) / 16384)
	if (length(line) > 16384) gsub(time " ", "", line)

	# Only after the first lines is it certain that none is missing.
	if (++lines_read <= 3 && time > floor) floor = time
	if (earliest == "" || time < earliest) earliest = time
	if (substr(time, 1, 16) > minute) {
		minute = substr(time, 1, 16)
		split("", same)
	}
	key = sprintf("%s %s %09d", time, id, ++same[time])
	if (to != "" && time > to) next
	if (key > newest) newest = key
	if (time < from || at != "" && (back ? key >= at : key <= at) || pattern != "" && line !~ pattern) next

	for (i = ++high; i > low && keys[i - 1] > key; i--) {
		keys[i] = keys[i - 1]
		kept[i] = kept[i - 1]
		size[i] = size[i - 1]
	}
	keys[i] = key
	kept[i] = record("L", key, line)
	size[i] = length(line)
	if (high - low >= want) {
		i = back ? low++ : high--
		delete keys[i]
		delete kept[i]
		delete size[i]
	}
}

END {
	full = high - low + 1 == want
	if (got >= tail && floor >= from && (back ? !full || substr(keys[low], 1, 30) <= floor : floor >= at_time)) {
		low = high + 1
		page("wider")
		exit
	}
	if (!page("on", back) || full) print record("M")
	else if (!back && newest > at) print record("A", newest)
	if (back && newest != "") print record("N", newest)
	if (!back && got < tail && earliest > at_time && substr(at, 32, 12) == id "") print record("G")
	printf "%s", said
}
