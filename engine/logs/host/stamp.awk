# Finds the time near the start of a line of a file. Not every awk has {n}.

# stamp returns side() of the line's time, or "" if it has none.
function stamp(line, p, at, found, year) {
	if (line ~ /^[{]/ && match(line, /"(@?timestamp|time|ts|@?t)": ?"?/)) line = substr(line, RSTART + RLENGTH)
	line = substr(line, 1, 140)

	# Jan  2 15:04:05, and [Sat Jan 02 15:04:05.000 2027]
	if (match(line, /^\[?([A-Z][a-z][a-z] )?[A-Z][a-z][a-z] +[0-9]+ [0-9][0-9]:[0-9][0-9]:[0-9][0-9]/)) {
		at = split(substr(line, 1, RLENGTH), p, /[[ :]+/) - 4
		line = substr(line, index(line, ":") + 6)
		if (month(p[at])) {
			split(ENVIRON["l_now"], now, " ")
			year = now[2]
			if (match(line, /^[.0-9]* 20[0-9][0-9]\]/)) year = substr(line, RLENGTH - 4, 4)
			else if (days(year, month(p[at]), p[at + 1]) * 86400 > now[1] + 2 * 86400) year--
			return moment(days(year, month(p[at]), p[at + 1]), p[at + 2], p[at + 3], p[at + 4], line)
		}
		return ""
	}
	# Seconds or milliseconds since 1970
	if (match(line, /^(\[|type=[A-Z_]+ msg=audit\()?[12][0-9][0-9][0-9][0-9][0-9][0-9][0-9][0-9][0-9]/)) {
		found = substr(line, RLENGTH - 9, 10)
		line = substr(line, RLENGTH + 1)
		if (match(line, /^([0-9][0-9][0-9]|[.][0-9]+)?/) && substr(line, RLENGTH + 1) !~ /^[0-9]/) {
			line = substr(line, 1, RLENGTH)
			return side(found, (line ~ /^[.]/ ? "0" line : "0." line) + 0, 0)
		}
		return ""
	}
	# 02/Jan/2027:15:04:05 +0000, unless 2027-01-02T15:04:05Z or 2027/01/02 15:04:05 comes first
	at = match(line, /[0-9][0-9][0-9][0-9][-\/][0-9][0-9][-\/][0-9][0-9](T| +)[0-9]?[0-9]:[0-9][0-9]:[0-9][0-9]/)
	found = RLENGTH
	if (match(at ? substr(line, 1, at) : line, /[0-9][0-9][-\/ ][A-Z][a-z][a-z][-\/ ][0-9][0-9][0-9][0-9][: ][0-9][0-9]:[0-9][0-9]:[0-9][0-9]/)) {
		at = RSTART
		split(substr(line, at, 20), p, /[-\/ :]/)
		return month(p[2]) ? moment(days(p[3], month(p[2]), p[1]), p[4], p[5], p[6], substr(line, at + 20)) : ""
	}
	if (!at) return ""
	split(substr(line, at, found), p, /[-\/T :]+/)
	return moment(days(p[1], p[2] + 0, p[3]), p[4], p[5], p[6], substr(line, at + found))
}

# moment reads a fraction and a zone from what follows the seconds.
function moment(day, hour, minute, second, rest, fraction, zone) {
	second += day * 86400 + hour * 3600 + minute * 60
	if (match(rest, /^[.,][0-9]+/)) {
		fraction = ("0." substr(rest, 2, RLENGTH - 1)) + 0
		rest = substr(rest, RLENGTH + 1)
	}
	if (match(rest, /^( ?[-+][0-9][0-9]:?[0-9][0-9]|[-+][0-9][0-9])/)) {
		zone = substr(rest, 1, RLENGTH)
		gsub(/[ :]/, "", zone)
		return side(second - offset(zone), fraction, 0)
	}
	return side(second, fraction, rest !~ /^(Z| UTC| GMT)/)
}

function month(name, at) {
	at = index("JanFebMarAprMayJunJulAugSepOctNovDec", name)
	return at % 3 == 1 ? (at + 2) / 3 : 0
}

# days since 1970, by a year that starts in March.
function days(y, m, d) {
	if (m < 3) {
		y--
		m += 12
	}
	return 365 * y + int(y / 4) - int(y / 100) + int(y / 400) + int((153 * (m - 3) + 2) / 5) + d - 719469
}
