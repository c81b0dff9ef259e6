# p_describe NAME... prints, for each name that can be examined,
#   MODE/SIZE/MTIME/UID/USER/GID/GROUP/NAME//
# on a line (no name holds two slashes in a row), and after those, for each link,
#   NUL NAME NUL TARGET newline
p_describe() {
	stat -c '%f/%s/%Y/%u/%U/%g/%G/%n//' "$@"
	p_status=$?
	for p_name; do
		if [ -L "$p_name" ]; then
			printf '\000%s\000' "$p_name"
			readlink "$p_name"
		fi
	done
	return $p_status
}
