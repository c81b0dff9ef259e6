# Where jobs are kept. A job is these private files, named after its shell:
#   NAME.job            its record, one fact a line
#   NAME.STREAM.OFFSET  pieces of stdout (1) and stderr (2)
# OFFSET counts from p_origin, so that the names sort by it.

p_origin=1000000000000000

# p_places COMMAND... runs it with p_dir set to each place, until it succeeds.
p_places() {
	for p_dir in "$HOME/.postern/jobs" "/var/tmp/postern-$USER" "/tmp/postern-$USER" "/dev/shm/postern-$USER"; do
		"$@" && return
	done
	return 1
}

# In a shared folder, another account could have made it first.
p_ours() {
	[ -d "$p_dir" ] && [ -O "$p_dir" ] && [ ! -L "$p_dir" ]
}

# p_load reads the record of p_job, which is a path without its suffix.
p_load() {
	p_id= p_leader= p_born= p_inner= p_ended= p_stopping= p_full=
	while read -r p_key p_a p_b p_c p_d; do
		case $p_key in
		job) p_id=$p_a p_sudo=${p_c#-} p_container=${p_d#-} ;;
		leader) p_leader=$p_a p_born=$p_b ;;
		inner) p_inner=$p_a ;;
		ended) p_ended=$p_c ;;
		full) p_full=1 ;;
		timeout) p_stopping=1 ;;
		stopped | survived) p_stopping= ;;
		esac
	done <"$p_job.job"
} 2>/dev/null

p_alive() {
	[ -n "$p_leader" ] && p_identify "$p_leader" && [ "$p_identity" = "$p_born" ]
}

# The record goes first: whoever then makes a file sees that, and removes it.
p_remove() {
	rm -f "$p_job.job"
	rm -f "$p_job".*
}

# p_expire removes the jobs in p_dir that have been over for a week.
p_expire() {
	set -- "$p_dir"/*.job
	[ -e "$1" ] || return 0
	find "$p_dir" -name '*.job' -mtime +6 | while read -r p_job; do
		p_job=${p_job%.job}
		p_load
		p_alive || p_remove
	done
}
