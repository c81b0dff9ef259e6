package snippet

import "strings"

// cursor is a position in a program's text.
type cursor struct {
	text string
	pos  int
}

func (c *cursor) done() bool   { return c.pos >= len(c.text) }
func (c *cursor) rest() string { return c.text[min(c.pos, len(c.text)):] }

// peek returns the byte that is ahead by the given distance, or 0 past the end.
func (c *cursor) peek(ahead int) byte {
	if c.pos+ahead >= len(c.text) {
		return 0
	}
	return c.text[c.pos+ahead]
}

// accept moves past prefix if it comes next.
func (c *cursor) accept(prefix string) bool {
	found := strings.HasPrefix(c.rest(), prefix)
	if found {
		c.pos += len(prefix)
	}
	return found
}

// while moves past the bytes that pass the test, and returns them.
func (c *cursor) while(test func(byte) bool) string {
	rest := c.rest()
	n := 0
	for n < len(rest) && test(rest[n]) {
		n++
	}
	c.pos += n
	return rest[:n]
}

func (c *cursor) skip(set string) string {
	return c.while(func(b byte) bool { return oneOf(b, set) })
}

func (c *cursor) until(set string) string {
	return c.while(func(b byte) bool { return !oneOf(b, set) })
}

// untilUnescaped is until, where a backslash hides the byte after it.
func (c *cursor) untilUnescaped(set string) string {
	escaped := false
	return c.while(func(b byte) bool {
		more := escaped || !oneOf(b, set)
		escaped = !escaped && b == '\\'
		return more
	})
}

// skipExponent moves past the e3 or E-3 of a number.
func (c *cursor) skipExponent() {
	if oneOf(c.peek(0), "eE") && (isDigit(c.peek(1)) || oneOf(c.peek(1), "+-") && isDigit(c.peek(2))) {
		c.pos += 2
		c.while(isDigit)
	}
}

func oneOf(b byte, set string) bool { return strings.IndexByte(set, b) >= 0 }
func isDigit(b byte) bool           { return '0' <= b && b <= '9' }
func isLetter(b byte) bool          { return 'a' <= b|0x20 && b|0x20 <= 'z' }
func isNameByte(b byte) bool        { return isLetter(b) || isDigit(b) || b == '_' }

// doubleByteReadings returns text as GBK or Big5 and as Shift JIS would see it,
// if that differs. In those a byte above ASCII can take a following backslash
// or bracket as its second half, and the host chooses the character set.
func doubleByteReadings(text string) []string {
	var readings []string
	for _, leads := range []func(byte) bool{
		func(b byte) bool { return b > 0x80 },
		func(b byte) bool { return b > 0x80 && b < 0xa0 || b >= 0xe0 },
	} {
		var folded []byte
		for i := 0; i+1 < len(text); i++ {
			if !leads(text[i]) || text[i+1] < '@' {
				continue
			}
			i++
			if oneOf(text[i], "@[\\]^`{|}~") {
				if folded == nil {
					folded = []byte(text)
				}
				folded[i] = 0xbf
			}
		}
		if folded != nil {
			readings = append(readings, string(folded))
		}
	}
	return readings
}
