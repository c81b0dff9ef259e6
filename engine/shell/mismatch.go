package shell

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// This file finds the places where the parser and a real shell could read the same text differently.

// carriageReturn stands in for "\r" while parsing. The parser takes "\r" for white space, and shells do not.
const carriageReturn = "\x02"

func restoreReturns(text string) string { return strings.ReplaceAll(text, carriageReturn, "\r") }

// checkText looks for what the tree does not show: control characters and line continuations.
func (s scope) checkText(file *syntax.File) {
	text := s.src.text
	if at := strings.IndexAny(text, "\x01\x7f"+carriageReturn); at >= 0 { // bash marks its own quoting with the first two
		s.hide(s.src.spanOf(at, at+1), "is a control character that the shell may treat specially", "remove it")
	}
	if !strings.Contains(text, "\\\n") {
		return
	}
	classes := s.src.classify(file)
	commented := false
	for at := range len(text) {
		switch {
		case text[at] == '\n':
			commented = false
		case text[at] == '#' && classes[at] == code && (at == 0 || strings.IndexByte(" \t\n;&|()<>`", text[at-1]) >= 0):
			commented = true
		case !strings.HasPrefix(text[at:], "\\\n") || classes[at] == verbatim && !commented:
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

// heredocDelimiter accepts only a plain word, quoted as a whole or not at all.
func heredocDelimiter(word *syntax.Word) (delimiter string, quoted, ok bool) {
	if len(word.Parts) != 1 {
		return "", false, false
	}
	switch part := word.Parts[0].(type) {
	case *syntax.Lit:
		delimiter, quoted = strings.CutPrefix(part.Value, `\`)
	case *syntax.SglQuoted:
		if !part.Dollar {
			delimiter, quoted = part.Value, true
		}
	case *syntax.DblQuoted:
		if !part.Dollar {
			delimiter, quoted = (&syntax.Word{Parts: part.Parts}).Lit(), true
		}
	}
	return delimiter, quoted, delimiter != "" && !strings.ContainsFunc(delimiter, func(r rune) bool { return r != '!' && needsQuotes(r) })
}

// heredocBody finds the body of a here-document as the shell does, line by line before any parsing. It returns false
// if that is not where the parser ended it.
func (src *source) heredocBody(r *syntax.Redirect, delimiter string, quoted bool) (string, bool) {
	at := offset(r.Hdoc.Pos())
	var body strings.Builder
	continued := false
	for line := range strings.Lines(src.slice(at, len(src.text))) {
		at += len(line)
		if r.Op == syntax.DashHdoc && !continued {
			line = strings.TrimLeft(line, "\t")
		}
		bare := strings.TrimSuffix(line, "\n")
		switch {
		case bare == delimiter && !continued:
			return body.String(), at-len(line)+len(bare) == offset(r.Hdoc.End())
		case strings.HasPrefix(bare, delimiter) && strings.Contains(bare, ")"): // which ends one inside $( )
			return "", false
		}
		body.WriteString(line)
		trimmed := strings.TrimRight(bare, `\`)
		continued = !quoted && (len(bare)-len(trimmed))%2 == 1
		if continued && (r.Op == syntax.DashHdoc || strings.HasPrefix(delimiter, trimmed)) {
			return "", false
		}
	}
	return "", false
}
