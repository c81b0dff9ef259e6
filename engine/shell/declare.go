package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// setting is an assignment whose value has been expanded.
type setting struct {
	name    string
	values  []value // nil if it has none, as in "export NAME"
	appends bool
	element bool // NAME[index]=
	array   bool // NAME=( )
	written string
	span    Span
}

func (set setting) fact() Assign {
	shown := arg{value: anything, written: set.written, span: set.span}
	if len(set.values) == 1 && !set.array {
		shown.value = set.values[0]
	}
	return Assign{Name: set.name, Value: shown.word()}
}

func (s scope) assignments(list []*syntax.Assign) []Assign {
	assigns := make([]Assign, len(list))
	for i, a := range list {
		set := s.evaluate(a)
		s.apply(set)
		assigns[i] = set.fact()
	}
	return assigns
}

func (s scope) evaluate(a *syntax.Assign) setting {
	set := setting{appends: a.Append, element: a.Index != nil, array: a.Array != nil, span: s.src.span(a)}
	if a.Name != nil {
		set.name = a.Name.Value
	}
	if set.element {
		s.shell.mayAbort()
		s.checkSubscript(a.Index, a.Pos())
		s.arithmetic(a.Index)
	}
	switch {
	case a.Array != nil:
		s.checkArray(a.Array)
		set.written, set.values = s.src.written(a.Array), []value{}
		for _, element := range a.Array.Elems {
			if element.Index != nil {
				s.shell.mayAbort()
				s.arithmetic(element.Index)
			}
			switch {
			case element.Value == nil:
			case element.Index != nil:
				set.values = union(set.values, append(s.scalars(s.valueTemplate(element.Value)), anything))
			default:
				set.values = union(set.values, s.elements(element.Value))
			}
		}
		if len(set.values) == 0 {
			set.values = []value{literal("")}
		}
	case a.Value != nil:
		t := s.valueTemplate(a.Value)
		if set.written, set.values = t.written, s.scalars(t); hasBraces(t.segments) {
			set.values = union(set.values, unknownValues) // declare and export expand them, and a plain assignment does not
		}
	case !a.Naked:
		set.values = []value{literal("")}
	}
	return set
}

func (s scope) apply(set setting) {
	sh, values := s.shell, set.values
	if set.appends && !set.array {
		values = s.scalars(template{segments: []segment{expansionOf(inDoubleQuotes, s.valuesOf(set.name)...), expansionOf(inDoubleQuotes, values...)}})
	}
	if set.array && !set.appends && sh.attributes[set.name]&(isReadonly|isArray) == 0 {
		sh.set(set.name, values) // assign adds to an array's values, and these replace them
	}
	if set.array || set.element {
		sh.mark(set.name, isArray)
	}
	s.assign(set.name, values, set.span)
}

// overwrite follows a builtin such as read, which gives a variable a value that cannot be known.
func (s scope) overwrite(name arg, array bool) {
	if !s.variableName(name) {
		return
	}
	if array {
		s.shell.mark(name.text, isArray)
	}
	s.assignPerhaps(name.text, unknownValues, name.span)
	if s.shell.functions[name.text] != nil { // unset removes functions too
		s.shell.set(name.text+functionSuffix, unknownValues)
	}
}

// forgetValuesBesideArrays gives up on a declaration that sets an array and something else. Bash assigns name=(...)
// while it expands the words, so before the other assignments and in time for later words to see it.
func forgetValuesBesideArrays(items []declared) {
	var valued []*setting
	for i := range items {
		if set := &items[i].setting; set.array || set.values != nil {
			valued = append(valued, set)
		}
	}
	if len(valued) > 1 && slices.ContainsFunc(valued, func(set *setting) bool { return set.array }) {
		for _, set := range valued {
			set.values = []value{anything}
		}
	}
}

// declClause analyses export, declare and their kin, which the parser reads as syntax rather than as commands.
func (s scope) declClause(stmt *syntax.Stmt, clause *syntax.DeclClause) {
	name := clause.Variant.Value
	words := []arg{{value: literal(name), span: s.src.span(clause.Variant)}}
	var items []declared
	for _, a := range clause.Args {
		if a.Name != nil {
			set := s.evaluate(a)
			shown := arg{value: anything, written: s.src.written(a), span: set.span}
			if len(set.values) == 1 && !set.array && !set.element && !set.appends {
				shown.value = concat(literal(set.name+"="), set.values[0])
			} else if set.values == nil {
				shown.value = literal(shown.written)
			}
			words, items = append(words, shown), append(items, declared{setting: set})
			continue
		}
		variants := s.variants([]template{s.template(a.Value)})
		for _, word := range slices.Concat(variants...) {
			if len(variants) > 1 {
				word.value = anything
			}
			words, items = append(words, word), append(items, s.declaredWord(word))
		}
	}
	forgetValuesBesideArrays(items)
	pending := s.redirect(stmt.Redirs)
	inv := &invocation{index: s.record(words, nil, s.src.statementSpan(stmt)), name: name}
	command := &s.facts.Commands[inv.index]
	command.Program, command.Entry, command.Operands = name, name, command.Words[1:]
	s.reportAll(inv, pending)
	if !s.isBuiltin(name) { // the parser knows ksh's nameref too
		s.unsupported(clause)
	}
	s.declare(name, items)
}

