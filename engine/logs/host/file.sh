# Reads a file and its rotations, in windows that widen as it goes, so that the
# work depends on how far away the lines are and not on the file's size.
#
# Given: p_path, l_awk and l_seconds. l_at is "INODE HEAD-SUM HEAD-LENGTH START
# SIZE LINE-SUM LINE-LENGTH". A file is known by its first bytes and a line by
# its own, since neither names nor inodes survive every kind of rotation.

# A function that only ever runs in a subshell ends with exec, which saves a fork.
l_listing() { exec ls -di "$p_path" "$p_path"[.-][0-9]* 2>/dev/null; }

# l_find_rotations sets l_chain to the endings of the files' names, newest first,
# each after a colon. A link could lead to a file that was not judged.
l_find_rotations() {
	l_one= l_two= l_three= l_dated=
	for l_file in "$p_path"[.-][0-9]*; do
		[ -f "$l_file" ] && [ ! -L "$l_file" ] || continue
		l_ending=${l_file#"$p_path"}
		l_stem=$l_ending
		case $l_ending in *.gz | *.xz | *.bz2 | *.zst)
			l_stem=${l_ending%.*}
			[ ! -e "$p_path$l_stem" ] || continue # still being packed
			;;
		esac
		case $l_stem in
		*[!0-9._-]*) ;;
		.?) l_one="$l_one :$l_ending" ;;
		.??) l_two="$l_two :$l_ending" ;;
		.???) l_three="$l_three :$l_ending" ;;
		????????*) l_dated=":$l_ending $l_dated" ;;
		esac
	done
	l_chain="$l_one$l_two$l_three $l_dated"
}

# l_open fails for a file with nothing to read.
l_open() {
	l_file=$p_path${1#:} l_unpack=
	[ -s "$l_file" ] || return
	[ -r "$l_file" ] || { printf 'X\t\t%s\n' "${1#:}" && return 1; }
	case $l_file in *.gz) l_unpack=gzip ;; *.xz) l_unpack=xz ;; *.bz2) l_unpack=bzip2 ;; *.zst) l_unpack=zstd ;; esac
	set -- $(ls -dlni "$l_file")
	l_inode=$1 l_size=${6:-0}
}

# l_slice prints $2 bytes from the offset $1.
l_slice() {
	if [ -n "$l_unpack" ]; then
		"$l_unpack" -dc 2>/dev/null | tail -c "+$(($1 + 1))" | head -c "$2"
	else
		[ "$1" = 0 ] || dd bs=1 "skip=$1" count=0 2>/dev/null
		exec head -c "$2"
	fi <"$l_file"
}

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

# l_read runs the awk program on the bytes $1..$2, with further settings.
l_read() {
	if [ -n "$l_unpack" ]; then l_source "$l_unpack" -dc <"$l_file"; else l_slice "$1" $(($2 - $1)); fi |
		tr '\000' '\032' | { l_from=$1 l_to=$2 && shift 2 && exec awk -v "from=$l_from" -v "to=$l_to" -v "lenient=${l_lenient:-0}" "$@" "$l_awk"; }
}

# l_lacks_match succeeds if grep, which is several times faster than awk, has
# read all of the bytes $1..$2 and found nothing.
l_lacks_match() {
	[ -z "$({
		{ (l_slice "$1" $(($2 - $1))) || echo failed >&3; } | { tr '\000' '\032' || echo failed >&3; } | grep -Eq -e "$l_grep"
		[ $? = 1 ] || echo perhaps
	} 3>&1 2>/dev/null)" ]
}

# l_pass_over reads only the first lines of a wide window in which nothing
# matches, to find its edge. It fails if the window has to be read.
l_pass_over() {
	[ -n "$l_back" ] && [ -n "$l_grep" ] && [ -z "$l_since$l_until" ] && [ $l_width = $l_widest ] && [ $l_last = 0 ] &&
		l_lacks_match $l_low $l_high || return
	l_scanned "$(l_read $l_low $((l_low + 32768)) -v "end=$l_size" -v part=1)"
	[ "$l_state" != wider ]
}

