package snippet

import (
	"reflect"
	"strings"
)

// Limits on a query that is handed to a parser. The parsers recurse without a
// bound of their own, and two of them retry some forms at every level of nesting.
const (
	maxQueryDepth = 100
	// maxQueryTerms counts tokens other than literals and commas, so a long IN list is free.
	maxQueryTerms = 20_000
	// maxQueryTokens counts them all, and bounds the parser's memory.
	maxQueryTokens = 250_000
	// maxRereadings is how many times over, on average, a parser may have to read each token.
	maxRereadings = 64
)

// sqlTree is what the examination of a parsed query has in common across dialects.
type sqlTree struct {
	*report
	planOnly         bool // under an EXPLAIN that does not run the statement
	retriesIntervals bool // the parser tries what follows INTERVAL in several ways
}

func (q *sqlTree) examine(s sqlStatement, visit func(node any) bool, parse func() (any, error)) {
	if len(s.tokens) > maxQueryTokens || !q.withinLimits(s) {
		q.hidden("the query is too long or too deeply nested to examine; split it up")
		return
	}
	// A fault in a parser must refuse one query, not end the server.
	defer func() {
		if fault := recover(); fault != nil {
			q.hidden("the SQL parser failed (%.120v)", fault)
		}
	}()
	tree, err := parse()
	if err != nil {
		q.hidden("the SQL could not be parsed (%.120s)", err.Error())
		return
	}
	walkTree(tree, visit)
}

// modifies reports a write inside a query.
func (q *sqlTree) modifies(kind Kind, verb string) {
	if !q.planOnly {
		q.add(Finding{Kind: kind, Detail: "the query carries out " + verb})
	}
}

// updateKind counts an UPDATE of every row as a loss of data.
func updateKind(hasWhere bool) Kind {
	if hasWhere {
		return Changes
	}
	return Destroys
}

// withinLimits reports whether the statement is cheap to parse.
func (q *sqlTree) withinLimits(s sqlStatement) bool {
	// A level knows how often a parser may read its tokens; each unfinished INTERVAL triples that.
	type level struct{ base, readings int }
	levels := []level{{1, 1}}
	terms, run, budget := 0, 0, maxRereadings*len(s.tokens)
	for i, token := range s.tokens {
		top := &levels[len(levels)-1]
		switch {
		case token.text == "(":
			run++
			readings := top.readings
			if listed(s.word(i+1), "select with values table") {
				readings *= run
			}
			if listed(strings.Trim(s.word(i-1), "`"), "substring overlay json_object json_value values") {
				readings *= 2
			}
			levels = append(levels, level{readings, readings})
		case token.text == ")" && len(levels) > 1:
			levels = levels[:len(levels)-1]
		case q.retriesIntervals && token.text == "interval" && !s.isSimpleInterval(i):
			top.readings *= 3
		case token.text == ",":
			top.readings = top.base
		}
		if token.text != "(" {
			run = 0
		}
		if token.class != sqlString && token.class != sqlNumber && token.text != "," {
			terms++
		}
		budget -= levels[len(levels)-1].readings
		if budget < 0 || len(levels) > maxQueryDepth || terms > maxQueryTerms {
			return false
		}
	}
	return true
}

// isSimpleInterval reports whether the INTERVAL at i is like INTERVAL 1 DAY,
// and so holds no expression.
func (s sqlStatement) isSimpleInterval(i int) bool {
	value := s.word(i + 1)
	unit, _, _ := strings.Cut(s.word(i+2), "_")
	return listed(unit, "microsecond second minute hour day week month quarter year") &&
		s.tokens[i+1].class != sqlMark && !listed(value, "not binary case interval")
}

// knownNode makes a finding unless the type of node is on the list.
func (q *sqlTree) knownNode(node any, list wordSet) {
	if name := reflect.TypeOf(node).Elem().Name(); !list[name] {
		q.hidden("the SQL has a part that is not known to be a read (%s)", name)
	}
}

// walkTree calls visit with a pointer to each struct under root, parents first,
// and goes below it if visit returns true. Reflection leaves no field out,
// which a parser's own visitor may.
func walkTree(root any, visit func(node any) bool) {
	var walk func(reflect.Value)
	walk = func(v reflect.Value) {
		switch v.Kind() {
		case reflect.Pointer, reflect.Interface:
			walk(v.Elem())
		case reflect.Slice:
			for i := range v.Len() {
				walk(v.Index(i))
			}
		case reflect.Struct:
			if !v.CanAddr() || visit(v.Addr().Interface()) {
				for i := range v.NumField() {
					if field := v.Field(i); field.CanInterface() {
						walk(field)
					}
				}
			}
		}
	}
	walk(reflect.ValueOf(root))
}
