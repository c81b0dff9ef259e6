package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// This file finds the places where the parser and a real shell could read the same text differently.

// carriageReturn stands in for "\r" while parsing. The parser takes "\r" for white space, and shells do not.
const carriageReturn = "\x02"

func restoreReturns(text string) string { return strings.ReplaceAll(text, carriageReturn, "\r") }

// checkText looks for what the tree does not show: control characters, comments, line continuations and the bounds of
// here-documents.
func (s scope) checkText(file *syntax.File) {
	text := s.src.text
	if at := strings.IndexAny(text, "\x01\x7f"+carriageReturn); at >= 0 { // bash marks its own quoting with the first two
		s.hide(s.src.spanOf(at, at+1), "is a control character that the shell may treat specially", "remove it")
	}
	redirects := strings.Contains(text, "<<")
	if !redirects && !strings.Contains(text, "\\\n") && !strings.Contains(text, "#") {
		return
	}
	classes := s.src.classify(file)
	s.checkLines(classes)
	if redirects {
		s.locateHeredocs(file, classes)
	}
}

// checkLines looks at each comment and each line continuation.
func (s scope) checkLines(classes []textClass) {
	text := s.src.text
	commented := false
	for at := range len(text) {
		commented = commented && text[at] != '\n' && classes[at] == code
		switch {
		case text[at] == '#' && classes[at] == code && !commented:
			if commented = true; at > 0 && strings.IndexByte(" \t\n;&|(", text[at-1]) < 0 {
				s.hide(s.src.spanOf(at, at+1), "is a comment to the parser, and may be part of a word to the shell", "quote it, or put a space before it")
			}
		case !strings.HasPrefix(text[at:], "\\\n") || classes[at] == verbatim:
		case commented:
			s.hide(s.src.spanOf(at, at+1), "ends a comment with a backslash, which does not continue it", "remove the backslash")
		case at > 0 && classes[at-1] == quotedLiteral && text[at-1] != '$' && text[at-1] != '\\':
		case !safeContinuation(text[:at], text[at+2:]):
			s.hide(s.src.spanOf(at, at+1), "continues a line in the middle of a word or operator", "put a space before the backslash")
		}
	}
}

type textClass uint8

const (
	code textClass = iota
	literalText
	quotedLiteral // inside double quotes or a here-document, and outside any expansion
	verbatim      // even a backslash is itself
)

func (src *source) classify(file *syntax.File) []textClass {
	classes := make([]textClass, len(src.text))
	paint := func(node syntax.Node, class textClass) {
		for at := offset(node.Pos()); at < min(offset(node.End()), len(classes)); at++ {
			classes[at] = max(classes[at], class)
		}
	}
	paintLiterals := func(parts []syntax.WordPart) {
		for _, part := range parts {
			if _, ok := part.(*syntax.Lit); ok {
				paint(part, quotedLiteral)
			}
		}
	}
	syntax.Walk(file, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.SglQuoted:
			paint(node, verbatim)
		case *syntax.Lit:
			paint(node, literalText)
		case *syntax.ParamExp:
			for _, at := range hashesOf(node) {
				if at < len(classes) && src.text[at] == '#' {
					classes[at] = max(classes[at], literalText)
				}
			}
		case *syntax.DblQuoted:
			paintLiterals(node.Parts)
		case *syntax.Redirect:
			if _, quoted, _ := heredocDelimiter(node.Word); quoted && node.Hdoc != nil {
				paint(node.Hdoc, verbatim)
			} else if node.Hdoc != nil {
				paintLiterals(node.Hdoc.Parts)
			}
		}
		return true
	})
	return classes
}

// hashesOf gives the offsets at which ${#name} and ${name##pattern} have their operators.
func hashesOf(exp *syntax.ParamExp) (offsets []int) {
	if exp.Length {
		offsets = append(offsets, offset(exp.Dollar)+len("${"))
	}
	if exp.Exp != nil && (exp.Exp.Op == syntax.RemSmallPrefix || exp.Exp.Op == syntax.RemLargePrefix) {
		end := offset(exp.Rbrace)
		if exp.Exp.Word != nil {
			end = offset(exp.Exp.Word.Pos())
		}
		offsets = append(offsets, end-1, end-2)
	}
	return offsets
}

// safeContinuation reports whether removing a backslash and a line break joins nothing into a new token.
func safeContinuation(before, after string) bool {
	if before == "" || after == "" {
		return false
	}
	last, next := before[len(before)-1], after[0]
	switch {
	case last == '\\' || last == '$' || next == '#':
		return false
	case last == ' ' || last == '\t' || next == ' ' || next == '\t':
		return true
	}
	return strings.IndexByte("|;&,", last) >= 0 && isLetter(next)
}

