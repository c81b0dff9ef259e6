# Ends a process and all that it spawned, and prints one of:
#   gone         nothing is left
#   left PID...  these would not end
#   denied       some belong to another user, and nothing was signalled
# Arguments: the leader's pid, the seconds to wait between TERM and KILL, and
# "ask" to allow the answer "denied". It may run in a container without ps or awk.

exec 2>/dev/null
tree=" $1 " grace=$2 manner=$3 timer= emptied=

# Prints a line "pid,parent,group,session" for each live process.
list() {
	if [ -r /proc/self/stat ]; then
		stats=$(cat /proc/[0-9]*/stat)
		set -f
		IFS='
'
		for stat in $stats; do
			IFS=' '
			# The name, in brackets, may hold anything, but the longest match is slow.
			fields=${stat#*) }
			case $fields in *')'*) fields=${fields##*) } ;; esac
			set -- $fields
			[ "$1" = Z ] || echo "${stat%% *},$2,$3,$4"
		done
	else
		ps -A -o pid= -o ppid= -o pgid= -o stat= | while read -r pid parent group state; do
			case $state in Z*) ;; *) echo "$pid,$parent,$group,$group" ;; esac
		done
	fi
}

finish() {
	[ -z "$timer" ] || kill "$timer"
	echo "$1"
	exit 0
}

# Sets members to the processes that the tree leads to as parent, group or
# session. The new tree keeps only numbers in use, which cannot be recycled.
gather() {
	table=$(list)
	[ -n "$table" ] || exit
	members=' ' next=' ' grown=1
	while [ -n "$grown" ]; do
		grown=
		for row in $table; do
			IFS=,
			set -- $row
			unset IFS
			case $tree in *" $1 "* | *" $2 "* | *" $3 "* | *" $4 "*) ;; *) continue ;; esac
			case $members in *" $1 "*) continue ;; esac
			members="$members$1 " tree="$tree$1 " next="$next$1 " grown=1
			case $tree in *" $3 "*) next="$next$3 " ;; esac
			case $tree in *" $4 "*) next="$next$4 " ;; esac
		done
	done
	if [ "$members" != ' ' ]; then
		tree=$next emptied=
	elif [ -z "$emptied" ]; then
		# A process may have forked and ended while the list was being read.
		emptied=1
		gather
	else
		finish gone
	fi
}

# await SECONDS COMMAND repeats it until the members have gone, or the time. A
# timer measures that, since a scan takes long on a busy host.
await() {
	sleep "$1" >/dev/null &
	timer=$!
	while :; do
		"$2"
		gather
		kill -0 $timer || break
		sleep 0.05 || sleep 1
	done
	timer=
}

strike() {
	kill -KILL $members
}

gather
if [ "$manner" = ask ]; then
	for pid in $members; do
		kill -0 "$pid" || ! [ -d "/proc/$pid" ] || finish denied
	done
fi
kill -TERM $members
kill -CONT $members
await "$grace" :
await 2 strike
finish "left$members"
