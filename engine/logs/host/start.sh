# The start of every script. Each prints records, a line each: a letter, a tab,
# a position, a tab and text. record.go says what the letters mean.
#
# Given: l_target, l_back (set when reading towards the start), l_want (lines),
# l_room (bytes), l_grep, l_at (the cursor's line, in numbers), l_shortest_id (of
# a container), and l_since and l_until as moment.go writes them.
\unalias -a
set +aefuvxC
unset IFS
export LC_ALL=C l_back l_want l_room l_grep l_at l_since l_until l_now

l_fail() {
	printf '%s\n' "$*" >&2
	exit 1
}

# l_really ends the script if the target's real name is another, so that the
# call can be judged again under it.
l_really() {
	[ "$1" = "$l_target" ] || { printf 'R\t\t%s\n' "$1" && exit; }
}

# A pipeline's status is that of its last stage, so the first one tells of its
# own failure. Being cut off by a reader that has enough is none.
l_source() {
	"$@" || case $? in 141) ;; *) printf '\n@failed\n' >&2 ;; esac
}

# l_moment turns a time into "SECONDS NANOSECONDS ZONE", by this host's clock.
l_moment() {
	case $1 in
	ago) set -- "@$((${l_now% *} - $2))" 000000000 ;;
	epoch) set -- "@$2" "$3" ;;
	clock) set -- "$2" "$3" ;;
	local) set -- "$2 $4" "$3" ;;
	yesterday) set -- "$(date -d "@$(($(date -d 12:00 +%s) - 86400))" +%Y-%m-%d) 00:00:00" 000000000 ;;
	esac
	date -d "$1" "+%s $2 %z"
}

if [ -n "$l_since$l_until" ]; then
	l_now=$(date '+%s %Y')
	[ -z "$l_since" ] || l_since=$(l_moment $l_since) || l_fail "the host's date program does not take that since"
	[ -z "$l_until" ] || l_until=$(l_moment $l_until) || l_fail "the host's date program does not take that until"
fi

# l_scanned takes what an awk program printed, whose first line is its state.
l_scanned() {
	l_first=${1%%'
'*}
	case $l_first in S*) ;; *) l_fail 'awk failed, or the host has none; logs needs it' ;; esac
	printf '%s\n' "$1"
	set -- $l_first
	l_state=$2 l_lines=$3 l_bytes=$4 l_edge=$5
}
