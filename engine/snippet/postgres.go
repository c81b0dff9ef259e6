package snippet

import (
	"reflect"
	"strings"

	"github.com/sqlc-dev/oliphant/ast"
	"github.com/sqlc-dev/oliphant/parser"
)

// standard_conforming_strings decides whether a backslash escapes in a plain string.
func postgresDialect() *sqlDialect {
	return &sqlDialect{escapings: []string{"", "'"}, clientPart: psqlPart, query: postgresQuery}
}

// postgresNodes are the parts of a tree that do nothing of themselves.
var postgresNodes = lazyWordSet(`ParseResult RawStmt Node SelectStmt ExplainStmt DefElem VariableShowStmt WithClause
	CommonTableExpr CTESearchClause CTECycleClause ResTarget RangeVar RangeSubselect RangeFunction RangeTableSample
	RangeTableFunc RangeTableFuncCol JoinExpr Alias ColumnDef ColumnRef ParamRef FuncCall NamedArgExpr WindowDef SortBy
	GroupingSet GroupingFunc A_Expr A_Const A_Star A_Indices A_Indirection A_ArrayExpr BoolExpr SubLink CaseExpr CaseWhen
	CoalesceExpr MinMaxExpr NullTest BooleanTest RowExpr TypeCast TypeName CollateClause SQLValueFunction XmlExpr
	XmlSerialize List String Integer Float Boolean BitString JsonFormat JsonReturning JsonOutput JsonValueExpr JsonKeyValue
	JsonArgument JsonBehavior JsonFuncExpr JsonTable JsonTableColumn JsonTablePathSpec JsonIsPredicate JsonParseExpr
	JsonScalarExpr JsonSerializeExpr JsonObjectConstructor JsonArrayConstructor JsonArrayQueryConstructor JsonAggConstructor
	JsonObjectAgg JsonArrayAgg SetToDefault MultiAssignRef OnConflictClause InferClause IndexElem ReturningClause MergeWhenClause`)

// postgresRowFunctions return rows with named columns, rather than one value.
const postgresRowFunctions = `aclexplode json_each json_each_text jsonb_each jsonb_each_text json_populate_record
	json_populate_recordset jsonb_populate_record jsonb_populate_recordset pg_control_checkpoint pg_control_init
	pg_control_recovery pg_control_system pg_get_keywords pg_ls_archive_statusdir pg_ls_logdir pg_ls_tmpdir pg_ls_waldir
	pg_options_to_table pg_partition_tree pg_stat_file pg_stat_get_activity pg_stat_statements pg_walfile_name_offset
	pgstatindex pgstattuple pgstattuple_approx`

func postgresQuery(r *report, s sqlStatement) bool {
	if s.controlsTransaction() || isHarmlessPostgresSetting(s) {
		r.sessionCommands++
		return true
	}
	if !listed(s.word(0), "select with values table ( explain show") {
		return false
	}
	q := postgresTree{sqlTree: sqlTree{report: r}, scalarColumns: map[string]wordSet{}}
	q.examine(s, q.visit, func() (any, error) { return parser.ParseToTree(s.source) })
	q.checkFields()
	return true
}

// isHarmlessPostgresSetting accepts a SET, which takes only constants, of what shapes a query or its output.
func isHarmlessPostgresSetting(s sqlStatement) bool {
	at := 1
	if listed(s.word(at), "session local") {
		at++
	}
	name := s.word(at)
	return s.word(0) == "set" && s.word(at+1) != "." && (strings.HasPrefix(name, "enable_") || listed(name,
		`statement_timeout lock_timeout idle_in_transaction_session_timeout search_path time timezone datestyle intervalstyle
		bytea_output extra_float_digits application_name client_min_messages work_mem jit random_page_cost
		max_parallel_workers_per_gather`))
}

type postgresTree struct {
	sqlTree
	// scalarColumns holds the columns of each name that stands for a function in FROM.
	scalarColumns map[string]wordSet
	qualified     []*ast.ColumnRef
}

