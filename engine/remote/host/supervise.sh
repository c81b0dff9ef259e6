# Starts the login shell in which commands run, and reports how they end.
# Like every script here it is POSIX sh, and its names start with p_ so that it
# overwrites nothing in the account's environment. It is joined into one line,
# which spares sh a fork; hence the semicolons.
#
# Given: p_shell (bash or sh), p_entry (that shell's -c text), and p_marker (the
# printf format of a marker that no command can print). With p_keeps, also process.sh
# and keep.sh. p_watch, if not empty, is code that starts tether.sh.

p_say() {
	printf "$p_marker" "$*";
};

command -v "$p_shell" >/dev/null || {
	p_say missing;
	exit 127;
};

# p_login replaces the calling process. The profile finds stdin empty; the
# driver takes stdout, stderr and the real stdin back from 6, 7 and 8.
p_login() {
	[ -z "$p_watch" ] || (p_server=$PPID && exec 5>&- 6>&- 7>&- && eval "$p_watch");
	if [ -n "$p_keeps" ]; then
		p_identify "$p_leader";
		p_say hello "$p_leader" "$p_identity";
	else
		p_say hello "$p_leader";
		p_say server "$PPID";
	fi >&7;
	exec $p_setsid "$p_shell" -lc "$p_entry" 8<&0 </dev/null >&6 2>&7;
};

# p_run gives the login shell a session of its own, as sshd would, so that all
# that a command spawns can be stopped while we live to report it.
p_run() {
	{
		# In POSIX mode bash would not tell p_report of a killed child.
		[ -z "$BASH_VERSION" ] || set +o posix;
		p_setsid=setsid;
		command -v setsid >/dev/null || {
			p_setsid=;
			set -m 2>/dev/null;
		};
		(
			read -r p_leader p_stat 2>/dev/null </proc/self/stat || p_leader=$(exec sh -c 'echo $PPID');
			p_login 5>&2;
		);
		echo "=$?";
	} 2>&1 | p_report;
} 6>&1 7>&2;

# p_linger waits two seconds at most for p_group to end. No shell waits for a
# >(...), but ssh would deliver what that prints.
p_linger() {
	p_ticks=100;
	while [ $((p_ticks -= 1)) -gt 0 ] && kill -s 0 -- "-$p_group"; do
		sleep 0.02;
	done;
};

# p_report turns each line "=STATUS" into an end marker on both streams. $? is
# 143 both after `exit 143` and after SIGTERM, but a shell that has waited for a
# killed child also says so, and nothing else arrives here unasked.
# A line "+PID" asks for p_linger.
p_report() {
	trap '' PIPE;
	p_killed= p_group=;
	[ -z "$p_keeps" ] || p_rehearse;
	while read -r p_line; do
		case $p_line in
		=*) p_status=${p_line#=} p_signal=- ;;
		+*) p_group=${p_line#+} && continue ;;
		*) p_killed=1 && continue ;;
		esac;
		[ -n "$p_killed" ] && [ "$p_status" -gt 128 ] && p_signal=$(kill -l "$p_status");
		[ -z "$p_group" ] || p_linger;
		# The record comes first, since the markers may be stuck behind unread output.
		[ -z "$p_keeps" ] || p_record ended "$p_status" "${p_signal:--}" "$p_name$p_secret";
		p_say end "$p_status" "${p_signal:--}" >&7;
		p_say end "$p_status" "${p_signal:--}" >&6;
		[ -n "$p_shared" ] && [ "$p_status" -le 128 ] || return;
		p_killed=;
	done 2>/dev/null;
};
