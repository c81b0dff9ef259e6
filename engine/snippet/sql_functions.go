package snippet

import (
	_ "embed"
	"strings"
)

// Each list names the functions of a database, and of its common extensions, that have no lasting effect.
var (
	//go:embed functions/postgres.txt
	postgresFunctionList string
	//go:embed functions/mysql.txt
	mysqlFunctionList string
	//go:embed functions/sqlite.txt
	sqliteFunctionList string

	postgresFunctions = lazyWordSet(postgresFunctionList)
	mysqlFunctions    = lazyWordSet(mysqlFunctionList)
	sqliteFunctions   = lazyWordSet(sqliteFunctionList)
)

// reportCall examines a call. The argument is the first one, if that is a literal string.
func reportCall(r *report, pure wordSet, name, argument string) {
	if !pure[name] && !reportNotableFunction(r, name, argument) {
		r.changes("the function %s is not known to be free of side effects", excerpt(name))
	}
}

// reportNotableFunction reports, and returns true for, a function of any
// dialect that uses a file, runs further code or loses data.
func reportNotableFunction(r *report, name, argument string) bool {
	switch name {
	case "pg_read_file", "pg_read_binary_file", "pg_ls_dir", "pg_stat_file", "load_file", "readfile":
		r.add(Finding{Kind: Reads, Path: knownPath(argument), Detail: name + " reads a file"})
	case "writefile", "pg_file_write":
		r.add(Finding{Kind: Writes, Path: knownPath(argument), Detail: name + " writes a file"})
		return false
	case "pg_drop_replication_slot", "lo_unlink", "lo_export", "pg_file_unlink", "drop_chunks":
		r.destroys("%s can lose data", name)
	case "dblink", "dblink_exec", "query_to_xml", "query_to_xml_and_xmlschema", "ts_stat", "ts_rewrite",
		"sys_exec", "sys_eval", "load_extension", "edit", "eval", "sha3_query":
		r.hidden("%s runs code that cannot be examined", name)
	default:
		return false
	}
	return true
}

// knownPath returns a string from the parser as a path, or nothing if its escapes were left out.
func knownPath(value string) string {
	if strings.Contains(value, escapedString) {
		return ""
	}
	return value
}
