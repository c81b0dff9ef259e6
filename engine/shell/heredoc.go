package shell

import (
	"cmp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

func isHeredoc(r *syntax.Redirect) bool { return r.Op == syntax.Hdoc || r.Op == syntax.DashHdoc }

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
	return delimiter, quoted, delimiter != "" && delimiter[0] != '-' && !strings.ContainsFunc(delimiter, func(r rune) bool { return r != '!' && needsQuotes(r) })
}

// pendingHeredoc is a here-document with the offset by which it must end.
type pendingHeredoc struct {
	*syntax.Redirect
	limit int
}

// heredocLimit keeps a here-document within its substitution. Bash 5.2 prints a substitution's tree and runs that
// text, in which it loses a separator after a here-document, so there is no room for one beside other commands.
func heredocLimit(stmts []*syntax.Stmt, end syntax.Pos) int {
	if len(stmts) != 1 {
		return -1
	}
	links := []link{{stmt: stmts[0]}}
	if pipe, ok := stmts[0].Cmd.(*syntax.BinaryCmd); ok && isPipe(pipe.Op) {
		links = chain(pipe)
	}
	for _, stage := range links {
		if _, simple := stage.stmt.Cmd.(*syntax.CallExpr); !simple {
			return -1
		}
	}
	return offset(end)
}

func heredocsIn(root syntax.Node, limit int) (all []pendingHeredoc) {
	syntax.Walk(root, func(node syntax.Node) bool {
		var inner []*syntax.Stmt
		switch node := node.(type) {
		case *syntax.CmdSubst:
			inner = node.Stmts
		case *syntax.ProcSubst:
			inner = node.Stmts
		case *syntax.Redirect:
			if isHeredoc(node) {
				all = append(all, pendingHeredoc{node, limit})
			}
		}
		if inner == nil || node == root {
			return true
		}
		all = append(all, heredocsIn(node, heredocLimit(inner, node.End()))...)
		return false
	})
	return all
}

// locateHeredocs finds the body of each here-document as the shell does, by lines and before any parsing, and
// reports those that the parser found elsewhere.
func (s scope) locateHeredocs(file *syntax.File, classes []textClass) {
	text := s.src.text
	all := heredocsIn(file, len(text))
	slices.SortFunc(all, func(a, b pendingHeredoc) int { return cmp.Compare(a.OpPos.Offset(), b.OpPos.Offset()) })
	s.src.heredocs = make(map[*syntax.Redirect]string, len(all))
	lineEnd, start := -1, 0
	for _, r := range all {
		if at := offset(r.OpPos); at > lineEnd { // otherwise it follows the body of the last one
			for lineEnd = at; lineEnd < len(text) && (text[lineEnd] != '\n' || classes[lineEnd] != code || text[lineEnd-1] == '\\'); {
				lineEnd++
			}
			start = lineEnd + 1
		}
		body, end, ok := s.src.heredocBody(r.Redirect, start)
		agreed := r.Hdoc == nil && body == "" || r.Hdoc != nil && offset(r.Hdoc.Pos()) == start && offset(r.Hdoc.End()) == end
		if !ok || !agreed || end > r.limit {
			s.hide(s.src.span(r.Word), "starts a here-document that shells could find in different places",
				"use a plain delimiter such as 'EOF' at the end of its command, and inside $( ) have no other command")
		}
		if !s.spend((end - start) / bytesPerUnit) {
			return
		}
		s.src.heredocs[r.Redirect], start = body, end+1
	}
}

// heredocBody returns the body that begins at start, and the end of its delimiter.
func (src *source) heredocBody(r *syntax.Redirect, start int) (body string, end int, ok bool) {
	delimiter, quoted, ok := heredocDelimiter(r.Word)
	var text strings.Builder
	continued := false
	end = start
	for line := range strings.Lines(src.slice(start, len(src.text))) {
		end += len(line)
		if r.Op == syntax.DashHdoc {
			line = strings.TrimLeft(line, "\t")
		}
		bare := strings.TrimSuffix(line, "\n")
		if bare == delimiter && !continued {
			return text.String(), end - len(line) + len(bare), ok
		}
		text.WriteString(line)
		trimmed := strings.TrimRight(bare, `\`)
		continued = !quoted && (len(bare)-len(trimmed))%2 == 1
		endsSubstitution := strings.HasPrefix(bare, delimiter) && strings.Contains(bare, ")") // bash takes "EOF)" for the end
		if !ok || endsSubstitution || continued && (r.Op == syntax.DashHdoc || strings.HasPrefix(delimiter, trimmed)) {
			break
		}
	}
	return "", end, false
}

func (s scope) heredoc(r *syntax.Redirect) arg {
	text := s.src.heredocs[r]
	body := arg{value: literal(text), written: text, span: s.src.span(r.Word)}
	if _, quoted, _ := heredocDelimiter(r.Word); r.Hdoc == nil || quoted {
		return body
	}
	for _, part := range r.Hdoc.Parts {
		// The shell removes continuations and leading tabs before it sees any quotes.
		_, plain := part.(*syntax.Lit)
		if written := s.src.written(part); !plain && (strings.Contains(written, "\\\n") || r.Op == syntax.DashHdoc && strings.Contains(written, "\n")) {
			s.hide(s.src.span(part), "spreads a substitution over lines of a here-document", "keep it on one line")
		}
	}
	segments := s.segments(nil, r.Hdoc.Parts, inHeredoc)
	if r.Op == syntax.DashHdoc {
		stripTabs(segments)
	}
	s.spend(len(text) / bytesPerUnit)
	body.value = oneOf(s.scalars(template{segments: segments}))
	return body
}

func stripTabs(segments []segment) {
	atStart := true
	for i, seg := range segments {
		var text strings.Builder
		for line := range strings.Lines(seg.text) {
			if atStart {
				line = strings.TrimLeft(line, "\t")
			}
			text.WriteString(line)
			atStart = strings.HasSuffix(line, "\n")
		}
		segments[i].text = text.String()
		atStart = atStart && seg.values == nil
	}
}
