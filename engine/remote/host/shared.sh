# The driver of a shell that serves many reads. Each runs in a subshell that is
# forked before its request arrives, and whose last command replaces it. So a
# lone program costs one fork, and that fork is not waited for.

\command exec >&6 2>&5 5>&- 6>&-;

case $__postern_wall in traps) \builtin exit 254;; esac;

\builtin set --;
__postern=0;
# A killed subshell may have left half a request unread, so it is the last.
while \builtin test $__postern -le 128; do
	(
		\command exec <&8 8<&- 2>&7 7>&-;
		\builtin eval "$__postern_take" || \builtin exit 255;
		"$@"
	);
	__postern=$?;
	\builtin echo "=$__postern" >&2;
done