func (q *postgresTree) visit(node any) bool {
	switch n := node.(type) {
	case *ast.ExplainStmt:
		q.planOnly = true
		for _, option := range n.Options {
			q.planOnly = q.planOnly && option.GetDefElem().GetDefname() != "analyze"
		}
	case *ast.InsertStmt, *ast.MergeStmt:
		q.modifies(Changes, "INSERT or MERGE")
	case *ast.MergeWhenClause:
		if n.CommandType == ast.CmdType_CMD_DELETE {
			q.modifies(Destroys, "DELETE")
		}
	case *ast.UpdateStmt:
		q.modifies(updateKind(n.WhereClause != nil), "UPDATE")
	case *ast.DeleteStmt:
		q.modifies(Destroys, "DELETE")
	case *ast.IntoClause:
		q.changes("SELECT INTO creates a table")
	case *ast.LockingClause:
		q.changes("FOR UPDATE and FOR SHARE lock rows")
	case *ast.FuncCall:
		argument := ""
		if len(n.Args) > 0 {
			argument = n.Args[0].GetAConst().GetSval().GetSval()
		}
		reportCall(q.report, postgresFunctions(), postgresFunctionName(n), argument)
	case *ast.RangeFunction:
		q.noteFunctionInFrom(n)
	case *ast.ColumnRef:
		if len(n.Fields) == 2 {
			q.qualified = append(q.qualified, n)
		}
	case *ast.A_Indirection:
		for i, field := range n.Indirection {
			if i > 0 || !listed(postgresFunctionName(n.Arg.GetFuncCall()), postgresRowFunctions) {
				q.checkField(field)
			}
		}
	default:
		// The tree wraps each choice of a node or constant in a struct of its own.
		if name := reflect.TypeOf(node).Elem().Name(); !strings.HasPrefix(name, "Node_") && !strings.HasPrefix(name, "A_Const_") {
			q.knownNode(node, postgresNodes())
		}
	}
	return true
}

func postgresFunctionName(call *ast.FuncCall) string {
	var parts []string
	for _, part := range call.GetFuncname() {
		parts = append(parts, part.GetString_().GetSval())
	}
	return strings.TrimPrefix(strings.Join(parts, "."), "pg_catalog.")
}

// noteFunctionInFrom records a name whose whole row may be a single value.
// PostgreSQL reads x.f as f(x) when x has no column f, so that
// `SELECT x.pg_terminate_backend FROM abs(42) x` is a call.
func (q *postgresTree) noteFunctionInFrom(n *ast.RangeFunction) {
	call := n.Functions[0].GetList().GetItems()[0].GetFuncCall()
	if len(n.Coldeflist) > 0 || listed(postgresFunctionName(call), postgresRowFunctions) {
		return
	}
	// With no alias the name comes from the expression; the empty name stands for any.
	name := n.Alias.GetAliasname()
	if parts := call.GetFuncname(); name == "" && len(parts) > 0 {
		name = parts[len(parts)-1].GetString_().GetSval()
	}
	declared := []string{name}
	if names := n.Alias.GetColnames(); len(names) > 0 {
		declared = nil
		for _, column := range names {
			declared = append(declared, column.GetString_().GetSval())
		}
	}
	// Scopes are not followed, so a column counts only if every such name has it.
	earlier, repeated := q.scalarColumns[name]
	columns := wordSet{}
	for _, column := range declared {
		columns[column] = !repeated || earlier[column]
	}
	q.scalarColumns[name] = columns
}

func (q *postgresTree) checkFields() {
	_, anyName := q.scalarColumns[""]
	for _, ref := range q.qualified {
		columns, scalar := q.scalarColumns[ref.Fields[0].GetString_().GetSval()]
		if anyName || scalar && !columns[ref.Fields[1].GetString_().GetSval()] {
			q.checkField(ref.Fields[1])
		}
	}
}

func (q *postgresTree) checkField(field *ast.Node) {
	name := field.GetString_().GetSval()
	if name != "" && !postgresFunctions()[name] && !listed(name, "key value ordinality") {
		q.changes("PostgreSQL may read .%.40s as a call of a function with side effects", name)
	}
}
