package shell

import (
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// parameter analyses $name and ${...}.
func (s scope) parameter(exp *syntax.ParamExp, q quoting) segment {
	if exp.Param == nil || exp.Param.Value == "" || exp.Flags != nil || exp.NestedParam != nil || exp.Modifiers != nil || exp.Width || exp.IsSet {
		s.unsupported(exp)
		return expansionOf(q, anything)
	}
	name := exp.Param.Value
	s.facts.Private = s.facts.Private || exp.Names != 0 || showsShell(name)
	if mayFail(exp) {
		s.shell.mayAbort()
	}
	if end := offset(exp.End()); name == "$" && exp.Short && strings.ContainsAny(s.src.slice(end, end+1), "{(['") {
		s.hide(s.src.span(exp), "could be taken for the start of another expansion", "write ${$}")
	}
	seg := expansionOf(q, s.valuesOf(name)...)
	seg.open, seg.list = exp.Short, name == "@" || name == "*"
	joined := name == "*"
	if exp.Index != nil {
		if index := allIndex(exp.Index); index != "" {
			seg.list, joined = true, index == "*"
		} else {
			s.arithmetic(exp.Index)
			seg.values = union(slices.Clone(seg.values), []value{literal("")})
		}
	}
	if exp.Excl && exp.Names == 0 && (exp.Index == nil || !seg.list || exp.Exp != nil || exp.Slice != nil || exp.Repl != nil) {
		s.hide(s.src.span(exp), "takes a variable's name from another, which can run commands", "name the variable itself")
	}
	seg.list = seg.list || exp.Names != 0
	switch {
	case exp.Exp != nil:
		seg.values = s.operator(exp, seg.values, q)
	case exp.Repl != nil:
		s.operand(exp.Repl.Orig, q)
		s.operand(exp.Repl.With, q)
		seg.values = unknownValues
	case exp.Slice != nil:
		s.arithmetic(exp.Slice.Offset)
		s.arithmetic(exp.Slice.Length)
		seg.values = unknownValues
	case exp.Excl:
		seg.values = unknownValues
	case name == "@" && !exp.Length && q == inDoubleQuotes && !s.shell.params.vague:
		seg.kind = positionals
	}
	switch {
	case exp.Length:
		seg.values, seg.list = []value{natural}, false
	case joined && seg.quoted:
		seg.values, seg.list = unknownValues, false
	}
	return seg
}

// mayFail is false only for the plain forms, which no version of bash takes for a bad substitution.
func mayFail(exp *syntax.ParamExp) bool {
	if exp.Excl || exp.Index != nil || exp.Slice != nil || exp.Repl != nil {
		return true
	}
	return exp.Exp != nil && (exp.Length || !isNameByte(exp.Param.Value[0]) ||
		exp.Exp.Op != syntax.DefaultUnset && exp.Exp.Op != syntax.DefaultUnsetOrNull)
}

// showsShell reports whether the parameter differs between a fresh shell and a shared one.
func showsShell(name string) bool {
	switch name {
	case "$", "!", "-", "0", "_", "PPID", "SHLVL", "SECONDS", "LINENO", "RANDOM", "FUNCNAME", "SHELLOPTS", "OLDPWD", "REPLY":
		return true
	}
	return strings.HasPrefix(name, "BASH")
}

func allIndex(index syntax.ArithmExpr) string {
	if word, ok := index.(*syntax.Word); ok && (word.Lit() == "@" || word.Lit() == "*") {
		return word.Lit()
	}
	return ""
}

func (s scope) valuesOf(name string) []value {
	switch name {
	case "?", "#", "$":
		return []value{natural}
	case "!":
		return []value{hole(numeric | noDash)}
	case "-":
		return unknownValues
	case "@", "*":
		return s.allParams()
	}
	if syntax.ValidName(name) {
		if s.shell.attributes[name]&isArray != 0 { // it stands for every element, and there may be none
			return union(slices.Clone(s.shell.get(name)), []value{literal("")})
		}
		return s.shell.get(name)
	}
	p := s.shell.params
	n, err := strconv.Atoi(name)
	switch {
	case err == nil && n == 0 && p.zero != nil:
		return []value{p.zero.single()}
	case err != nil || n == 0 || p.vague:
		return unknownValues
	}
	s.spend(min(n, len(p.list)) / bytesPerUnit)
	for i, param := range p.list[:min(n, len(p.list))] {
		if param.has(plural) && (i < n-1 || param.has(splits)) {
			return union(s.allParams(), []value{literal("")})
		}
	}
	if n > len(p.list) {
		return []value{literal("")}
	}
	return []value{p.list[n-1].single()}
}

// single describes any one of the words that v becomes, as a variable would hold it.
func (v value) single() value {
	if v.has(splits) && v.has(nameList) {
		return hole(nonEmpty | noDash | v.traits&(fromHost|unbroken))
	}
	if v.has(splits) {
		return hole(v.traits & (numeric | nonEmpty | fromHost))
	}
	return v.without(many | piped)
}

func (s scope) allParams() (values []value) {
	p := s.shell.params
	if p.vague || len(p.list) == 0 {
		return unknownValues
	}
	s.spend(len(p.list))
	for _, param := range p.list {
		values = union(values, []value{param.single()})
	}
	return values
}

// operator gives the values of ${name:-word} and its kin.
func (s scope) operator(exp *syntax.ParamExp, values []value, q quoting) []value {
	word := s.operand(exp.Exp.Word, q)
	switch op := exp.Exp.Op; op {
	case syntax.AssignUnset, syntax.AssignUnsetOrNull:
		if exp.Index != nil {
			s.shell.mark(exp.Param.Value, isArray)
		}
		s.assignPerhaps(exp.Param.Value, word, s.src.span(exp))
		return union(values, word)
	case syntax.DefaultUnset:
		return union(values, word)
	case syntax.DefaultUnsetOrNull:
		if !slices.ContainsFunc(values, value.mayBeEmpty) {
			return values
		}
		return union(nonEmptyOnes(values), word)
	case syntax.AlternateUnset, syntax.AlternateUnsetOrNull:
		return union(word, []value{literal("")})
	case syntax.ErrorUnset, syntax.ErrorUnsetOrNull:
		s.facts.Private = true // as for set -u
		if op == syntax.ErrorUnset {
			return values
		}
		if set := nonEmptyOnes(values); set != nil {
			return set
		}
	case syntax.OtherParamOps:
		if exp.Exp.Word == nil || len(exp.Exp.Word.Lit()) != 1 || !strings.Contains("QEAaUuLKk", exp.Exp.Word.Lit()) {
			s.hide(s.src.span(exp), "expands a variable as a prompt, which can run commands", "")
		}
	}
	return unknownValues
}

func nonEmptyOnes(values []value) (set []value) {
	for _, v := range values {
		switch {
		case v.is(""):
		case v.text == UnknownPart:
			set = append(set, hole(v.traits&^inherited|nonEmpty))
		default:
			set = append(set, v.with(nonEmpty))
		}
	}
	return set
}

// operand analyses the word inside ${name:-word}. Shells disagree on quoting there, so only plain text is followed.
func (s scope) operand(word *syntax.Word, q quoting) []value {
	if word == nil {
		return []value{literal("")}
	}
	segments := s.segments(nil, word.Parts, q)
	written := s.src.written(word)
	s.checkOperand(word, segments, q)
	if strings.Contains(written, "@") && strings.Contains(written, "$") {
		return []value{anything.with(splits)} // "${x:-$@}" is several words
	}
	if strings.ContainsAny(written, "\\'\"~") {
		return unknownValues
	}
	return s.scalars(template{segments: segments})
}
