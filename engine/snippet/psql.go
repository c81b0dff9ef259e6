package snippet

import "strings"

// psqlPart reads what is peculiar to psql. Text given with -c goes to the
// server untouched and so can do no more than the same text on standard input.
func psqlPart(s *sqlScript) step {
	switch b := s.peek(0); {
	case s.accept("--"):
		s.until("\r\n")
		return s.blank()
	case s.accept("/*"):
		return psqlComment(s)
	case b == '\\':
		return psqlCommand(s)
	case b == '$':
		return psqlDollarQuote(s)
	case b == '`':
		return s.fail("the SQL has a backtick")
	case s.accept("::"):
		return s.emit(sqlMark, "::")
	case b == ':' && startsPsqlVariable(s.peek(1)):
		return s.fail("psql could put a variable's value, which may be any SQL,")
	case b|0x20 == 'e' && s.peek(1) == '\'':
		s.pos++
		return s.quoted(sqlString, true)
	case b == '\'' && len(s.tokens) > 0 && s.tokens[len(s.tokens)-1].class == sqlString:
		// The server carries the E of E'' over to the next line's string, and psql does not.
		if next := (cursor{s.text, s.pos + 1}); strings.Contains(next.until("'"), `\`) || strings.HasPrefix(next.rest(), "''") {
			return s.fail("a string with escapes continues another")
		}
	case b|0x20 == 'u' && s.peek(1) == '&' && oneOf(s.peek(2), `'"`), oneOf(b|0x20, "bx") && s.peek(1) == '\'':
		s.source.WriteString(s.until(`'"`))
		return s.quoted(sqlString, false)
	}
	return absent
}

func startsPsqlVariable(b byte) bool { return isNameByte(b) || b >= 0x80 || oneOf(b, `'"{`) }

func psqlComment(s *sqlScript) step {
	for depth := 1; depth > 0; {
		switch {
		case s.done():
			s.unclosed("a comment in the SQL")
			return failed
		case s.accept("/*"):
			depth++
		case s.accept("*/"):
			depth--
		default:
			s.pos++
		}
	}
	return s.blank()
}

func psqlDollarQuote(s *sqlScript) step {
	start := s.pos
	s.pos++
	if isDigit(s.peek(0)) {
		s.source.WriteByte('$')
		return s.number()
	}
	s.while(func(b byte) bool { return isSQLNameByte(b) && b != '$' })
	if !s.accept("$") {
		s.pos = start
		return s.fail("the SQL has a stray $")
	}
	tag := s.text[start:s.pos]
	body, _, closed := strings.Cut(s.rest(), tag)
	if !closed {
		s.unclosed("a dollar quote in the SQL")
		return failed
	}
	s.pos += len(body) + len(tag)
	return s.emit(sqlString, "'"+strings.ReplaceAll(body, "'", "''")+"'")
}

// psqlCommand reads a backslash command, whose arguments end at the next backslash or line.
func psqlCommand(s *sqlScript) step {
	start := s.pos
	s.pos++
	name := s.until("\\\n" + sqlBlanks)
	arguments := s.until("\\\n")
	command := `psql's \` + name
	refuse := func(why string) step {
		s.pos = start
		return s.fail(why)
	}
	if psqlExpands(arguments) {
		return refuse("psql runs a command or expands a variable")
	}
	if s.peek(0) == '\\' {
		// A command that fails discards the rest of its line, and with it any quote opened there.
		if strings.ContainsAny(arguments, `'"`) || s.accept(`\\`) && !onLastLine(s.cursor) {
			return refuse("more follows a psql command on its line")
		}
	}
	words := strings.Fields(arguments)
	switch {
	case listed(name, "g gx") && len(words) == 0, listed(name, "q quit watch gdesc crosstabview"):
		s.send()
	case listed(name, "g gx"):
		s.send()
		return s.redirect(command, arguments)
	case listed(name, "o out w write"):
		return s.redirect(command, arguments)
	case listed(name, "i include ir include_relative"):
		return s.include(command, arguments)
	case name == "copy" && !strings.Contains(lowerASCII(arguments), "program"), listed(name, "password lo_import"):
		s.changes("%s is not a read", command)
	case !isHarmlessPsqlCommand(name, words):
		return refuse("a psql command is not known to be harmless")
	}
	return s.clientCommand()
}

func onLastLine(c cursor) bool {
	c.until("\n")
	c.skip("\n" + sqlBlanks)
	return c.done()
}

func psqlExpands(arguments string) bool {
	for i := range len(arguments) {
		if arguments[i] == '`' || arguments[i] == ':' && i+1 < len(arguments) && startsPsqlVariable(arguments[i+1]) {
			return true
		}
	}
	return false
}

func isHarmlessPsqlCommand(name string, arguments []string) bool {
	switch name {
	case "c", "connect":
		// A third argument or a connection string could name another host.
		return len(arguments) <= 2 && madeOf(strings.Join(arguments, ""), ".-;")
	case "set":
		return len(arguments) == 2 && listed(arguments[0], "ON_ERROR_STOP VERBOSITY QUIET ECHO FETCH_COUNT") && madeOf(arguments[1], "")
	case "encoding":
		return len(arguments) == 0
	}
	// Every command that starts with d describes something.
	return strings.HasPrefix(name, "d") && madeOf(name, "+;") || listed(name, `? a C conninfo copyright echo errverbose f H h help
		l l+ list list+ lo_list p print pset qecho sf sf+ sv sv+ t T timing warn x z`)
}
