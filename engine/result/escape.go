package result

import (
	"bytes"
	"fmt"
	"regexp"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

// RemoteMark goes before a line of output that could pass for one of ours.
const RemoteMark = "[remote] "

// ownOpenings are how postern's own lines start, less spaces and letter case.
var ownOpenings = []string{"exit=", "status=", "stdout:", "stderr:", "---postern", "[postern", "[remote]", "hint:"}

// style is how a result shows bytes that came from a host.
type style struct {
	json     bool // JSON keeps control characters and needs no marks: its syntax sets them apart
	apart    bool // something else sets it apart from postern's words, so it needs no marks
	terminal bool // drop terminal control sequences
}

// changes records what showing did to the bytes, so that the result can say so.
type changes struct{ undecodable, control bool }

var terminalCodes = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\x1b(\[[0-?]*[ -/]*[@-~]|\][^\a\x1b\n]*(\a|\x1b\\)|[ -/]*[0-~])`)
})

// line appends one line of output, with its newline if it has one.
func (s style) line(to, line []byte, changed *changes) []byte {
	if s.terminal {
		line = terminalCodes().ReplaceAll(line, nil)
		if text, ended := bytes.CutSuffix(line, []byte("\n")); ended {
			line = append(bytes.TrimRight(text, "\r"), '\n')
		}
	}
	if !s.json && !s.apart && looksLikeOurs(line) {
		to = append(to, RemoteMark...)
	}
	for len(line) > 0 {
		r, size := rune(line[0]), 1
		if r >= utf8.RuneSelf {
			r, size = utf8.DecodeRune(line)
		}
		switch {
		case r == utf8.RuneError && size == 1:
			to, changed.undecodable = fmt.Appendf(to, `\x%02x`, line[0]), true
		case s.json || !hidden(r):
			to = append(to, line[:size]...)
		default:
			quoted := fmt.Sprintf("%+q", r)
			to, changed.control = append(to, quoted[1:len(quoted)-1]...), true
		}
		line = line[size:]
	}
	return to
}

// hidden reports whether r could move the cursor, break the line or carry text
// that a person does not see. Joiners stay, since scripts and emoji need them.
func hidden(r rune) bool {
	if r < utf8.RuneSelf {
		return r < ' ' && r != '\n' && r != '\t' || r == 0x7f
	}
	return unicode.In(r, unicode.Cc, unicode.Cf, unicode.Zl, unicode.Zp) && !unicode.Is(unicode.Join_Control, r)
}

// looksLikeOurs lets any non-ASCII character stand for a letter, or for nothing,
// so that look-alikes count too.
func looksLikeOurs(line []byte) bool {
	opening := make([]rune, 0, 16)
	for len(line) > 0 && len(opening) < cap(opening) {
		r, size := utf8.DecodeRune(line)
		if line = line[size:]; unicode.IsGraphic(r) && !unicode.IsSpace(r) && (r < utf8.RuneSelf || !unicode.IsMark(r)) {
			opening = append(opening, unicode.ToLower(r))
		}
	}
next:
	for _, own := range ownOpenings {
		if len(opening) < len(own) {
			continue
		}
		same := 0
		for i, want := range own {
			if opening[i] == want {
				same++
			} else if opening[i] < utf8.RuneSelf {
				continue next
			}
		}
		if 2*same >= len(own) {
			return true
		}
	}
	return false
}

// Plain makes text from a host or a user safe to show as lines of output.
func Plain(text []byte) string { return style{}.text(text) }

// PlainApart is Plain for text that has a box of its own, as on the page.
func PlainApart(text string) string { return style{apart: true}.text([]byte(text)) }

// PlainJSON is the string that a JSON result has for text from a host.
func PlainJSON(text []byte) string { return style{json: true}.text(text) }

func (s style) text(text []byte) string {
	var shown []byte
	for line := range bytes.Lines(text) {
		shown = s.line(shown, line, &changes{})
	}
	return string(shown)
}

// Notice shows a message, which may quote a host, as one of postern's own lines.
func Notice(message string) string {
	return "[postern] " + strings.ReplaceAll(strings.TrimRight(Plain([]byte(Shorten(message))), "\n"), "\n", "\n    ") + "\n"
}

// longestMessage bounds an error or a reason, which may quote any amount of input.
const longestMessage = 3000

// Shorten cuts the middle out of an overlong message. The cause comes first and
// the next step last, so both ends stay.
func Shorten(message string) string {
	if len(message) <= longestMessage {
		return message
	}
	const tail = longestMessage / 4
	return strings.ToValidUTF8(message[:longestMessage-tail]+" [...] "+message[len(message)-tail:], "")
}
