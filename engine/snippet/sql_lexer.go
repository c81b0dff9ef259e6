package snippet

import (
	"strings"
)

type sqlClass int

const (
	sqlMark sqlClass = iota
	sqlWord
	sqlQuotedName
	sqlString
	sqlNumber
)

// sqlToken is a token with its text, in lower case for a word.
type sqlToken struct {
	class sqlClass
	text  string
}

// sqlStatement is what a client sends to the server as one statement.
type sqlStatement struct {
	tokens []sqlToken
	// source is the text for the parser. It has no comments and no escapes in
	// strings, so that the parser cannot end either elsewhere than we did.
	source string
}

// word returns the text of token i, or nothing if there is no such token.
func (s sqlStatement) word(i int) string {
	if i < 0 || i >= len(s.tokens) {
		return ""
	}
	return s.tokens[i].text
}

// escapedString stands in the source for a string that had a backslash.
const escapedString = "\uFFFD"

// sqlScript splits text into statements and client commands as a dialect's
// command-line client does. No SQL parser does that part.
type sqlScript struct {
	cursor
	*report
	dialect *sqlDialect
	// escaping lists the quotes inside which a backslash escapes, by the server's settings.
	escaping string

	tokens []sqlToken
	source strings.Builder
	// lineStart is the position of the first byte on this line that is not blank.
	lineStart int
}

// A step is what came of trying to read some part at the cursor.
type step int

const (
	absent step = iota
	taken
	failed // and reported
)

const sqlBlanks = " \t\r\f"

func (s *sqlScript) read() {
	s.startLine()
	for !s.done() {
		result := s.dialect.clientPart(s)
		if result == absent {
			result = s.commonPart()
		}
		if result == failed {
			return
		}
	}
	s.send()
}

func (s *sqlScript) startLine() {
	line := s.cursor
	line.skip(sqlBlanks)
	s.lineStart = line.pos
}

func (s *sqlScript) fail(what string) step {
	s.hidden("%s at %s", what, excerpt(s.rest()))
	return failed
}

// send ends the statement and examines it.
func (s *sqlScript) send() {
	if len(s.tokens) > 0 {
		s.dialect.examine(s.report, sqlStatement{s.tokens, s.source.String()})
	}
	s.tokens = nil
	s.source.Reset()
}

func (s *sqlScript) emit(class sqlClass, text string) step {
	s.source.WriteString(text)
	if class == sqlWord {
		text = lowerASCII(text)
	}
	s.tokens = append(s.tokens, sqlToken{class, text})
	return taken
}

// blank stands for white space or a comment.
func (s *sqlScript) blank() step {
	s.source.WriteByte(' ')
	return taken
}

func isSQLNameByte(b byte) bool { return isNameByte(b) || b == '$' || b >= 0x80 }

func (s *sqlScript) commonPart() step {
	switch b := s.peek(0); {
	case s.accept("\n"):
		s.source.WriteByte('\n')
		s.startLine()
		return taken
	case s.skip(sqlBlanks) != "":
		return s.blank()
	case s.accept(";"):
		s.send()
		return taken
	case b == '\'':
		return s.quoted(sqlString, oneOf(b, s.escaping))
	case b == '"' || b == '`':
		return s.quoted(sqlQuotedName, oneOf(b, s.escaping))
	case isDigit(b):
		return s.number()
	case isSQLNameByte(b):
		return s.emit(sqlWord, s.while(isSQLNameByte))
	case b < ' ' || b == '\\' || b == 0x7f:
		return s.fail("the SQL has a stray character")
	}
	s.pos++
	return s.emit(sqlMark, s.text[s.pos-1:s.pos])
}

// quoted reads a string or name, in which a doubled quote stands for itself.
func (s *sqlScript) quoted(class sqlClass, escapes bool) step {
	start := s.pos
	quote := s.text[start : start+1]
	for s.accept(quote) {
		if escapes {
			s.untilUnescaped(quote)
		} else {
			s.until(quote)
		}
		if !s.accept(quote) {
			s.unclosed("a quote in the SQL")
			return failed
		}
	}
	text := s.text[start:s.pos]
	if strings.Contains(text, `\`) {
		text = quote + escapedString + quote
	}
	return s.emit(class, text)
}

func (s *sqlScript) number() step {
	start := s.pos
	plain := !strings.Contains(s.skip("0123456789."), ".")
	s.skipExponent()
	plain = plain && !strings.ContainsAny(s.text[start:s.pos], "eE")
	// Servers, and their versions, split 1.e or 1e1into in different ways.
	letters := s.while(isSQLNameByte)
	if letters != "" && (!plain || oneOf(letters[0], "eE") || strings.Contains(letters, "$") || oneOf(s.peek(0), "'&")) {
		s.pos = start
		return s.fail("a number runs into a word")
	}
	return s.emit(sqlNumber, s.text[start:s.pos])
}

// comment reads a /* comment */ that does not nest, and returns what it holds.
func (s *sqlScript) comment() (string, step) {
	body, _, closed := strings.Cut(s.rest()[len("/*"):], "*/")
	if !closed {
		return "", s.fail("a comment is not closed")
	}
	s.pos += len("/*") + len(body) + len("*/")
	return body, s.blank()
}

// clientCommand notes a command that the client carries out itself.
func (s *sqlScript) clientCommand() step {
	s.sessionCommands++
	return s.blank()
}

// redirect reports a client command that sends output to the file in argument.
func (s *sqlScript) redirect(command, argument string) step {
	path := strings.Trim(argument, sqlBlanks)
	if strings.HasPrefix(path, "-") || strings.ContainsAny(path, "|`'\"\\: \t") {
		s.hidden("%s sends output to %s, which may be a command", command, excerpt(path))
		return failed
	}
	if path != "" {
		s.add(Finding{Kind: Writes, Path: path, Detail: command + " writes a file"})
	}
	return s.clientCommand()
}

// include reports a client command that runs statements from a file.
func (s *sqlScript) include(command, argument string) step {
	if strings.ContainsAny(argument, "|`\\;") {
		s.hidden("%s takes its input from %s, which may be a command", command, excerpt(argument))
		return failed
	}
	s.changes("%s loads a file whose contents are not known", command)
	return s.clientCommand()
}