// checkLiteral looks for an expansion in what the parser took for plain text.
func (s scope) checkLiteral(lit *syntax.Lit, q quoting) {
	text := lit.Value
	for i := 0; i < len(text); i++ {
		after := text[i+1:]
		if after == "" {
			after = s.src.slice(offset(lit.End()), offset(lit.End())+1)
		}
		opens := func(brackets string) bool { return after != "" && strings.IndexByte(brackets, after[0]) >= 0 }
		switch c := text[i]; {
		case c == '\\':
			i++
		case c == carriageReturn[0] && q == unquoted:
			s.hide(s.src.span(lit), "has a carriage return, which the shell takes as part of the word", "use LF line endings")
		case c == '`', c == '$' && (opens("({[") || q == unquoted && opens(`'"`)),
			q == unquoted && (c == '\'' || c == '"' || (c == '<' || c == '>') && opens("(")):
			s.hide(s.src.span(lit), "has quoting or an expansion that shells read in different ways", "write it in a plainer form")
		}
	}
}

// rereadBackquotes analyses `...` as the shell does, which finds the end and removes backslashes before it parses.
// It returns false, having done nothing, if that cannot differ from the tree.
func (s scope) rereadBackquotes(sub *syntax.CmdSubst, q quoting) bool {
	rest := s.src.slice(offset(sub.Left)+1, len(s.src.text))
	var inner []byte
	end := 0
	for ; end < len(rest) && rest[end] != '`'; end++ {
		if rest[end] == '\\' && end+1 < len(rest) {
			if end++; strings.IndexByte("$`\\", rest[end]) < 0 && (rest[end] != '"' || q == unquoted) {
				inner = append(inner, '\\')
			}
		}
		inner = append(inner, rest[end])
	}
	span := s.src.span(sub)
	s.spend(end / bytesPerUnit)
	if offset(sub.Left)+1+end != offset(sub.Right) || q != unquoted && strings.Contains(rest[:end], `\"`) || strings.Contains(rest[:end], "\\\n") {
		s.hide(span, "has backquotes that shells read in different ways", "use $( ) instead")
	}
	if !strings.ContainsAny(rest[:end], "\\#\n") {
		return false
	}
	s.nestedText(arg{value: literal(string(inner)), span: span}, s.src.dialect, false)
	return true
}

// checkSubscript is for the subscript in an assignment, which bash does not always keep in one piece.
func (s scope) checkSubscript(index syntax.ArithmExpr, from syntax.Pos) {
	if strings.ContainsAny(s.src.slice(offset(from), offset(index.End())), "<>|&;\n") {
		s.hide(s.src.spanOf(offset(from), offset(index.End())), "has shell operators in a subscript", "calculate the subscript first")
	}
}

// checkArray is for name=(...), which bash reads by rules of its own.
func (s scope) checkArray(array *syntax.ArrayExpr) {
	end := offset(array.End())
	if !strings.Contains(" \t\n;&|)<>`", s.src.slice(end, end+1)) {
		s.hide(s.src.span(array), "has text joined to the end of an array", "put a space after the parenthesis")
	}
	for _, element := range array.Elems {
		if element.Index != nil {
			s.checkSubscript(element.Index, element.Pos())
		}
		// Without extglob, this is a syntax error after which bash goes on with the next line of text, whatever it is.
		if element.Value != nil && slices.ContainsFunc(element.Value.Parts, isExtGlob) {
			s.hide(s.src.span(element), "puts an extended pattern in an array", "use a plain pattern")
		}
	}
}

func isExtGlob(part syntax.WordPart) bool {
	_, ok := part.(*syntax.ExtGlob)
	return ok
}

// checkOperand is for the word in ${name:-word}. Inside double quotes, however far out they are, shells disagree on
// single quotes there, and bash removes other quotes before it looks for expansions.
func (s scope) checkOperand(word *syntax.Word, segments []segment, q quoting) {
	written := s.src.written(word)
	requoted := q != unquoted && strings.Contains(written, `"`)
	escapes := slices.ContainsFunc(word.Parts, func(part syntax.WordPart) bool {
		quoted, ok := part.(*syntax.SglQuoted)
		return ok && quoted.Dollar && !isWhiteSpace(quoted)
	})
	if escapes || requoted && strings.Contains(written, "`") || slices.ContainsFunc(segments, func(seg segment) bool {
		return strings.Contains(seg.text, "<(") || strings.Contains(seg.text, ">(") ||
			seg.kind == bareText && strings.Contains(seg.text, "{") || // which upsets brace expansion
			q != unquoted && strings.Count(seg.text, "'") > strings.Count(seg.text, `\'`) ||
			requoted && strings.ContainsAny(seg.text, "$`")
	}) {
		s.hide(s.src.span(word), "has quoting that shells read in different ways", "put the text in a variable first")
	}
}

// isWhiteSpace reports whether the text is one such as $'\n', which is harmless however it is read.
func isWhiteSpace(quoted *syntax.SglQuoted) bool {
	return quoted.Dollar && slices.Contains([]string{`\n`, `\r`, `\t`, `\r\n`}, quoted.Value)
}
