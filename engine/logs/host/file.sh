# Reads a file and its rotations, in windows that widen as it goes, so that the
# work depends on how far away the lines are and not on the file's size.
#
# Given: p_path, l_awk and l_seconds. l_at is "INODE HEAD-SUM HEAD-LENGTH START
# SIZE LINE-SUM LINE-LENGTH". A file is known by its first bytes and a line by
# its own, since neither names nor inodes survive every kind of rotation.
# seek.sh is there only with l_at, sift.sh with l_grep and bisect.sh with l_until.
#
# A function that only ever runs in a subshell ends with exec, which saves a fork.

# l_list sets l_listing, which starts with the file itself, and l_files to the
# part of it that a rotation changes and a write does not: names and inodes.
l_list() {
	set -- "$p_path" "$p_path"[.-][0-9]*
	l_files=$* l_listing=$(exec ls -dlni "$@" 2>/dev/null) IFS='
'
	for l_line in $l_listing; do l_files=$l_files${l_line%%[!0-9 ]*}; done
	unset IFS
}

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
	if [ "$1" = : ]; then set -- $l_listing; else set -- $(exec ls -dlni "$l_file"); fi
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

# l_window prints the bytes $1..$2 and perhaps more. From the start of a block, one process can do that.
l_window() {
	if [ -n "$l_unpack" ]; then
		l_source "$l_unpack" -dc <"$l_file"
	elif [ $(($1 % l_block)) = 0 ]; then
		exec dd bs=$l_block skip=$(($1 / l_block)) count=$((($2 - $1 - 1) / l_block + 1)) <"$l_file" 2>/dev/null
	else
		l_slice "$1" $(($2 - $1))
	fi
}

# l_parse runs the awk program on what comes of the bytes $1..$2, with further settings.
l_parse() {
	l_from=$1 l_to=$2 && shift 2 && exec awk -v "from=$l_from" -v "to=$l_to" -v "lenient=${l_lenient:-0}" "$@" "$l_awk"
}

l_read() { l_window "$1" "$2" | tr '\000' '\032' | l_parse "$@"; }

# l_reach sets l_low to the start of a block about $1 bytes before l_place.
l_reach() {
	l_low=$((l_place > $1 ? (l_place - $1) / l_block * l_block : 0))
}

# l_tally ends the script once the page is full or there is no need to go on.
l_tally() {
	case $l_state in
	on) l_has_newest=1 ;;
	wider) return ;;
	short) printf 'C\t\t\n' && exit ;;
	untimed) printf 'T\t\t\n' && exit ;;
	esac
	l_lenient=1 l_want=$((l_want - l_lines)) l_room=$((l_room - l_bytes))
	[ $l_want -gt 0 ] && [ $l_room -ge 0 ] || l_finish M
	[ "$l_state" != past ] || l_finish
}

# l_pace ends the script once its time is up.
l_pace() {
	l_time=$(exec date +%s)
	[ $((l_time - ${l_began:=$l_time})) -lt "$l_seconds" ] || l_finish P
}

l_finish() {
	[ -z "$1" ] || printf '%s\t\t\n' "$1"
	# A first page that the file alone has filled depends on no other name.
	[ "$1$l_at$l_name" != M: ] || ! [ "$p_path" -ef /dev/fd/9 ] || exit 0
	l_list
	[ "$l_files" = "$l_first_files" ] || printf 'C\t\t\n'
	exit 0
}

# l_advance reads the window that starts, or ends, at l_place. It fails if that is empty.
l_advance() {
	if [ -n "$l_back" ]; then
		l_reach $l_width
		l_high=$l_place l_last=$((l_low == 0))
	else
		l_low=$l_place l_high=$((l_place + l_width < l_size ? l_place + l_width : l_size))
		l_last=$((l_high == l_size))
	fi
	[ $l_low -lt $l_high ] || return
	l_scanned "$(l_read $l_low $l_high -v "end=$l_size" -v "live=$((${#1} == 1))" -v "widest=$((l_last || l_width == l_widest))")"
	l_tally
	[ $l_width != $l_widest ] || [ "$l_state" = wider ] || l_pace
}

# l_scan reads the open file from the offset $2, or else all of it.
l_scan() {
	l_head=$((l_size < 1024 && ${#l_unpack} == 0 ? l_size : 1024))
	printf 'F\t%s %s\t%s\n' "$l_inode" $l_head "${1#:}"
	(l_slice 0 $l_head)
	printf '\n%1024s\n' ''
	if [ -n "$l_unpack" ]; then
		l_last=9007199254740991 l_place=0
		if [ -n "$l_back" ]; then l_last=${2:-$l_last}; else l_place=${2:-0}; fi
		l_scanned "$(l_read 0 $l_last -v end=-1 -v "skip=$l_place" -v widest=1)"
		l_tally
		l_pace
		return
	fi
	if [ -n "$l_back" ]; then l_place=${2:-$l_size}; else l_place=${2:-0}; fi
	[ -z "$l_back" ] || [ -z "$l_until" ] || l_bisect
	while :; do
		if [ -n "$l_back" ] && [ -n "$l_grep" ] && l_sift; then
			l_last=$((l_low == 0))
		else
			l_advance "$1" || return
		fi
		[ $l_last = 0 ] || return
		# Without grep the last line wanted only tells that there are more, and so does this.
		[ $l_want -gt 1 ] || [ -n "$l_grep" ] || l_finish M
		[ "$l_state" = wider ] || l_place=$l_edge
		l_width=$((l_width * 4 < l_widest ? l_width * 4 : l_widest))
	done
}

l_block=4096 l_width=16384 l_widest=8388608
l_began= l_has_newest= l_offsets= l_lenient=${l_at:+1}
! [ -f "$p_path" ] || { command exec 9<"$p_path"; } 2>/dev/null
l_list
l_first_files=$l_files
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
