# Runs sudo for an account whose password is in __postern_password. sudo reads a
# password only if it needs one, so the password never shares a stream with the
# command's stdin.

# One attempt, so that a wrong password neither waits nor locks the account.
__postern_authorize() {
	\builtin printf '%s\n' "$__postern_password" | \sudo -S -p '' -v
}

# sudo remembers an authorization by parent process, so it must stay our child.
__postern_sudo() {
	if \sudo -n -v 2>/dev/null; then
		\sudo -n "$@"
		\builtin exit
	fi
	# sudoers has it remember nothing (timestamp_timeout=0). It gives its prompt
	# to the askpass program as an argument: let that be cat and a pipe's name.
	\command exec 9<&0
	\builtin printf '%s\n' "$__postern_password" | {
		\command exec 8<&0 <&9 9<&-
		IFS=' ' \builtin read -r __postern_pid __postern </proc/self/stat
		(SUDO_ASKPASS=/bin/cat \sudo -A -p "/proc/$__postern_pid/fd/8" "$@" 8<&-)
		\builtin exit
	}
}
