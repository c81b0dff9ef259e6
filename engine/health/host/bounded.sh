# p_bounded SECONDS COMMAND... ends a command that waits on a dead mount or daemon, with status 137.
# KILL is the one signal that gets through to a process in such a wait.
p_bounded() {
	if command -v timeout >/dev/null; then
		timeout -s KILL "$@"
	else
		shift
		"$@"
	fi
}
