# Prints a file's size on one line, and then a piece of the file.
#
# Given: p_line and p_column (where the piece starts, from 1), p_lines (0 for no
# limit) and p_bytes.

! p_missing || p_fail "$p_path: no such file"
[ ! -d "$p_path" ] || p_fail "$p_path is a directory; use action list"
# Opening a FIFO or reading a device could wait for ever.
[ -f "$p_path" ] || p_fail "$p_path is a $(LC_ALL=C stat -c %F "$p_path"), and only regular files are read; use action stat"
[ -r "$p_path" ] || p_denied "$p_path: permission denied"
stat -c %s "$p_path" || exit

# A stage that a later one has cut short (141) has not failed.
p_stage() {
	"$@"
	case $? in 0 | 141) ;; *) echo failed >&3 ;; esac
}

p_piece() {
	if [ "$p_line" = 1 ]; then
		p_stage tail -c "+$p_column" "$p_path"
	elif [ "$p_column" = 1 ]; then
		p_stage tail -n "+$p_line" "$p_path"
	else
		p_stage tail -n "+$p_line" "$p_path" | p_stage tail -c "+$p_column"
	fi | p_stage head -c "$p_bytes"
}

if [ "$p_line,$p_column,$p_lines" = 1,1,0 ]; then
	head -c "$p_bytes" "$p_path"
else
	{ p_failed=$({
		if [ "$p_lines" = 0 ]; then p_piece; else p_piece | p_stage head -n "$p_lines"; fi
	} 3>&1 >&4); } 4>&1
	[ -z "$p_failed" ]
fi
