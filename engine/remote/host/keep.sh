# Runs a command so that it outlives the connection:
#
#   channel -> p_feed -> login shell -> tee -> channel
#                                        `-> p_spool -> files
#
# All of it is started before the command is known. The command writes only to
# pipes, which stay open when the channel goes. Given: p_name, p_secret,
# p_await (the text of await.sh) and stop.sh.

p_holds() {
	p_job=$p_dir/$p_name
	[ -f "$p_job.job" ] && p_ours
}

# p_record adds a fact to the record, if there is one.
p_record() {
	p_places p_holds || return
	echo "$*" >>"$p_job.job"
	# Removed meanwhile, and made again by that line?
	read -r p_key p_a <"$p_job.job"
	[ "$p_key" = job ] || rm -f "$p_job.job"
} 2>/dev/null

# A subshell meets a page fault at each new step. This takes them before the
# caller is waiting. It must write nothing, as the record may be half made.
p_rehearse() {
	p_places p_holds
	eval "p_line=''"
	printf '%b' "$p_marker" >>/dev/null
	read -r p_line </dev/null
}

p_create() {
	[ -d "$p_dir" ] || mkdir -p "$p_dir"
	p_ours || return
	p_job=$p_dir/$p_name
	printf '%b\n' "$p_facts" >"$p_job.job" || {
		rm -f "$p_job.job"
		return 1
	}
}

# p_pour passes on the next p_size bytes, and fails if fewer came.
p_pour() {
	[ -n "$p_keeps" ] || {
		head -c "$p_size"
		return 0
	}
	{ p_count=$(head -c "$p_size" | tee /dev/fd/3 | wc -c); } 3>&1
	[ $p_count = "$p_size" ]
}

# p_limit stops the job after p_timeout seconds, whoever is still listening.
p_limit() {
	while [ "$p_timeout" -gt 0 ]; do
		sleep 1
		p_load && [ -z "$p_ended" ] || return
		p_timeout=$((p_timeout - 1))
	done
	p_alive || return
	p_record timeout
	if p_stop; then p_record stopped; else p_record survived; fi
}

# Half of an input must not look like all of it. So when the link is cut the
# command is stopped, and its stdin stays open for as long as it runs.
p_abandon() {
	sleep 1
	p_load
	if p_alive; then
		p_record cut
		p_stop
	fi
	while p_alive; do
		sleep 1
	done
}

# p_feed alone reads the channel, and answers on 4. The first line is the shell's
# driver. The second sets p_facts, p_timeout, p_password, and p_input or p_size;
# texts are escaped for %b. Nothing reaches the shell before a line "go". A line
# "done" says that the result has arrived and need not be kept.
p_feed() {
	trap '' PIPE
	umask 077
	IFS= read -r p_line && printf '%s\n' "$p_line" || return
	p_rehearse
	IFS= read -r p_line || return
	eval "$p_line"
	if [ -n "$p_keeps" ] && p_places p_create; then
		p_say kept >&4
	else
		p_job=
	fi
	if ! read -r p_line || [ "$p_line" != go ]; then
		[ -z "$p_job" ] || p_remove
		return
	fi
	if [ -n "$p_job" ]; then
		[ -z "$p_password" ] || p_password=$(printf %b "$p_password")
		if [ "$p_timeout" != 0 ]; then
			(exec >/dev/null 4>&- && p_limit) &
		fi
	fi
	if [ -z "$p_size" ]; then
		printf %b "$p_input"
	elif p_pour; then
		p_say fed >&4
	else
		p_abandon
	fi
	exec >&-
	while read -r p_line && [ "$p_line" != done ]; do :; done
	if [ -n "$p_job" ]; then
		[ "$p_line" != done ] || p_remove
		p_expire
	fi
	# sshd counts the channel as taken until its own child has ended.
	kill -KILL $$
}

# p_spool STREAM keeps the first piece of a stream and its last two.
p_spool() {
	umask 077
	p_norc=
	[ "$p_shell" != bash ] || p_norc=--norc
	p_fact=$(BASH_ENV= LC_ALL=C exec "$p_shell" $p_norc -c "$p_await" sh "$p_name") && p_record "$p_fact" && p_pieces "$1"
	# With nowhere to write, the command still must not block.
	exec cat >/dev/null
}

p_pieces() {
	p_offset=$p_origin p_previous= p_size=0
	while :; do
		p_piece=$p_job.$1.$p_offset p_before=$p_size
		# dd writes each read at once, where head would hold output back.
		{ [ -f "$p_job.job" ] && dd bs=65536 count=64; } >>"$p_piece"
		p_failed=$?
		if [ ! -f "$p_job.job" ]; then
			rm -f "$p_job".*
			return
		elif [ $p_failed != 0 ]; then
			p_record full
			return
		fi
		p_size=$(($(wc -c <"$p_piece")))
		[ $p_size -gt $p_before ] || return
		if [ $p_size -ge 2097152 ]; then
			[ -z "$p_previous" ] || rm -f "$p_previous"
			[ $p_offset = $p_origin ] || p_previous=$p_piece
			p_offset=$((p_offset + p_size)) p_size=0
		fi
	done
}

# tee carries on with its other output when the channel has gone.
p_relay() {
	trap '' PIPE
	[ -n "$p_keeps" ] || exec cat
	tee /dev/fd/3 3>&1 >&4 4>&- | p_spool "$1" >/dev/null 4>&-
} 4>&1 2>/dev/null

p_keep() {
	p_keeps=
	[ -e /dev/fd/3 ] 3</dev/null && command -v tee >/dev/null && command -v dd >/dev/null && p_keeps=1
	{
		{
			p_feed 2>/dev/null 3>&- | p_run 2>&1 >&3 3>&- 4>&-
		} | p_relay 2 >&2 3>&-
	} 3>&1 | p_relay 1
} 4>&1
