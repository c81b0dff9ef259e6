# Prints a page of the entries below a directory, sorted by name: their names, a
# line each with "//n" for a newline; the line "//STATUS TOTAL"; a NUL; and their
# descriptions. STATUS is find's, or "more" if it was stopped at p_most entries.
#
# Given: p_first (from 1), p_count, p_bytes (of names), p_most, and find's tests
# in "$@".

! p_missing || p_fail "$p_path: no such file or directory"
if [ ! -d "$p_path" ]; then
	p_page=$(find "$p_path" "$@") || exit
	[ -n "$p_page" ] || echo '//0 0'
	printf '\000'
	p_describe "$p_path"
	exit
fi
[ -r "$p_path" ] && cd "$p_path" 2>/dev/null || p_denied "$p_path: permission denied"
export LC_ALL=C

p_first_causes() {
	for p_turn in 1 2 3; do
		IFS= read -r p_cause || return
		printf '%s\n' "$p_cause"
	done
	cat >/dev/null
}

# Only the first line of a name can start with "././". The status line sorts
# last, and shows that every stage ran to its end. With less memory, sort would
# write temporary files.
p_page=$(
	{ { find ././ -mindepth 1 "$@" 2>&1 >&3; printf '//%s\n' $? >&3; } | p_first_causes >&2; } 3>&1 |
		awk -v most="$p_most" '
			/^\/\// { print (found ? "\n" : "") $0; exit }
			!/^\.\/\.\// { printf "//n%s", $0; next }
			found == most { print "\n//more"; exit }
			{ printf "%s%s", (found++ ? "\n" : ""), substr($0, 3) }' |
		sort -S 128M |
		awk -v first="$p_first" -v count="$p_count" -v bytes="$p_bytes" '
			/^\/\// { print $0, NR - 1; next }
			NR >= first && NR - first < count && bytes > 0 { print; bytes -= length + 1 }'
)
printf '%s\n\000' "$p_page"

p_newline='
'
case $p_page in //*) exit 0 ;; esac
p_page=${p_page%"$p_newline"*}
set -f
IFS=$p_newline
set -- $p_page
case $p_page in *//n*)
	for p_name; do
		while [ "${p_name#*//n}" != "$p_name" ]; do
			p_name=${p_name%%//n*}$p_newline${p_name#*//n}
		done
		shift
		set -- "$@" "$p_name"
	done
	;;
esac
p_describe "$@" 2>/dev/null || :