// declared is one argument of a declaration: options, or a setting.
type declared struct {
	setting
	options string
}

func (s scope) declaredWord(word arg) declared {
	if word.known() && len(word.text) > 1 && strings.ContainsAny(word.text[:1], "-+") {
		return declared{options: word.text, setting: setting{span: word.span}}
	}
	set := setting{span: word.span}
	name, _, valued := strings.Cut(word.head(), "=")
	if valued {
		set.values = []value{word.from(len(name) + 1).single()}
	}
	switch {
	case word.has(plural) || !valued && !word.known():
		// As in export $(cat .env), which is common and is a change in any case.
		s.report(assignment(word.written, word.span))
	case s.variableName(arg{value: literal(name), span: word.span}):
		set.name = name
	}
	return declared{setting: set}
}

func (s scope) declare(builtin string, items []declared) {
	attributes := map[string]attribute{"export": inEnvironment, "readonly": isReadonly}[builtin]
	// With options, or in the wrong place, a declaration can fail or apply to another variable of the same name.
	certain := builtin == "export" || builtin == "readonly" || s.src.dialect == DialectBash && (builtin != "local" || s.inFunction)
	named := false
	for _, item := range items {
		if item.options != "" {
			attributes |= s.declareOptions(builtin, item)
			certain = certain && !named && (builtin != "export" && builtin != "readonly") && strings.Trim(item.options[1:], "rxai") == "" && item.options[0] == '-'
		}
		if item.name == "" {
			continue
		}
		named = true
		if certain {
			s.declareOne(builtin, item.setting, attributes)
		} else {
			s.perhaps(func() { s.declareOne(builtin, item.setting, attributes) })
		}
	}
	if !named || !certain {
		s.facts.Private = true // it may list the shell's variables and functions
	}
}

func (s scope) declareOptions(builtin string, item declared) (attributes attribute) {
	for _, letter := range item.options[1:] {
		switch {
		case letter == 'x':
			attributes |= inEnvironment
		case letter == 'a' || letter == 'A':
			attributes |= isArray
		case letter == 'i':
			attributes |= isInteger
		case letter == 'r':
			attributes |= isReadonly
		case letter == 'l' || letter == 'u':
			attributes |= changesCase
		case strings.ContainsRune("pfFg-", letter), letter == 'n' && builtin == "export":
		default:
			s.hide(item.span, "declares a variable in a way that cannot be followed", "")
		}
	}
	return attributes
}

func (s scope) declareOne(builtin string, set setting, attributes attribute) {
	sh := s.shell
	if set.element {
		attributes |= isArray
	}
	sh.mark(set.name, attributes&^(isReadonly|isArray))
	if sh.functions[set.name] != nil && attributes&inEnvironment != 0 {
		s.report(Action{Kind: KindShadow, Command: -1, Span: set.span, Detail: "passes a function to other programs"})
	}
	if attributes&^(inEnvironment|isReadonly) != 0 && (isVolatile(set.name) || shellVariables().has(set.name)) {
		s.hide(set.span, "changes how the shell treats one of its own variables", "")
	}
	array := (attributes|sh.attributes[set.name])&isArray != 0 || isVolatile(set.name)
	if array && !set.array && slices.ContainsFunc(set.values, func(v value) bool { return v.mayStartWith("(") }) {
		s.hide(set.span, "gives an array text that bash would expand again", "write the elements as name=(a b)")
	}
	switch {
	case set.values != nil:
		s.apply(set)
	case builtin == "export" || builtin == "readonly":
		if attributes&inEnvironment != 0 && !slices.Equal(sh.get(set.name), inheritedValues) && sh.variables[set.name] != nil {
			s.assign(set.name, sh.get(set.name), set.span)
		}
	case s.inFunction || attributes&inEnvironment != 0: // a new local variable, which has no value
		s.assign(set.name, union(sh.get(set.name), []value{literal("")}), set.span)
	}
	sh.mark(set.name, attributes)
}
