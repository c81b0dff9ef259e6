# Reads journalctl's verbose form: a line that ends in the entry's cursor, then
# its fields, indented. A value's further lines are indented more.
/^[^ ].*\[s=[0-9a-f;=a-z]*\]$/ {
	take()
	if (ending) exit
	cursor = substr($NF, 2, length($NF) - 2)
	split("", field)
	next
}

/^    [A-Z_]+=/ {
	name = substr($0, 5, index($0, "=") - 5)
	field[name] = substr($0, length(name) + 6)
	next
}

/^     / && length(field[name]) < 262144 { field[name] = field[name] "\036" substr($0, length(name) + 6) }

function take(text, when, micros, i) {
	if (cursor == "") return
	if (!entries++ && ENVIRON["l_at"] != "") {
		if (cursor == ENVIRON["l_at"]) return
		gone = 1
	}
	if (has_since || has_until) {
		match(cursor, /;t=[0-9a-f]+/)
		for (i = 3; i < RLENGTH; i++) micros = micros * 16 + index("123456789abcdef", substr(cursor, RSTART + i, 1))
		when = side((micros - micros % 1e6) / 1e6, micros % 1e6 / 1e6, 0)
	}
	if (when <= 0 && newest == "") newest = cursor
	if (when == (back ? -1 : 1)) {
		ending = "past"
		return
	}
	last = cursor
	text = field["SYSLOG_IDENTIFIER"] != "" ? field["SYSLOG_IDENTIFIER"] : field["_COMM"]
	text = text (field["_PID"] != "" ? "[" field["_PID"] "]" : "") ": " field["MESSAGE"]
	if (!when && (pattern == "" || text ~ pattern || any_line_matches(field["MESSAGE"]))) {
		kept[++high] = record("L", cursor, text)
		total += size[high] = length(text)
	}
	if (high == want || total > room) ending = "M"
	else if (entries >= 500000) ending = "P"
}

function any_line_matches(message, lines, n) {
	for (n = split(message, lines, "\036"); n > 0; n--) if (lines[n] ~ pattern) return 1
	return 0
}

END {
	if (!ending) take()
	page("on")
	if (last != "") print record("A", last)
	if (back && newest != "") print record("N", newest)
	if (gone && !back) print record("G")
	if (ending ~ /[MP]/) print record(ending)
}
