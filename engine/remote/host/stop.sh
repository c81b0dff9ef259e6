# Stops a command through the same sudo and container that started it, since the
# account may not signal what runs behind them.
#
# Given: p_sweep (the text of sweep.sh), p_password, p_grace, and the command's
# p_leader, p_sudo, p_container and p_inner (its pid in the container).

# What it runs never reads stdin, and fails only if it could not do its work.
p_as_root() {
	sudo -n -- "$@" || {
		[ -n "$p_password" ] && printf '%s\n' "$p_password" | sudo -S -p '' -- "$@"
	}
}

# p_stop sets p_left to what may still be running, and succeeds if nothing is.
p_stop() {
	p_left=
	if [ -n "$p_container" ]; then
		set -- docker exec "$p_container" sh -c "$p_sweep" sh "$p_inner" "$p_grace" force
		[ -n "$p_inner" ] && [ "$(${p_sudo:+p_as_root} "$@")" = gone ] ||
			p_left="its processes in container $p_container"
	fi
	set -- /bin/sh -c "$p_sweep" sh "$p_leader" "$p_grace"
	p_answer=denied
	[ -n "$p_sudo" ] || p_answer=$("$@" ask)
	[ "$p_answer" != denied ] || p_answer=$(p_as_root "$@" force || "$@" force)
	case $p_answer in
	gone) ;;
	left*) p_left="${p_left:+$p_left and }pid${p_answer#left}" ;;
	*) p_left="its processes, which could not be listed" ;;
	esac
	[ -z "$p_left" ]
} </dev/null 2>/dev/null
