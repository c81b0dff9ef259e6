# p_describe NAME... prints, for each name that can be examined,
#   MODE/SIZE/MTIME/UID/USER/GID/GROUP/NAME//
# on a line (no name holds two slashes in a row), and after those, for each link,
#   NUL NAME NUL TARGET newline
p_describe() {
	stat -c '%f/%s/%Y/%u/%U/%g/%G/%n//' "$@"
	p_status=$?
	for p_name; do
		[ ! -L "$p_name" ] || { p_targets "$@"; break; }
	done
	return $p_status
}

# GNU find does it in one process. Every name starts with "/" or "./".
p_targets() {
	find "$@" -maxdepth 0 -type l -printf '\0%p\0%l\n' 2>/dev/null && return
	for p_name; do
		if [ -L "$p_name" ]; then
			printf '\000%s\000' "$p_name"
			readlink "$p_name"
		fi
	done
}
