package snippet

import (
	"strings"

	"github.com/sqlc-dev/meyer/ast"
	"github.com/sqlc-dev/meyer/parser"
)

func sqliteDialect() *sqlDialect {
	return &sqlDialect{escapings: []string{""}, clientPart: sqliteShellPart, query: sqliteQuery}
}

// sqliteNodes are the parts of a tree that do nothing of themselves.
var sqliteNodes = lazyWordSet(`Span SelectStmt CompoundOp SelectQuery ValuesClause ResultColumn JoinOperator OrderingTerm Limit
	With CTE FrameBound WindowDef Ident QualifiedName QualifiedRef Star Literal BindParam BinaryExpr UnaryExpr ParenExpr LikeExpr
	IsExpr NullCheckExpr BetweenExpr CaseExpr CaseWhen CastExpr CollateExpr ExistsExpr SubqueryExpr VectorExpr TypeName
	SetPair Upsert`)

const (
	// sqliteReports are the pragmas whose argument says what to report on, or only shapes this connection's reads.
	sqliteReports = `foreign_key_check foreign_key_list index_info index_list index_xinfo integrity_check quick_check table_info
		table_list table_xinfo busy_timeout case_sensitive_like foreign_keys`
	// sqliteValues are the pragmas that only report when they are given no argument.
	sqliteValues = `application_id auto_vacuum automatic_index cache_size cache_spill collation_list compile_options data_version
		database_list encoding freelist_count function_list journal_mode journal_size_limit locking_mode max_page_count mmap_size
		module_list page_count page_size pragma_list query_only recursive_triggers schema_version secure_delete synchronous
		temp_store threads trusted_schema user_version wal_autocheckpoint`
)

func sqliteQuery(r *report, s sqlStatement) bool {
	if s.controlsTransaction() {
		r.sessionCommands++
		return true
	}
	if !listed(s.word(0), "select with values explain pragma") {
		return false
	}
	q := sqliteTree{sqlTree: sqlTree{report: r}}
	q.examine(s, q.visit, func() (any, error) { return parser.ParseStatement(s.source) })
	return true
}

type sqliteTree struct {
	sqlTree
}

func (q *sqliteTree) visit(node any) bool {
	switch n := node.(type) {
	case *ast.ExplainStmt:
		q.planOnly = true
	case *ast.InsertStmt:
		q.modifies(Changes, "INSERT")
	case *ast.UpdateStmt:
		q.modifies(updateKind(n.Where != nil), "UPDATE")
	case *ast.DeleteStmt:
		q.modifies(Destroys, "DELETE")
	case *ast.PragmaStmt:
		// Many pragmas act when they are compiled, so EXPLAIN does not excuse them.
		q.pragma(lowerASCII(n.Name.Name.Name), n.HasValue)
	case *ast.FuncCall:
		reportCall(q.report, sqliteFunctions(), lowerASCII(n.Name.Name), sqliteFirstString(n.Args))
	case *ast.TableRef:
		q.table(n.Name, n.HasArgs, n.Args)
	case *ast.InExpr:
		q.table(n.Table, n.HasArgs, n.Args)
	default:
		q.knownNode(node, sqliteNodes())
	}
	return true
}

func (q *sqliteTree) pragma(name string, hasValue bool) {
	if !listed(name, sqliteReports) && (hasValue || !listed(name, sqliteValues)) {
		q.changes("PRAGMA %.40s is not known to be a read in this form", name)
	}
}

// table examines a table, which may be a function whether or not it has parentheses.
func (q *sqliteTree) table(table *ast.QualifiedName, called bool, arguments []ast.Expr) {
	if table == nil {
		return
	}
	name := lowerASCII(table.Name.Name)
	switch pragma, isPragma := strings.CutPrefix(name, "pragma_"); {
	case isPragma:
		q.pragma(pragma, false) // a pragma's table never sets its value
	case listed(name, "fsdir zipfile"):
		q.hidden("%s reads whole folders or archives named anywhere in the query", name)
	case called:
		reportCall(q.report, sqliteFunctions(), name, sqliteFirstString(arguments))
	}
}

func sqliteFirstString(arguments []ast.Expr) string {
	if len(arguments) > 0 {
		if literal, ok := arguments[0].(*ast.Literal); ok && strings.HasPrefix(literal.Raw, "'") {
			return literal.Value
		}
	}
	return ""
}
