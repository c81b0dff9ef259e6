# p_describe NAME... prints, for each name that can be examined,
#   MODE/SIZE/MTIME/UID/USER/GID/GROUP/NAME//
# on a line (no name holds two slashes in a row), and for each link
#   NUL NAME NUL TARGET newline NUL
#
# GNU find does it in one process. Every name starts with "/" or "./".
p_describe() {
	find "$@" -maxdepth 0 -printf '%M/%s/%T@/%U/%u/%G/%g/%p//\n' -type l -printf '\0%p\0%l\n\0' 2>/dev/null && return
	for p_name; do
		if [ -L "$p_name" ]; then
			printf '\000%s\000' "$p_name"
			readlink "$p_name"
			printf '\000'
		fi
	done
	stat -c '%A/%s/%Y/%u/%U/%g/%G/%n//' "$@"
}
