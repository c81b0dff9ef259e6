# Telling a process from a later one with the same pid.

# p_identify PID sets p_identity to a word that no other process has had or will
# have, across reboots too. It fails if the process has ended.
p_identify() {
	if [ -r /proc/self/stat ]; then
		p_boot=
		read -r p_boot </proc/sys/kernel/random/boot_id
		read -r p_stat <"/proc/$1/stat" || return
		# The name, in brackets, may hold anything.
		set -- ${p_stat##*) }
		p_identity=$p_boot/${20}
		[ "$1" != Z ]
	else
		p_identity=/$(TZ=UTC0 LC_ALL=C ps -o lstart= -p "$1" | tr -d ' ')
		[ "$p_identity" != / ]
	fi
} 2>/dev/null
