# Ends a process and all that it spawned, and prints one of:
#   gone         nothing is left
#   left PID...  these would not end
#   denied       some belong to another user, and nothing was signalled
# Arguments: the leader's pid, the ticks to wait between TERM and KILL, and
# "ask" to allow the answer "denied". It may run in a container without ps or awk.

exec 2>/dev/null
tree=" $1 " grace=$2 manner=$3
newline='
'

# Sets table to a word "pid,parent,group,session" for each live process.
list() {
	table=
	if [ -r /proc/self/stat ]; then
		stats=$(cat /proc/[0-9]*/stat)
		[ -n "$stats" ] || exit
		set -f
		IFS=$newline
		for stat in $stats; do
			IFS=' '
			set -- ${stat##*) }
			[ "$1" = Z ] || table="$table ${stat%% *},$2,$3,$4"
		done
		set +f
	else
		stats=$(ps -A -o pid= -o ppid= -o pgid= -o stat=) || exit
		set -- $stats
		while [ $# -ge 4 ]; do
			case $4 in Z*) ;; *) table="$table $1,$2,$3,$3" ;; esac
			shift 4
		done
	fi
}

# Sets members to the processes that the tree leads to as parent, group or
# session. The new tree keeps only numbers in use, which cannot be recycled.
gather() {
	list
	members= next=' ' grown=1
	while [ -n "$grown" ]; do
		grown= rest=
		for row in $table; do
			IFS=,
			set -- $row
			IFS=' '
			case $tree in
			*" $1 "* | *" $2 "* | *" $3 "* | *" $4 "*)
				members="$members $1" tree="$tree$1 " next="$next$1 " grown=1
				case $tree in *" $3 "*) next="$next$3 " ;; esac
				case $tree in *" $4 "*) next="$next$4 " ;; esac
				;;
			*) rest="$rest $row" ;;
			esac
		done
		table=$rest
	done
	tree=$next
	[ -n "$members" ] || {
		echo gone
		exit 0
	}
}

# A tick is 50 ms, or 20 of them pass at once where sleep takes whole seconds.
tick() {
	sleep 0.05 || { sleep 1 && ticks=$((ticks - 19)); }
	ticks=$((ticks - 1))
	gather
}

gather
if [ "$manner" = ask ]; then
	for pid in $members; do
		kill -0 "$pid" || ! [ -d "/proc/$pid" ] || {
			echo denied
			exit 0
		}
	done
fi

kill -TERM $members
kill -CONT $members
gather
ticks=$grace
while [ "$ticks" -gt 0 ]; do
	tick
done
ticks=20
while [ "$ticks" -gt 0 ]; do
	kill -KILL $members
	tick
done
echo "left$members"
