# Prints the line "MODE BEFORE SIZE", then SIZE bytes of the version that an undo
# would restore, then the file. MODE is "absent" if there is no file; BEFORE is
# as in the history, and "same" unless p_undo is set.

if [ -n "$p_undo" ]; then
	p_find_history
	p_sum=absent
	[ -z "$p_was" ] || p_digest <"./$p_name"
	p_find_previous "$p_sum"
	echo "${p_was:-absent} $p_before $(stat -c %s "$p_previous")"
	cat "$p_previous" || exit
else
	echo "${p_was:-absent} same 0"
fi
[ -z "$p_was" ] || cat "./$p_name"
