package snippet

import (
	"slices"
	"strings"
)

type awkClass int

const (
	awkOperator awkClass = iota // also a newline, and the edges of the program, whose text is empty
	awkName
	awkNumber
	awkString // its text keeps the quotes
	awkRegexp
)

type awkToken struct {
	class awkClass
	text  string
	// endsHeader marks the parenthesis that closes `if (...)` or its kin.
	endsHeader bool
}

func (t awkToken) is(texts ...string) bool { return slices.Contains(texts, t.text) }

func (t awkToken) endsStatement() bool { return t.is("", "\n", ";", "}") }

// precedesStatement reports whether what follows the token starts afresh.
func (t awkToken) precedesStatement() bool {
	return t.endsStatement() || t.endsHeader || t.is("{", "else", "do")
}

type awkTokens []awkToken

func (ts awkTokens) at(i int) awkToken {
	if i < 0 || i >= len(ts) {
		return awkToken{}
	}
	return ts[i]
}

// awkLexer splits a program into the tokens on which gawk, mawk and busybox agree.
type awkLexer struct {
	cursor
	*report
	tokens  awkTokens
	headers []bool // for each open parenthesis, whether it follows `if` or its kin
}

func (l *awkLexer) back(n int) awkToken { return l.tokens.at(len(l.tokens) - n) }

func (l *awkLexer) emit(class awkClass, start int) {
	l.tokens = append(l.tokens, awkToken{class: class, text: l.text[start:l.pos]})
}

func (l *awkLexer) fail() bool {
	l.hidden("the awk program is not understood at %s", excerpt(l.rest()))
	return false
}

// next reads at most one token, and returns false after reporting a fault.
func (l *awkLexer) next() bool {
	start := l.pos
	switch b := l.peek(0); {
	case oneOf(b, " \t\r"):
		l.pos++
	case b == '#':
		l.until("\n")
	case b == '\\':
		splitsToken := start > 0 && !oneOf(l.text[start-1], " \t\",;{})") && !oneOf(l.peek(2), " \t\"")
		return !splitsToken && l.accept("\\\n") || l.fail()
	case b == '\n':
		l.pos++
		// Where in doubt the statement goes on, so that a later > still counts as a redirection.
		last := l.back(1)
		if len(l.headers) == 0 && (last.class != awkOperator || last.is(")", "]", "++", "--")) && !last.is("in") {
			l.emit(awkOperator, start)
		}
	case b == '"':
		l.pos++
		l.untilUnescaped("\"\n")
		if !l.accept(`"`) {
			l.unclosed("a string in the awk program")
			return false
		}
		l.emit(awkString, start)
	case isDigit(b) || b == '.':
		return l.number()
	case isNameByte(b):
		l.while(isNameByte)
		l.emit(awkName, start)
	case b == '/':
		return l.slash()
	case b == '@':
		l.hidden("gawk's @ loads code or calls a function chosen at run time")
		return false
	default:
		return l.operator()
	}
	return true
}

func (l *awkLexer) number() bool {
	start := l.pos
	if l.accept("0x") {
		l.skip("0123456789abcdefABCDEF")
	} else {
		l.skip("0123456789.")
		l.skipExponent()
	}
	// Awks differ on how much of a name a number takes, so none may be hiding in it.
	letters := l.text[start:l.pos] + l.while(isNameByte)
	for _, name := range []string{"system", "getline", "print", "extension", "ARGV", "SYMTAB", "length", "else", "return", "exit", "case", "do", "in", "if", "while", "for"} {
		if strings.Contains(letters, name) {
			l.pos = start
			return l.fail()
		}
	}
	l.emit(awkNumber, start)
	return true
}

func (l *awkLexer) operator() bool {
	start := l.pos
	pairs := []string{"&&", "||", "|&", ">>", ">=", "<=", "==", "!=", "!~", "++", "--", "+=", "-=", "*=", "%=", "^=", "**=", "**"}
	if !slices.ContainsFunc(pairs, l.accept) {
		if !oneOf(l.peek(0), "{}()[];,+-*%^!<>|?:~$=") || l.peek(0) == ')' && len(l.headers) == 0 {
			return l.fail()
		}
		l.pos++
	}
	l.emit(awkOperator, start)
	switch l.text[start] {
	case '(':
		l.headers = append(l.headers, l.back(2).is("if", "while", "for", "switch"))
	case ')':
		last := len(l.headers) - 1
		l.tokens[len(l.tokens)-1].endsHeader = l.headers[last]
		l.headers = l.headers[:last]
	}
	return true
}

