package snippet

import "strings"

// sqliteShellPart reads what is peculiar to the sqlite3 shell.
func sqliteShellPart(s *sqlScript) step {
	b := s.peek(0)
	if s.pos == s.lineStart {
		line := s.cursor
		text := strings.TrimSpace(line.until("\n"))
		switch {
		case oneOf(b, ".#") && len(s.tokens) == 0:
			return sqliteDotCommand(s, line, text)
		case b == '.' && !isDigit(s.peek(1)), endsSQLiteStatement(text):
			return s.fail("sqlite3 may take as its own command the line")
		}
	}
	switch {
	case s.accept("--"):
		s.until("\n")
		return s.blank()
	case b == '/' && s.peek(1) == '*':
		_, result := s.comment()
		return result
	case b == '[':
		name := s.until("]")
		if !s.accept("]") {
			s.unclosed("a name in the SQL")
			return failed
		}
		return s.emit(sqlQuotedName, name+"]")
	case oneOf(b, "$@:#"):
		// A name like $a(') can hold a quote, and its value is an expression.
		return s.fail("the SQL has a parameter")
	}
	return absent
}

// endsSQLiteStatement reports whether the shell takes the line for a semicolon.
func endsSQLiteStatement(line string) bool {
	rest, found := strings.CutPrefix(lowerASCII(line), "go")
	if !found {
		rest, found = strings.CutPrefix(line, "/")
	}
	rest = strings.TrimSpace(rest)
	return found && (rest == "" || rest[0] == ';' || strings.HasPrefix(rest, "--") || strings.HasPrefix(rest, "/*"))
}

// sqliteDotCommand reads a line that starts with a dot, or a # comment. End is the cursor after it.
func sqliteDotCommand(s *sqlScript, end cursor, line string) step {
	name := strings.Fields(line)[0]
	argument := line[len(name):]
	// If the shell took the line for SQL after all, it must not open a quote or comment.
	if !quotesAreClosed(line) {
		return s.fail("a quote or comment is left open on the line")
	}
	harmless := name[0] == '#' || listed(name[1:], `bail changes database databases dbinfo dump echo eqp exit explain fullschema
		head header headers help index indexes indices mode nullvalue print q quit sch schema separator sha3sum show stats ta tab
		table tables timeout timer version vfsinfo vfslist vfsname width`)
	command := "sqlite3's " + name
	switch {
	case harmless, name == ".output" && strings.TrimSpace(argument) == "stdout":
		s.pos = end.pos
		return s.clientCommand()
	case listed(name, ".output .once .backup .save"):
		s.pos = end.pos
		return s.redirect(command, strings.Trim(argument, "' "))
	case listed(name, ".read .import"):
		s.pos = end.pos
		return s.include(command, argument)
	case name == ".restore":
		s.destroys("%s replaces the database", command)
		return failed
	}
	return s.fail("a sqlite3 command is not known to be harmless")
}

func quotesAreClosed(line string) bool {
	c := cursor{text: line}
	for c.until("'\"`["); !c.done(); c.until("'\"`[") {
		closer := strings.Replace(c.rest()[:1], "[", "]", 1)
		c.pos++
		if c.until(closer); !c.accept(closer) {
			return false
		}
	}
	return !strings.Contains(line, "/*")
}
