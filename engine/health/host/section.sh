# p_section NAME COMMAND... prints both streams of a command, then a line with p_mark, the name and the status.
p_section() {
	p_name=$1
	shift
	{ "$@"; } 2>&1 </dev/null
	set -- $?
	printf '\n%s %s %s\n' "$p_mark" "$1" "$p_name"
	return "$1"
}

# p_ask NAME SECONDS PROGRAM... is a section for a program that may hang, or be missing (127).
p_ask() {
	if command -v "$3" >/dev/null; then
		p_name=$1
		shift
		p_section "$p_name" p_bounded "$@"
	else
		p_absent "$1"
	fi
}

p_absent() { printf '\n%s 127 %s\n' "$p_mark" "$1"; }

# p_first FILE prints a file's first line without starting a process.
p_first() { read -r p_line <"$1" && printf '%s\n' "$p_line"; }

LC_ALL=C TZ=UTC
export LC_ALL TZ
