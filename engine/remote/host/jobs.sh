# Lists, reads, awaits and stops jobs. $1 is the printf format of a marker; each
# marker is followed by a record or by a piece of output. $2, unless it is empty,
# is the only owner whose jobs count.

p_marker=$1 p_owner=$2

p_say() {
	printf "$p_marker" "$*"
}

p_this_boot() {
	p_identify $$ && [ "${p_born%/*}" = "${p_identity%/*}" ]
}

# p_state sets p_now to ended, running or lost.
p_state() {
	# The record lags a moment behind a job's start and its end.
	for p_pause in 0.01 0.05 0.2 1 ''; do
		p_load
		p_now=running
		[ -z "$p_ended" ] && p_alive && return
		[ -n "$p_stopping" ] && p_this_boot && return
		p_now=ended
		[ -z "$p_ended" ] || return 0
		p_now=lost
		[ -n "$p_pause" ] && { [ -z "$p_born" ] || p_this_boot; } && sleep $p_pause || return 0
	done
} 2>/dev/null

p_show() {
	p_say job "$p_now"
	while IFS= read -r p_line; do
		printf '%s\n' "$p_line"
	done <"$p_job.job"
}

p_is_own() {
	[ -z "$p_owner" ] || { read -r p_line && read -r p_line && [ "$p_line" = "owner $p_owner" ]; } <"$p_job.job"
}

# p_jobs COMMAND runs it for each job in p_dir, until it succeeds.
p_jobs() {
	p_ours || return
	for p_job in "$p_dir"/*.job; do
		p_job=${p_job%.job}
		[ -f "$p_job.job" ] && p_is_own && "$1" && return
	done
	return 1
}

p_list_one() {
	p_state
	p_show
	return 1
}

p_list_place() {
	p_ours && p_expire
	p_jobs p_list_one
}

p_list() {
	p_places p_list_place
	return 0
}

p_is_wanted() {
	read -r p_key p_id p_a <"$p_job.job" && [ "$p_id" = "$p_wanted" ]
}

p_find() {
	p_wanted=$1
	p_places p_jobs p_is_wanted || {
		p_say done
		exit
	}
	p_state
}

# p_wait SECONDS returns when the job is over, or the time.
p_wait() {
	[ $p_now = running ] || return 0
	sleep "$1" >/dev/null &
	while [ $p_now = running ] && kill -0 $!; do
		sleep 0.02 || sleep 1
		p_state
	done
	kill $!
} 2>/dev/null

# p_halt signals nothing unless the job's leader is still the same process.
# Any password for sudo is on stdin.
p_halt() {
	IFS= read -r p_password
	[ $p_now = running ] && p_alive || return 0
	if p_stop; then
		echo stopped >>"$p_job.job"
	else
		p_say left "$p_left"
	fi
	p_state
}

# p_settle waits until a stream's end marker, and so all before it, is on disk.
p_settle() {
	[ $p_now = ended ] || return 0
	for p_pause in 0.01 0.02 0.05 0.1 0.3 0.5 1; do
		for p_piece in "$p_job.$1".*; do
			grep -q "$p_ended end" "$p_piece" && return
		done
		# None will come if the disk is full, or if the command never started.
		[ -z "$p_full" ] && { [ -n "$p_inner" ] || [ $p_pause != 0.3 ]; } || return 0
		sleep $p_pause
		p_load
	done
} 2>/dev/null

# p_output STREAM FROM [LIMIT] prints each piece from that offset on.
p_output() {
	p_settle "$1"
	for p_piece in "$p_job.$1".*; do
		[ -s "$p_piece" ] || continue
		p_offset=$((${p_piece##*.} - p_origin)) p_skip=0
		[ "$2" -le $p_offset ] || p_skip=$(($2 - p_offset))
		p_say output "$1" $((p_offset + p_skip))
		if [ -z "$3" ]; then
			tail -c +$((p_skip + 1)) "$p_piece"
		else
			tail -c +$((p_skip + 1)) "$p_piece" | head -c "$3"
		fi
	done
} 2>/dev/null
