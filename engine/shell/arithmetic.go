package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Bash evaluates the contents of a variable in arithmetic as an expression, and a subscript in that expression can
// run commands. So every operand must be a number.

func (s scope) arithmetic(expr syntax.ArithmExpr) {
	if !s.spend(1) {
		return
	}
	switch expr := expr.(type) {
	case nil:
	case *syntax.ParenArithm:
		s.arithmetic(expr.X)
	case *syntax.UnaryArithm:
		s.arithmetic(expr.X)
		if expr.Op == syntax.Inc || expr.Op == syntax.Dec {
			s.arithmeticTarget(expr.X)
		}
	case *syntax.BinaryArithm:
		s.arithmeticChain(expr)
	case *syntax.Word:
		s.arithmeticWord(expr)
	default:
		s.unsupported(expr)
	}
}

// arithmeticChain does not recurse to the left, where the parser nests a long sum without limit.
func (s scope) arithmeticChain(first *syntax.BinaryArithm) {
	chain := []*syntax.BinaryArithm{first}
	for first.Op != syntax.Assgn {
		inner, ok := first.X.(*syntax.BinaryArithm)
		if !ok {
			s.arithmetic(first.X)
			break
		}
		first, chain = inner, append(chain, inner)
	}
	for _, expr := range slices.Backward(chain) {
		s.arithmetic(expr.Y)
		switch expr.Op {
		case syntax.Add, syntax.Sub, syntax.Mul:
		case syntax.Assgn, syntax.AddAssgn, syntax.SubAssgn, syntax.MulAssgn, syntax.QuoAssgn, syntax.RemAssgn,
			syntax.AndAssgn, syntax.OrAssgn, syntax.XorAssgn, syntax.ShlAssgn, syntax.ShrAssgn:
			s.shell.mayAbort()
			s.arithmeticTarget(expr.X)
		default:
			s.shell.mayAbort()
		}
	}
}

func (s scope) arithmeticTarget(expr syntax.ArithmExpr) {
	word, ok := expr.(*syntax.Word)
	if ok && syntax.ValidName(word.Lit()) {
		s.assignPerhaps(word.Lit(), []value{integer}, s.src.span(word))
		return
	}
	if ok && len(word.Parts) == 1 {
		if element, ok := word.Parts[0].(*syntax.ParamExp); ok && !element.Dollar.IsValid() && element.Param != nil {
			s.arithmetic(element.Index)
			s.shell.mark(element.Param.Value, isArray)
			s.assignPerhaps(element.Param.Value, []value{integer}, s.src.span(word))
			return
		}
	}
	s.hide(s.src.span(expr), "assigns to something that is not a plain variable", "")
}

func (s scope) arithmeticWord(word *syntax.Word) {
	span := s.src.span(word)
	if text := word.Lit(); text != "" {
		if text != "0" && (text[0] == '0' || strings.Trim(text, "0123456789") != "") {
			s.shell.mayAbort()
		}
		s.arithmeticText(text, span)
		return
	}
	s.shell.mayAbort()
	if strings.Contains(s.src.written(word), "\n") { // bash counts the parentheses even in a comment or here-document
		s.hide(span, "spreads a substitution over lines inside arithmetic", "put its output in a variable first")
	}
	for _, seg := range s.segments(nil, word.Parts, inDoubleQuotes) {
		switch {
		case seg.values == nil && seg.text != "10#":
			s.requireNumbers([]value{literal(seg.text)}, span)
		case seg.values != nil:
			s.requireOperands(seg.values, soleName(word), span)
		}
	}
}

// soleName gives the variable that a word consists of, if any.
func soleName(word *syntax.Word) string {
	parts := word.Parts
	if quoted, ok := parts[0].(*syntax.DblQuoted); ok && len(parts) == 1 {
		parts = quoted.Parts
	}
	if len(parts) == 1 {
		if exp, ok := parts[0].(*syntax.ParamExp); ok && exp.Param != nil && exp.Exp == nil {
			return exp.Param.Value
		}
	}
	return ""
}

