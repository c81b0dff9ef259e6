# Prints p_file and a NUL, the line "MODE BEFORE SIZE LENGTH", then SIZE bytes of
# the version that an undo would restore, then the file, which had LENGTH bytes a
# moment before. MODE is "absent" if there is no file; BEFORE is as in the history,
# and "same" unless p_undo is set.

p_before=same p_earlier=0
if [ -n "$p_undo" ]; then
	p_find_history
	p_sum=absent
	[ -z "$p_was" ] || p_digest <"./$p_name"
	p_find_previous "$p_sum"
	p_earlier=$(exec stat -c %s "$p_previous") || exit
fi
printf '%s\000%s\n' "$p_file" "${p_was:-absent} $p_before $p_earlier ${p_size:-0}"
[ -z "$p_undo" ] || cat "$p_previous" || exit
[ -z "$p_was" ] || exec cat "./$p_name"
