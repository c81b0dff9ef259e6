package snippet

import "strings"

// sedScript reads the commands that GNU, busybox and BSD sed split alike.
// Basic and extended regular expressions end in the same places. Braces are
// not matched up: they choose when a command runs, not what it does.
type sedScript struct {
	cursor
	*report
	// labelLineEnd is where the line of the last label ends. BSD sed takes all of it as the label.
	labelLineEnd int
}

const sedBlanks = " \t"

func readSed(r *report, text string) {
	s := sedScript{cursor: cursor{text: text}, report: r}
	for s.skip(" \t\n;"); !s.done(); s.skip(" \t\n;") {
		start := s.pos
		if !s.addresses() || !s.command() {
			return
		}
		if start < s.labelLineEnd && s.pos > s.labelLineEnd {
			s.hidden("a command that follows a label on its line goes on to the next, which seds read differently")
			return
		}
	}
}

// fail reports the text at the cursor as not understood.
func (s *sedScript) fail() bool {
	s.hidden("the sed script is not understood at %s", excerpt(s.rest()))
	return false
}

func (s *sedScript) addresses() bool {
	if !s.address() {
		return false
	}
	if s.accept(",") {
		s.skip(sedBlanks)
		if !s.address() {
			return false
		}
	}
	s.skip("!" + sedBlanks)
	return true
}

func (s *sedScript) address() bool {
	if s.accept("\\") || s.peek(0) == '/' {
		delimiter, ok := s.delimiter()
		if !ok || !s.pattern(delimiter, true) {
			return false
		}
		s.skip("IM" + sedBlanks)
		return true
	}
	s.skip("0123456789$+~" + sedBlanks)
	return true
}

func (s *sedScript) command() bool {
	name := s.peek(0)
	if !oneOf(name, "#{}=dDFgGhHnNpPxzlqQ:btTvaicrRwWesy") {
		return s.fail()
	}
	s.pos++
	switch name {
	case '{':
		return true
	case '#':
		if strings.Contains(strings.TrimSuffix(s.until("\n"), "\r"), "\r") {
			s.hidden("a comment contains a carriage return, at which busybox sed ends it")
			return false
		}
		return true
	case ':', 'b', 't', 'T', 'v':
		return s.label()
	case 'a', 'i', 'c':
		return s.insertedText()
	case 'r', 'R':
		return s.file(Reads, "sed's "+string(name)+" command reads a file")
	case 'w', 'W':
		return s.file(Writes, "sed's "+string(name)+" command writes a file")
	case 'e':
		return s.execute()
	case 's', 'y':
		return s.substitution(name == 's')
	case 'l', 'q', 'Q':
		s.skip(sedBlanks)
		s.while(isDigit)
	}
	return s.endOfCommand()
}

func (s *sedScript) endOfCommand() bool {
	s.skip(sedBlanks)
	return s.done() || oneOf(s.peek(0), "\n;}#") || s.fail()
}

func (s *sedScript) label() bool {
	if s.pos > s.labelLineEnd {
		line := s.cursor
		line.until("\n")
		s.labelLineEnd = line.pos
	}
	s.skip(sedBlanks)
	s.while(func(b byte) bool { return isNameByte(b) || oneOf(b, ".-") })
	// GNU sed ends a label at } or #, and busybox goes on to a blank or semicolon.
	s.skip("}")
	return s.done() || oneOf(s.peek(0), " \t\n;") || s.fail()
}

func (s *sedScript) insertedText() bool {
	s.skip(sedBlanks)
	// Seds disagree on whether the next line is the text when this one has none.
	if line := s.untilUnescaped("\n"); strings.Trim(line, "\\ \t\r") == "" && !s.done() {
		return s.fail()
	}
	return true
}

func (s *sedScript) file(kind Kind, detail string) bool {
	s.skip(sedBlanks)
	path := s.until("\n")
	s.add(Finding{Kind: kind, Path: path, Detail: detail})
	if path == "" || strings.Contains(path, "\\") {
		s.hidden("seds read the file name %s differently", excerpt(path))
		return false
	}
	return true
}

func (s *sedScript) execute() bool {
	s.skip(sedBlanks)
	command := s.until("\n")
	if command == "" || strings.Contains(command, "\\") {
		s.hidden("sed's e command runs text that is only known at run time")
		return false
	}
	s.add(Finding{Kind: Runs, Text: command, Detail: "sed's e command runs a command"})
	return true
}

// substitution reads the rest of an s command or, if it has no regular expression, a y command.
func (s *sedScript) substitution(regular bool) bool {
	delimiter, ok := s.delimiter()
	if !ok || !s.pattern(delimiter, regular) {
		return false
	}
	s.untilUnescaped(string(delimiter) + "\n")
	if !s.accept(string(delimiter)) {
		s.unclosed("a replacement in the sed script")
		return false
	}
	if !regular {
		return s.endOfCommand()
	}
	if strings.Contains(s.skip("gpiImMe0123456789"+sedBlanks), "e") {
		s.hidden("sed's e flag runs its input as a command")
	}
	if s.accept("w") {
		return s.file(Writes, "sed's w flag writes a file")
	}
	return s.endOfCommand()
}

func (s *sedScript) delimiter() (byte, bool) {
	delimiter := s.peek(0)
	if delimiter == 0 || delimiter >= 0x80 || oneOf(delimiter, "\n\r\\[]") {
		return 0, s.fail()
	}
	s.pos++
	return delimiter, true
}

// pattern moves past the closing delimiter. Busybox looks for brackets even in
// a y command, and knows no [:class:] inside them.
func (s *sedScript) pattern(delimiter byte, regular bool) bool {
	gnu := sedPatternEnd(s.cursor, delimiter, regular, true)
	busybox := sedPatternEnd(s.cursor, delimiter, true, false)
	switch {
	case gnu != busybox:
		s.hidden("GNU and busybox sed end the pattern at %s in different places; choose another delimiter", excerpt(s.rest()))
		return false
	case gnu < 0:
		s.unclosed("a pattern in the sed script")
		return false
	}
	s.pos = gnu
	return true
}

// sedPatternEnd returns the position after the closing delimiter, or -1.
func sedPatternEnd(c cursor, delimiter byte, brackets, classes bool) int {
	stops := string(delimiter) + "\n"
	if brackets {
		stops += "["
	}
	for {
		c.untilUnescaped(stops)
		if c.accept(string(delimiter)) {
			return c.pos
		}
		if !c.accept("[") || !skipBracket(&c, classes) {
			return -1
		}
	}
}

// skipBracket moves past the rest of a POSIX bracket expression, in which a backslash is plain.
func skipBracket(c *cursor, classes bool) bool {
	c.accept("^")
	c.accept("]")
	for {
		c.until("[]\n")
		if !c.accept("[") {
			return c.accept("]")
		}
		if mark := c.peek(0); classes && oneOf(mark, ":.=") {
			c.pos++
			c.until(string(mark) + "\n")
			if !c.accept(string(mark) + "]") {
				return false
			}
		}
	}
}