// arithmeticText analyses an expression that is only known as text, and has no subscript or expansion.
func (s scope) arithmeticText(text string, span Span) {
	isOperator := func(r rune) bool { return strings.ContainsRune("+-*/%=<>!&|^~?:,() \t", r) }
	assigns := strings.Contains(text, "=") || strings.Contains(text, "++") || strings.Contains(text, "--")
	for operand := range strings.FieldsFuncSeq(text, isOperator) {
		switch {
		case syntax.ValidName(operand):
			s.facts.Private = s.facts.Private || showsShell(operand)
			s.requireOperands(s.shell.get(operand), operand, span)
			if assigns {
				s.assignPerhaps(operand, []value{integer}, span)
			}
		case operand[0] < '0' || operand[0] > '9' || strings.ContainsFunc(operand, func(r rune) bool { return r != '#' && needsQuotes(r) }):
			s.hide(span, "has text in arithmetic that bash could run", "use only numbers and variables there")
		}
	}
}

// requireOperands is requireNumbers, except that it lets a counter start unset. The login environment could hold a
// word that names one of the script's variables, as $USER does, but it has no lower-case names.
func (s scope) requireOperands(values []value, name string, span Span) {
	if isLowerCase(name) || s.shell.quirks&holdsText == 0 && name != "" {
		values = slices.DeleteFunc(slices.Clone(values), func(v value) bool { return v == inheritedValues[0] })
	}
	s.requireNumbers(values, span)
}

func (s scope) requireNumbers(values []value, span Span) {
	for _, v := range values {
		switch {
		case v.isNumber():
		case v.known() && strings.ContainsAny(v.text, "[$`"):
			s.hide(span, "evaluates text as arithmetic, which can run commands", "use only numbers there")
		default:
			s.report(Action{Kind: KindUnknownWord, Command: -1, Span: span,
				Detail: "is evaluated as arithmetic, where text other than a number can run commands",
				Remedy: `compare with [ "$a" -gt "$b" ], or calculate with awk or expr`})
		}
	}
}

// letClause reads the text itself, because the parser takes "let a>b" for a comparison and bash for a redirection.
func (s scope) letClause(clause *syntax.LetClause) {
	start, end := offset(clause.Let), offset(clause.End())
	text := s.src.slice(start+len("let"), end)
	after := strings.TrimLeft(s.src.slice(end, len(s.src.text)), " \t")
	if strings.ContainsAny(text, "<>&|()*?~\n") || strings.Count(text, `"`)%2 != 0 || after != "" && !strings.Contains(";\n)&|", after[:1]) {
		s.hide(s.src.spanOf(start, end), "has operators that let and the shell read differently", "use (( )) instead")
		return
	}
	if strings.Contains(text, `"`) && !quotesWholeWords(text) {
		s.hide(s.src.spanOf(start, end), "has quotes inside an expression", "use (( )) instead")
	}
	s.arithmeticText(strings.ReplaceAll(text, `"`, " "), s.src.spanOf(start, end))
}

// quotesWholeWords reports whether no double quote joins two pieces of a word.
func quotesWholeWords(text string) bool {
	for word := range strings.FieldsSeq(text) {
		if strings.Contains(strings.TrimSuffix(strings.TrimPrefix(word, `"`), `"`), `"`) {
			return false
		}
	}
	return true
}

// test analyses [[ ]].
func (s scope) test(expr syntax.TestExpr) {
	switch expr := expr.(type) {
	case *syntax.Word:
		s.template(expr)
	case *syntax.ParenTest:
		s.test(expr.X)
	case *syntax.UnaryTest:
		word, ok := expr.X.(*syntax.Word)
		if !ok || expr.Op != syntax.TsVarSet {
			s.test(expr.X)
			return
		}
		t := s.template(word)
		for _, v := range s.scalars(t) {
			s.variableName(arg{value: v, span: t.span})
		}
	case *syntax.BinaryTest:
		switch expr.Op {
		case syntax.TsEql, syntax.TsNeq, syntax.TsLeq, syntax.TsGeq, syntax.TsLss, syntax.TsGtr:
			s.comparand(expr.X)
			s.comparand(expr.Y)
		default:
			s.test(expr.X)
			s.test(expr.Y)
		}
	default:
		s.unsupported(expr)
	}
}

func (s scope) comparand(expr syntax.TestExpr) {
	word, ok := expr.(*syntax.Word)
	if !ok {
		s.unsupported(expr)
		return
	}
	if t := s.template(word); t.segments == nil {
		s.arithmeticText(t.text, t.span)
	} else {
		s.requireOperands(s.scalars(t), soleName(word), t.span)
	}
}

// variableName reports whether the word is a plain name. Anything else could have a subscript, which is arithmetic.
func (s scope) variableName(name arg) bool {
	if name.known() && syntax.ValidName(name.text) {
		return true
	}
	s.hide(name.span, "names a variable in a way that can run commands", "use a plain name")
	return false
}
