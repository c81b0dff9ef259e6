package snippet

import "strings"

// mysqlClientPart reads what is peculiar to the mysql and mariadb clients.
func mysqlClientPart(s *sqlScript) step {
	switch b := s.peek(0); {
	case b == '#', b == '-' && s.peek(1) == '-' && oneOf(s.peek(2), "\x00 \t\r\n"):
		s.until("\n")
		return s.blank()
	case b == '-' && s.peek(1) == '-' && s.peek(2) < ' ':
		return s.fail("the client and the server may disagree on the comment")
	case b == '/' && s.peek(1) == '*':
		return mysqlComment(s)
	case s.accept(`\G`), s.accept(`\g`):
		s.send()
		return s.clientCommand()
	case len(s.tokens) == 0 && (s.accept(`\s`) || s.accept(`\W`) || s.accept(`\q`)):
		return s.clientCommand()
	case s.accept(`\.`):
		return s.include(`mysql's \.`, strings.TrimRight(s.until("\n"), ";\r"))
	case b == '\\':
		return s.fail("a mysql command is not known to be harmless")
	case b == '`':
		// Clients differ on whether a backslash escapes here; the server says no.
		name := cursor{s.text, s.pos + 1}
		if name.until("`\\"); name.peek(0) == '\\' || strings.HasPrefix(name.rest(), "``") {
			return s.fail("a quoted name has a backslash or a backtick")
		}
	case isLetter(b) && (len(s.tokens) == 0 || s.pos == s.lineStart):
		return mysqlNamedCommand(s)
	}
	return absent
}

func mysqlComment(s *sqlScript) step {
	start := s.pos
	body, result := s.comment()
	// The client looks for quotes and commands inside a hint.
	hint := strings.HasPrefix(body, "+") && (!madeOf(body[1:], " (),@.") || strings.Contains(lowerASCII(body), "set_var"))
	if hint || strings.HasPrefix(body, "!") || strings.HasPrefix(body, "M!") || strings.HasPrefix(body, "/") || strings.Contains(body, "/*") {
		s.pos = start
		return s.fail("the server may act on the comment")
	}
	return result
}

// mysqlNamedCommand reads a command such as `use` or `system`. The client takes
// one at the start of a statement, or with named-commands at the start of any line.
func mysqlNamedCommand(s *sqlScript) step {
	line := s.cursor
	name := lowerASCII(line.while(isSQLNameByte))
	if !oneOf(line.peek(0), "\x00\n;\\"+sqlBlanks) {
		return absent
	}
	line.skip(sqlBlanks)
	bare := oneOf(line.peek(0), "\x00\n;")
	if len(s.tokens) > 0 {
		if listed(name, "go ego clear edit pager tee connect") || !bare && listed(name, "system source delimiter charset use help prompt") {
			return s.fail("the client may take as its own command the line")
		}
		return absent
	}
	switch name {
	case "status", "exit", "quit", "warnings", "nowarning", "nopager", "notee", "use", "help":
		// The client drops the rest of the line, and with it any quote or comment opened there.
		argument := line.until(";\n")
		if !madeOf(strings.TrimSpace(argument), "`- ") || strings.Count(argument, "`")%2 != 0 || strings.Contains(argument, "--") || !bare && !listed(name, "use help") {
			return s.fail("a mysql command is not understood")
		}
		s.pos = line.pos
		return s.clientCommand()
	case "source":
		argument := line.until(";\n")
		s.pos = line.pos
		return s.include("mysql's source", argument)
	}
	return absent
}
