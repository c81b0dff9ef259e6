package snippet

import (
	"slices"
	"strings"

	"github.com/sqlc-dev/marino/ast"
	"github.com/sqlc-dev/marino/parser"
)

// The sql_modes ANSI_QUOTES and NO_BACKSLASH_ESCAPES decide where a backslash escapes.
func mysqlDialect() *sqlDialect {
	return &sqlDialect{escapings: []string{`'"`, `'`, ``}, clientPart: mysqlClientPart, query: mysqlQuery}
}

// mysqlNodes are the parts of a tree that do nothing of themselves.
var mysqlNodes = lazyWordSet(`SelectStmt SelectStmtOpts SetOprStmt SetOprSelectList WithClause CommonTableExpression FieldList
	SelectField WildCardField TableRefsClause Join OnCondition TableSource TableName IndexHint GroupByClause HavingClause
	OrderByClause ByItem Limit WindowSpec PartitionByClause FrameClause FrameExtent FrameBound BetweenExpr BinaryOperationExpr
	CaseExpr WhenClause SubqueryExpr CompareSubqueryExpr ExistsSubqueryExpr TableNameExpr ColumnNameExpr DefaultExpr
	PatternInExpr PatternLikeOrIlikeExpr PatternRegexpExpr IsNullExpr IsTruthExpr ParenthesesExpr PositionExpr RowExpr
	UnaryOperationExpr ValuesExpr VariableExpr MatchAgainst SetCollationExpr FuncCastExpr TrimDirectionExpr TimeUnitExpr
	GetFormatSelectorExpr JSONTableExpr JSONTableColumn JSONOnResponse JSONValueExpr FieldType CIStr ShowStmt UserIdentity
	RoleIdentity Assignment DeleteTableList FieldsClause LinesClause SetStmt ChecksumTableStmt`)

func mysqlQuery(r *report, s sqlStatement) bool {
	verb := s.word(0)
	switch {
	case s.controlsTransaction():
		r.sessionCommands++
		return true
	case verb == "show" && isPlainShow(s):
		return true
	case verb == "set" && isHarmlessMySQLSetting(s):
		r.sessionCommands++
	case !listed(verb, "select with values table ( explain describe desc show checksum"):
		return false
	}
	q := mysqlTree{sqlTree: sqlTree{report: r, retriesIntervals: true}}
	q.examine(s, q.visit, func() (any, error) { return parser.New().ParseOneStmt(s.source, "", "") })
	return true
}

// isPlainShow accepts a SHOW with no room for an expression. MariaDB has many that the parser lacks.
func isPlainShow(s sqlStatement) bool {
	return !slices.ContainsFunc(s.tokens, func(t sqlToken) bool {
		return t.class == sqlMark && !listed(t.text, ". , @") || listed(t.text, "where into next") || strings.Contains(lowerASCII(t.text), "nextval")
	})
}

// isHarmlessMySQLSetting looks at the first assignment. The tree shows the others.
func isHarmlessMySQLSetting(s sqlStatement) bool {
	if s.word(1) == "names" {
		return len(s.tokens) == 3 && listed(strings.Trim(s.word(2), "'"), "utf8 utf8mb4")
	}
	return s.word(1) == "@" && s.word(2) != "@" || listed(s.word(1), mysqlHarmlessSettings) || s.word(1) == "session" && listed(s.word(2), mysqlHarmlessSettings)
}

const mysqlHarmlessSettings = "max_execution_time max_statement_time time_zone group_concat_max_len sql_select_limit information_schema_stats_expiry"

type mysqlTree struct {
	sqlTree
}

func (q *mysqlTree) visit(node any) bool {
	switch n := node.(type) {
	case ast.ValueExpr:
		return false
	case *ast.ExplainStmt:
		q.planOnly = !n.Analyze
	case *ast.InsertStmt:
		q.modifies(Changes, "INSERT")
	case *ast.UpdateStmt:
		q.modifies(updateKind(n.Where != nil), "UPDATE")
	case *ast.DeleteStmt:
		q.modifies(Destroys, "DELETE")
	case *ast.SelectIntoOption:
		if len(n.Vars) == 0 {
			q.changes("INTO OUTFILE makes the server write a file")
			q.add(Finding{Kind: Writes, Path: knownPath(n.FileName), Detail: "INTO OUTFILE writes a file"})
		}
	case *ast.SelectLockInfo:
		if n.LockType != ast.SelectLockNone {
			q.changes("FOR UPDATE and FOR SHARE lock rows")
		}
	case *ast.VariableAssignment:
		if n.IsGlobal || n.IsPersist || n.IsPersistOnly || n.IsSystem && !listed(lowerASCII(n.Name), mysqlHarmlessSettings) {
			q.changes("SET changes %s", excerpt(n.Name))
		}
	case *ast.VariableExpr:
		if n.IsSystem && n.Value != nil {
			q.changes("the query sets %s", excerpt(n.Name))
		}
	case *ast.ColumnName:
		if n.Table.O != "" && n.Name.L == "nextval" {
			q.changes("in MariaDB's Oracle mode .nextval advances a sequence")
		}
	case *ast.FuncCallExpr:
		q.call(n)
	case *ast.AggregateFuncExpr:
		reportCall(q.report, mysqlFunctions(), lowerASCII(n.F), "")
	case *ast.WindowFuncExpr:
		reportCall(q.report, mysqlFunctions(), lowerASCII(n.Name), "")
	default:
		q.knownNode(node, mysqlNodes())
	}
	return true
}

func (q *mysqlTree) call(n *ast.FuncCallExpr) {
	name := lowerASCII(n.FnName.O)
	switch {
	case n.Schema.O != "":
		name = n.Schema.O + "." + name
	case slices.Contains([]string{ast.DateLiteral, ast.TimeLiteral, ast.TimestampLiteral, ast.CharFunc, ast.InsertFunc, ast.JSONMemberOf}, name):
		return // the parser's own names for pieces of syntax
	}
	argument := ""
	if len(n.Args) > 0 {
		if value, ok := n.Args[0].(ast.ValueExpr); ok {
			argument, _ = value.GetValue().(string)
		}
	}
	reportCall(q.report, mysqlFunctions(), name, argument)
}
