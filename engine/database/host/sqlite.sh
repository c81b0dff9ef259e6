# Given for a query: d_seconds, the texts d_exact and d_count from sql/, and what
# page.sh needs. Its input is the statement, as oneLine in sqlite.go writes it.

d_prepare() {
	d_limit=
	d_find sqlite3
	[ -n "$d_as" ] || [ -f "$p_path" ] || d_fail "$p_path is missing or cannot be reached; mend path in the registry, or pass sudo"
}

# d_client ARGUMENT... becomes sqlite3, with $p_path open for reading. -safe turns off
# ATTACH, extensions, and the shell's own functions and commands for files and programs.
d_client() {
	d_run $d_limit sqlite3 -readonly -safe -batch -bail -init /dev/null -cmd '.timeout 5000' "$p_path" "$@"
}

d_quoting() {
	d_client -cmd '.mode quote' -cmd '.headers on' -cmd '.explain off'
}

# d_on_view QUERY writes the input for a query on the statement's rows. The
# shell's printf puts no statement in the process list.
d_on_view() {
	printf 'CREATE TEMP VIEW "%s" AS %b; PRAGMA query_only = ON; %s;\n' "$d_mark" "$d_sql" "$1"
}

# A view turns a UNION's integers into reals if its first part has reals, so
# there it serves only once a trial has found a NUL.
d_needs_view() {
	case $d_sql in *[Uu][Nn][Ii][Oo][Nn]*) d_on_view "$d_exact LIMIT $d_last" | d_quoting 2>/dev/null | grep -qF "$d_mark" ;; esac
}

# What cannot be a view, such as a pragma or a mistake, runs as it is.
d_input() {
	if d_exact=$(d_on_view "$d_exact" | d_client 2>/dev/null) && d_needs_view; then
		d_on_view "$d_exact"
	else
		printf 'PRAGMA query_only = ON; %b;\n' "$d_sql"
	fi
}

# d_end ends the script with a client's status.
d_end() {
	case $1 in 124 | 143) printf 'the query ran past its time limit of %s s\n' "$d_seconds" >&2 ;; esac
	exit "$1"
}

# SQLite has no time limit of its own. Under sudo -u, timeout would not match a
# rule for sqlite3, so there it is postern that stops the query.
#
# Given d_count, that query counts the rows if there are d_most or more.
# A row ends with the line that leaves no quote open. The first is the header.
d_query() {
	d_prepare
	[ -n "$d_as" ] || ! command -v timeout >/dev/null || d_limit="timeout $d_seconds"
	IFS= read -r d_sql
	[ -n "$d_sql" ] || d_sql=$(cat)
	d_input | d_report d_quoting | d_page '
		$0 == "" && quotes % 2 == 0 { next }
		{ if (!headed || wanted()) print; quotes += gsub("\047", "") }
		quotes % 2 == 0 { if (headed) endRow(); else print mark; headed = 1 }' "${d_count:+99}"
	d_status=$?
	[ $d_status = 99 ] || d_end $d_status
	d_count=$(d_on_view "$d_count" | d_client) || d_end $?
	[ "$d_count" -ge "$d_last" ] || d_fail "the rows changed while they were counted; repeat the call"
	printf '\n%s %s\n' "$d_mark" "$d_count"
}

# .dump cuts text short at a NUL, so first the input writes a search of each
# table. Side by side, a writer that came between the two would lock the second out.
# .dump also leaves out the two numbers by which applications know their schema.
d_dump() {
	d_prepare
	d_search=$(d_client) && d_cut=$(printf '%s\n' "$d_search" | d_client) || return
	[ -z "$d_cut" ] || d_fail "sqlite3 would lose text that holds a NUL, in: $d_cut; copy the file with its .backup command and transfer instead"
	(d_client BEGIN "SELECT 'PRAGMA user_version=' || user_version || ';' FROM pragma_user_version" \
		"SELECT 'PRAGMA application_id=' || application_id || ';' FROM pragma_application_id" .dump)
}
