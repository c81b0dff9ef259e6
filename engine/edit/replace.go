package edit

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// mostMatchesNamed bounds the line numbers in an error, and the search for them.
const mostMatchesNamed = 8

type match struct{ start, end int }

// replaceOnce replaces the one place where old is. If old has no CR, an LF in it also stands for CRLF, and the
// replacement gets the line endings of its place; toCRLF reports that.
func replaceOnce(content []byte, old, replacement string) (edited []byte, toCRLF bool, err error) {
	matches := find(content, old)
	adaptable := !strings.Contains(old, "\r")
	if adaptable && strings.Contains(old, "\n") && bytes.IndexByte(content, '\r') >= 0 {
		matches = append(matches, find(content, withCRLF(old))...)
	}
	if len(matches) == 0 {
		return nil, false, whyNoMatch(content, old, replacement)
	}
	if len(matches) > 1 {
		return nil, false, tooManyMatches(content, matches)
	}
	m := matches[0]
	if adaptable && endsInCRLF(content, m.start) {
		adapted := withCRLF(replacement)
		replacement, toCRLF = adapted, adapted != replacement || m.end-m.start != len(old)
	}
	return bytes.Join([][]byte{content[:m.start], content[m.end:]}, []byte(replacement)), toCRLF, nil
}

// find lists the first places of text, overlapping ones too, but none that starts in the middle of a CRLF.
func find(content []byte, text string) (matches []match) {
	needle := []byte(text)
	for from := 0; len(matches) <= mostMatchesNamed; from++ {
		i := bytes.Index(content[from:], needle)
		if i < 0 {
			break
		}
		if from += i; text[0] != '\n' || from == 0 || content[from-1] != '\r' {
			matches = append(matches, match{from, from + len(text)})
		}
	}
	return matches
}

func withCRLF(text string) string {
	return strings.NewReplacer("\r\n", "\r\n", "\n", "\r\n").Replace(text)
}

// endsInCRLF looks at the line that holds a place or, if that has no ending, at the one before.
func endsInCRLF(content []byte, place int) bool {
	end := bytes.IndexByte(content[place:], '\n')
	if end >= 0 {
		end += place
	} else {
		end = bytes.LastIndexByte(content, '\n')
	}
	return end > 0 && content[end-1] == '\r'
}

func lineAt(content []byte, place int) int { return bytes.Count(content[:place], []byte("\n")) + 1 }

func tooManyMatches(content []byte, matches []match) error {
	slices.SortFunc(matches, func(a, b match) int { return a.start - b.start })
	var lines []string
	for _, m := range matches[:min(len(matches), mostMatchesNamed)] {
		lines = append(lines, strconv.Itoa(lineAt(content, m.start)))
	}
	count := strconv.Itoa(len(lines))
	if len(matches) > mostMatchesNamed {
		count = "more than " + count
	}
	return fmt.Errorf("old matches %s times (lines %s), and must match once; add the text around it to old and new",
		count, strings.Join(lines, ", "))
}

func whyNoMatch(content []byte, old, replacement string) error {
	cause := "read the file again and copy the text exactly"
	switch line := lineIgnoringSpace(content, old); {
	case line > 0:
		cause = fmt.Sprintf("line %d has it with other spaces, tabs or line endings; copy those exactly", line)
	case strings.Contains(old, `\r`) && lineIgnoringSpace(content, strings.ReplaceAll(old, `\r`, "")) > 0:
		cause = `it has a backslash and an r where the file has a carriage return; leave \r out, and the line endings are kept`
	case isBinary(content):
		cause = "the file is binary or UTF-16; replace it whole with transfer"
	case !utf8.Valid(content) && (strings.Contains(old, `\x`) || utf8.RuneCountInString(old) != len(old)):
		cause = "the file is not UTF-8, so choose an old that has only ASCII"
	case replacement != "" && bytes.Contains(content, []byte(replacement)):
		cause = "new is, so the edit may have been made already"
	}
	return errors.New("old is not in the file; " + cause)
}

// lineIgnoringSpace is where text starts if white space does not count, or 0.
func lineIgnoringSpace(content []byte, text string) int {
	isSpace := func(c byte) bool { return c == ' ' || '\t' <= c && c <= '\r' }
	needle := slices.DeleteFunc([]byte(text), isSpace)
	left := bytes.Index(slices.DeleteFunc(bytes.Clone(content), isSpace), needle)
	if len(needle) == 0 || left < 0 {
		return 0
	}
	for place, c := range content {
		if !isSpace(c) {
			if left--; left < 0 {
				return lineAt(content, place)
			}
		}
	}
	return 0
}

func isBinary(content []byte) bool { return bytes.IndexByte(content, 0) >= 0 }
