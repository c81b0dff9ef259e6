# The driver of a shell that serves many reads. Each runs in a subshell that is
# forked before its request arrives, and whose last command replaces it. So a
# lone program costs one fork, and that fork is not waited for.
#
# A request is a line of code that leaves the command in "$@". For bash it has a
# fixed size, since only then does `read` take more than a byte at a time.

\command exec >&6 2>&5 5>&- 6>&-;

case $__postern_wall in traps) \builtin exit 254;; esac;

\builtin set --;
__postern=0;
# A killed subshell may have left half a request unread, so it is the last.
while \builtin test $__postern -le 128; do
	(
		\command exec <&8 8<&- 2>&7 7>&-;
		IFS= \builtin read -r -N 1024 __postern 2>/dev/null || IFS= \builtin read -r __postern || \builtin exit 255;
		\builtin eval "$__postern";
		"$@"
	);
	__postern=$?;
	\builtin echo "=$__postern" >&2;
done
