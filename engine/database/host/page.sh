# Picks one page from a client's rows and counts the rest, so that they do not
# cross the link. frames.go describes the output.
#
# Given: d_mark, and the row numbers d_skip, d_last (of the page) and d_most (to count).

# d_report runs a client, and passes its status down the pipe.
d_report() {
	("$@")
	printf '\n%s %s\n' "$d_mark" "$?"
}

# d_page takes the awk rules that find the rows, and a status for stopping at d_most.
d_page() {
	LC_ALL=C awk -v mark="$d_mark" -v skip="$d_skip" -v last="$d_last" -v most="$d_most" -v many="${2:-0}" '
		function wanted() { return rows >= skip && rows < last }
		function endRow() { if (wanted()) print mark; if (++rows >= most) { status = many; exit } }
		BEGIN { status = 1; rows = 0 }
		index($0, mark " ") == 1 { status = $2; exit }
		END { printf "\n%s %.0f\n", mark, rows; exit status }'"$1"
}
