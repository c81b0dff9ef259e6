# d_client ARGUMENT... opens $p_path for reading. -safe turns off ATTACH,
# extensions, and the shell's own functions and commands for files and programs.
d_client() {
	d_find sqlite3
	[ -n "$d_as" ] || [ -f "$p_path" ] || d_fail "$p_path is missing or cannot be reached; mend path in the registry, or pass sudo"
	d_run $d_limit sqlite3 -readonly -safe -batch -bail -init /dev/null -cmd '.timeout 5000' "$p_path" "$@"
}

# d_rows SETUP QUERY. The shell's printf puts no statement in the process list.
d_rows() {
	printf '%s PRAGMA query_only = ON; %s;\n' "$1" "$2" | d_client -cmd '.mode quote' -cmd '.headers on' -cmd '.explain off'
}

# A view turns a UNION's integers into reals if its first part has reals, so
# there it serves only once a trial has found a NUL.
d_needs_view() {
	case $d_sql in *[Uu][Nn][Ii][Oo][Nn]*) d_rows "$d_view" "$d_exact LIMIT $d_last" 2>/dev/null | grep -qF "$d_mark" ;; esac
}

# SQLite has no time limit of its own. Under sudo -u, timeout would not match a
# rule for sqlite3, so there it is postern that stops the query.
d_ask() {
	d_limit=
	[ -n "$d_as" ] || ! command -v timeout >/dev/null || d_limit="timeout $d_seconds"
	d_sql=$(cat)
	# What cannot be a view, such as a pragma or a mistake, runs as it is.
	d_view="CREATE TEMP VIEW \"$d_mark\" AS $d_sql;"
	if d_exact=$(printf '%s\n' "$d_view" "$d_exact;" | d_client 2>/dev/null) && d_needs_view; then
		d_rows "$d_view" "$d_exact"
	else
		d_rows '' "$d_sql"
	fi
	d_status=$?
	case $d_status in 124 | 143) printf 'the query ran past its time limit of %s s\n' "$d_seconds" >&2 ;; esac
	return $d_status
}

# A row ends with the line that leaves no quote open. The first is the header.
d_query() {
	d_report d_ask | d_page '
		$0 == "" && quotes % 2 == 0 { next }
		{ if (!headed || wanted()) print; quotes += gsub("\047", "") }
		quotes % 2 == 0 { if (headed) endRow(); else print mark; headed = 1 }'
}

# .dump cuts text short at a NUL, so first the input writes a search of each
# table. It also leaves out the two numbers by which applications know their schema.
d_dump() {
	d_limit=
	d_search=$(d_client) && d_cut=$(printf '%s\n' "$d_search" | d_client) || return
	[ -z "$d_cut" ] || d_fail "sqlite3 would lose text that holds a NUL, in: $d_cut; copy the file with its .backup command and transfer instead"
	d_client BEGIN "SELECT 'PRAGMA user_version=' || user_version || ';' FROM pragma_user_version" \
		"SELECT 'PRAGMA application_id=' || application_id || ';' FROM pragma_application_id" .dump
}
