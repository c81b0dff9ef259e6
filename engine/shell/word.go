package shell

import (
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// template is a word whose substitutions have been analysed, but whose variables have not been given one value yet.
type template struct {
	arg                // the word itself, when it is plain
	segments []segment // nil when it is plain
}

type segmentKind uint8

const (
	quotedText  segmentKind = iota
	bareText                // its wildcards, braces and tilde are live
	expansion               // one of values
	positionals             // "$@"
	braceOpen               // the next three are cut out of bareText
	braceComma
	braceClose
)

type segment struct {
	kind   segmentKind
	quoted bool
	list   bool // the expansion is all of values, as ${array[@]} is
	open   bool // it is $name, which text after it would lengthen
	text   string
	values []value
}

// quoting is the context in which the parts of a word are read.
type quoting uint8

const (
	unquoted quoting = iota
	inDoubleQuotes
	inHeredoc
)

func (s scope) template(word *syntax.Word) template {
	t := s.valueTemplate(word)
	if strings.HasPrefix(t.written, "#") {
		s.hide(t.span, "is a word to the parser and a comment to the shell", "quote it")
	}
	return t
}

// valueTemplate is template for what follows "=", which does not start a word.
func (s scope) valueTemplate(word *syntax.Word) template {
	s.spend(len(word.Parts))
	start, end := offset(word.Pos()), offset(word.End())
	t := template{arg: arg{written: s.src.slice(start, end), span: s.src.spanOf(start, end)}}
	s.noteText(t.written, t.span)
	if len(word.Parts) == 1 {
		switch part := word.Parts[0].(type) {
		case *syntax.Lit:
			if !strings.ContainsAny(part.Value, "\\*?[{~$`('\""+carriageReturn) {
				t.value = literal(part.Value)
				return t
			}
		case *syntax.SglQuoted:
			if !part.Dollar {
				t.value = literal(restoreReturns(part.Value))
				return t
			}
		}
	}
	changes := len(s.shell.trail)
	t.segments = s.segments(make([]segment, 0, len(word.Parts)), word.Parts, unquoted)
	if len(s.shell.trail) != changes && hasBraces(t.segments) {
		s.hide(t.span, "sets a variable inside a brace expansion", "set it first")
	}
	return t
}

func (s scope) segments(out []segment, parts []syntax.WordPart, q quoting) []segment {
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			s.checkLiteral(part, q)
			out = appendLiteral(out, restoreReturns(part.Value), q)
		case *syntax.SglQuoted:
			if q != unquoted && !isWhiteSpace(part) {
				s.hide(s.src.span(part), "has single quotes where the shell does not treat them as quotes", "remove them")
			}
			out = append(out, singleQuoted(part))
		case *syntax.DblQuoted:
			if len(part.Parts) == 0 {
				out = append(out, segment{kind: quotedText})
			}
			out = s.segments(out, part.Parts, max(q, inDoubleQuotes))
		case *syntax.ParamExp:
			out = append(out, s.parameter(part, q))
		case *syntax.CmdSubst:
			out = append(out, expansionOf(q, s.substitution(part, q)...))
		case *syntax.ArithmExp:
			s.arithmetic(part.X)
			out = append(out, expansionOf(q, integer))
		case *syntax.ProcSubst:
			s.processSubstitution(part)
			out = append(out, expansionOf(inDoubleQuotes, concat(literal("/dev/fd/"), natural).with(piped)))
		case *syntax.ExtGlob:
			if strings.ContainsFunc(part.Pattern.Value, func(r rune) bool { return needsQuotes(r) && !strings.ContainsRune("|*?[]", r) }) ||
				part.Pattern.Value == "" {
				s.hide(s.src.span(part), "has more than a pattern inside an extended pattern", "use a plain pattern")
			}
			out = append(out, expansionOf(inDoubleQuotes, value{text: "*", traits: globbed | splits}))
		default:
			s.unsupported(part)
			out = append(out, expansionOf(q, anything))
		}
	}
	return out
}

func expansionOf(q quoting, values ...value) segment {
	return segment{kind: expansion, quoted: q != unquoted, values: values}
}

// appendLiteral removes backslashes. Outside quotes, what they escape becomes quoted text.
func appendLiteral(out []segment, text string, q quoting) []segment {
	kind, escapable := quotedText, "$`\\\n"
	switch q {
	case unquoted:
		kind = bareText
	case inDoubleQuotes:
		escapable += `"`
	}
	start := 0
	for i := 0; i < len(text)-1; i++ {
		if text[i] != '\\' || q != unquoted && strings.IndexByte(escapable, text[i+1]) < 0 {
			continue
		}
		if start < i {
			out = append(out, segment{kind: kind, text: text[start:i]})
		}
		if i++; text[i] != '\n' {
			out = append(out, segment{kind: quotedText, text: text[i : i+1]})
		}
		start = i + 1
	}
	if start < len(text) {
		out = append(out, segment{kind: kind, text: text[start:]})
	}
	return out
}

func singleQuoted(part *syntax.SglQuoted) segment {
	text := restoreReturns(part.Value)
	if !part.Dollar {
		return segment{kind: quotedText, text: text}
	}
	if decoded, ok := decodeEscapes(text); ok {
		return segment{kind: quotedText, text: decoded}
	}
	return expansionOf(inDoubleQuotes, anything)
}

// decodeEscapes decodes $'...', as far as the result depends on neither the locale nor the version of bash.
func decodeEscapes(text string) (string, bool) {
	const letters, meanings = `abeEfnrtv\'"?`, "\a\b\x1b\x1b\f\n\r\t\v\\'\"?"
	var out []byte
	for {
		before, after, found := strings.Cut(text, `\`)
		if out = append(out, before...); !found || after == "" {
			return string(out), !found
		}
		if i := strings.IndexByte(letters, after[0]); i >= 0 {
			out, text = append(out, meanings[i]), after[1:]
			continue
		}
		digits, base, width := "01234567", 8, 3
		if after[0] == 'x' {
			after, digits, base, width = after[1:], "0123456789abcdefABCDEF", 16, 2
		}
		number := after[:min(width, len(after))]
		number = number[:len(number)-len(strings.TrimLeft(number, digits))]
		code, err := strconv.ParseUint(number, base, 8)
		if err != nil || code <= 2 || code == 0x7f {
			return "", false
		}
		out, text = append(out, byte(code)), after[len(number):]
	}
}

func (s scope) substitution(sub *syntax.CmdSubst, q quoting) []value {
	if sub.TempFile || sub.ReplyVar {
		s.unsupported(sub)
	}
	s.redirects, s.pipeline, s.stage, s.tested = nil, 0, 0, true
	s.captured, s.loopGoesOn = true, 0
	var out outcome
	s.isolated(func() {
		if sub.Backquotes && s.rereadBackquotes(sub, q) {
			return
		}
		if out = s.stmts(sub.Stmts); len(sub.Stmts) > 1 {
			out = outcome{}
		}
	})
	if out.prints == nil {
		return unknownValues
	}
	return out.prints
}

func (s scope) processSubstitution(sub *syntax.ProcSubst) {
	s.redirects, s.pipeline, s.stage, s.tested = nil, 0, 0, true
	s.captured, s.loopGoesOn = true, 0
	s.facts.Private = true // nothing waits for it
	switch sub.Op {
	case syntax.CmdIn:
	case syntax.CmdOut:
		s.stdin = unknownInput()
		s.sideOutputs++
	default:
		s.unsupported(sub)
	}
	s.isolated(func() { s.stmts(sub.Stmts) })
}