# l_tally ends the script once the page is full or there is no need to go on.
l_tally() {
	case $l_state in
	wider) return ;;
	short) printf 'C\t\t\n' && exit ;;
	untimed) printf 'T\t\t\n' && exit ;;
	esac
	l_lenient=1 l_want=$((l_want - l_lines)) l_room=$((l_room - l_bytes))
	[ $l_want -gt 0 ] && [ $l_room -ge 0 ] || l_finish M
	[ "$l_state" != past ] || l_finish
	if [ $l_width = $l_widest ] || [ -n "$l_unpack" ]; then
		l_time=$(date +%s)
		[ $((l_time - ${l_began:=$l_time})) -lt "$l_seconds" ] || l_finish P
	fi
}

l_finish() {
	[ -z "$1" ] || printf '%s\t\t\n' "$1"
	[ "$(l_listing)" = "$l_listed" ] || printf 'C\t\t\n'
	exit 0
}

# l_bisect moves l_place back to shortly after the last line before until.
l_bisect() {
	l_low=0
	while [ $((l_place - l_low)) -gt 262144 ]; do
		l_middle=$(((l_low + l_place) / 2))
		l_scanned "$(l_want=1 l_read $l_middle $((l_middle + 32768)) -v "end=$l_size" -v widest=1)" >/dev/null
		if [ "$l_state" = late ]; then l_place=$l_edge; else l_low=$l_middle; fi
	done
}

# l_scan reads the open file from the offset $2, or else all of it.
l_scan() {
	l_head=$((l_size < 1024 && ${#l_unpack} == 0 ? l_size : 1024))
	printf 'F\t%s %s %s\t%s\n' "$l_inode" "$(l_sum 0 $l_head)" $l_head "${1#:}"
	if [ -n "$l_unpack" ]; then
		l_last=9007199254740991 l_place=0
		if [ -n "$l_back" ]; then l_last=${2:-$l_last}; else l_place=${2:-0}; fi
		l_scanned "$(l_read 0 $l_last -v end=-1 -v "skip=$l_place" -v widest=1)"
		l_tally
		return
	fi
	if [ -n "$l_back" ]; then l_place=${2:-$l_size}; else l_place=${2:-0}; fi
	[ -z "$l_back" ] || [ -z "$l_until" ] || l_bisect
	while :; do
		if [ -n "$l_back" ]; then
			l_low=$((l_place > l_width ? l_place - l_width : 0)) l_high=$l_place
			l_last=$((l_low == 0))
		else
			l_low=$l_place l_high=$((l_place + l_width < l_size ? l_place + l_width : l_size))
			l_last=$((l_high == l_size))
		fi
		[ $l_low -lt $l_high ] || return
		l_pass_over ||
			l_scanned "$(l_read $l_low $l_high -v "end=$l_size" -v "live=$((${#1} == 1))" -v "widest=$((l_last || l_width == l_widest))")"
		l_tally
		[ $l_last = 0 ] || return
		# Without grep the last line wanted only tells that there are more, and so does this.
		[ $l_want -gt 1 ] || [ -n "$l_grep" ] || l_finish M
		[ "$l_state" = wider ] || l_place=$l_edge
		l_width=$((l_width < l_widest ? l_width * 4 : l_widest))
	done
}

l_width=32768 l_widest=8388608 l_began= l_lenient=${l_at:+1}
l_listed=$(l_listing)
l_find_rotations
if p_missing; then
	[ "$l_chain" != ' ' ] || l_fail "$p_path: no such file"
else
	[ -f "$p_path" ] || l_fail "$p_path is not a regular file; the files tool lists a directory"
	[ -r "$p_path" ] || p_denied "$p_path: permission denied"
fi
l_chain=": $l_chain" l_start= l_offset=

if [ -n "$l_at" ]; then
	if l_seek; then
		set -- $l_at
		if [ -n "$l_back" ]; then l_offset=$4; else l_offset=$(($4 + $5)); fi
	else
		printf 'G\t\t\n'
		[ -z "$l_back" ] || l_finish
		l_start=:
	fi
fi
if [ -z "$l_back" ]; then
	set -- $l_chain
	l_chain=
	for l_name; do l_chain="$l_name $l_chain"; done
fi
for l_name in $l_chain; do
	[ "${l_start:-$l_name}" = "$l_name" ] || continue
	! l_open "$l_name" || l_scan "$l_name" $l_offset
	l_start= l_offset=
done
l_finish