// slash tells a division from a regular expression. Gawk decides by its
// grammar and the others by the last token, so in places they disagree.
func (l *awkLexer) slash() bool {
	last := l.back(1)
	doubtful := last.endsHeader || last.class == awkRegexp || last.is("++", "--", "length", "getline", "case")
	if !doubtful {
		if last.class == awkOperator && !last.is(")", "]") || last.is("print", "printf", "return", "exit", "else", "do") {
			return l.regexp()
		}
		doubtful = l.peek(1) == '=' && !l.afterAssignable()
	}
	if doubtful {
		// With no second slash on the line it cannot be a regular expression.
		line := cursor{l.text, l.pos + 1}
		if line.untilUnescaped("/\n"); line.peek(0) == '/' {
			l.hidden("awks disagree on whether %s is a division or a regular expression; add parentheses", excerpt(l.rest()))
			return false
		}
	}
	start := l.pos
	l.pos++
	l.accept("=")
	l.emit(awkOperator, start)
	return true
}

// afterAssignable reports whether the statement so far is one variable, field or simple element.
func (l *awkLexer) afterAssignable() bool {
	switch {
	case l.back(1).is("]"):
		open := 3
		if l.back(open).is("$") {
			open++
		}
		return l.back(open).is("[") && l.back(open+1).class == awkName && l.back(open+2).precedesStatement()
	case l.back(2).is("$"):
		return l.back(3).precedesStatement()
	}
	return l.back(1).class == awkName && l.back(2).precedesStatement()
}

// regexp reads a regular expression. An awk that knows nothing of brackets
// ends /[^/]/ early, but then refuses the half that it got, so a slash is
// accepted inside brackets that are certain to be open.
func (l *awkLexer) regexp() bool {
	start := l.pos
	l.pos++
	var odd, nested, slashInside bool
	for l.untilUnescaped("/[\n"); l.accept("["); l.untilUnescaped("/[\n") {
		l.accept("^")
		if l.accept("][]") {
			odd = true
			continue
		}
		odd = l.accept("]") || odd
		for {
			part := l.untilUnescaped("/[]\n")
			odd = odd || hasAwkBracketEscape(part)
			if l.accept("/") {
				slashInside = true
				if odd {
					return l.doubtfulRegexp(start)
				}
				continue
			}
			if !l.accept("[") {
				break
			}
			odd = true
			if !l.accept(":") || l.while(isLetter) == "" || !l.accept(":]") {
				nested = true
			}
		}
		l.accept("]")
	}
	if !l.accept("/") {
		l.unclosed("a regular expression in the awk program")
		return false
	}
	// Some awks drop an escaped line end, which can make the next ] a plain one.
	if strings.ContainsAny(l.text[start:l.pos], "\r\n") {
		return l.doubtfulRegexp(start)
	}
	if nested {
		// An awk that counts the inner [ reads on to a later ] and slash.
		line := l.cursor
		line.untilUnescaped("]\n")
		if line.untilUnescaped("/\n"); slashInside || line.peek(0) == '/' {
			return l.doubtfulRegexp(start)
		}
	}
	l.emit(awkRegexp, start)
	return true
}

func (l *awkLexer) doubtfulRegexp(start int) bool {
	l.hidden(`awks end the regular expression at %s in different places; write \/ and \[ inside brackets`, excerpt(l.text[start:]))
	return false
}

// hasAwkBracketEscape reports whether part has an escape that some awk takes as a closing bracket.
func hasAwkBracketEscape(part string) bool {
	for i := 0; i+1 < len(part); i++ {
		if part[i] == '\\' && oneOf(part[i+1], "]xu0123456789") {
			return true
		}
	}
	return false
}
