package redact

import (
	"bytes"
	"slices"
)

const (
	privateKey = "private-key"
	// shortestBody is longer than any word in a key's headers.
	shortestBody = 28
	// longestKeyLine allows for a log's prefix before a line of a key.
	longestKeyLine = 512
	// headerLines may stand between a key's first line and its body.
	headerLines = 4
)

func keyKeywords() []keyword {
	return []keyword{
		{"private key-----", (*scan).findKey},
		{"private key block-----", (*scan).findKey},
		{"private-lines:", (*scan).findPuTTYKey},
	}
}

func (s *scan) findPuTTYKey(start, end int) {
	if start >= s.keyEnd && isDigit(s.at(end+1)) {
		s.maskBody(s.body(end))
	}
}

// findKey masks a key line by line, so that line numbers stay true.
func (s *scan) findKey(start, end int) {
	if start < s.keyEnd {
		return
	}
	const longestLabel = 24
	if label := s.text[max(s.line.start, start-longestLabel):start]; !bytes.Contains(label, []byte("-----END ")) {
		s.maskBody(s.body(end))
		return
	}
	// An end without a beginning, as from `tail`.
	for line, last := s.line, true; line.start > s.keyEnd; last = false {
		line = s.lineAround(line.start - 1)
		run := s.lastRun(line)
		if run.end-run.start < shortestBody && !last {
			break
		}
		s.add(run.start, run.end, privateKey)
	}
	s.keyEnd = end
}

// findKeyBody catches a page of text that starts inside a key, where lines of
// PEM's or OpenSSH's width are all there is to go by.
func (s *scan) findKeyBody() {
	first := s.lineAround(0)
	run := s.lastRun(first)
	if first.end == len(s.text) {
		return // its last word is held anyway
	}
	text := s.text[run.start:run.end]
	if len(text) != 64 && len(text) != 70 || !slices.ContainsFunc(text, isUpper) || !slices.ContainsFunc(text, isLower) ||
		slices.ContainsFunc(s.text[:run.start], isLetter) {
		return
	}
	runs, end := s.body(0)
	closing := s.text[end:s.lineAround(end).end]
	if end+len(closing) == len(s.text) {
		s.hold(0)
	}
	if public := bytes.Contains(closing, []byte("-----END ")) && !bytes.Contains(closing, []byte("PRIVATE")); !public && len(runs) > 1 {
		s.maskBody(runs, end)
	}
}

func (s *scan) maskBody(runs []span, end int) {
	for _, run := range runs {
		s.add(run.start, run.end, privateKey)
	}
	if len(runs) > 0 {
		s.keyEnd = end
	}
}

// body returns the lines of base64 that follow an offset, and where it stopped.
// A line may have a prefix, and may end in an escape, as in JSON.
func (s *scan) body(from int) (runs []span, end int) {
	misses, afterFull := 0, false
	for end = from; ; {
		line, next, closed := s.keyLine(end)
		if next > len(s.text) && !closed {
			s.hold(s.back(from, func(b byte) bool { return b != '\n' }))
		}
		run := s.lastRun(line)
		switch size := run.end - run.start; {
		case closed && run.start > line.start && size < shortestBody: // only the closing line's prefix
		case size >= shortestBody, size > 0 && afterFull && (run.start == line.start || !isLetter(s.at(run.start-2)) || size%4 == 0):
			runs, afterFull = append(runs, run), size >= shortestBody
		case len(runs) > 0 || misses == headerLines:
			return runs, end
		default:
			misses++
		}
		if closed || next > len(s.text) {
			return runs, line.end
		}
		end = next
	}
}

// keyLine returns the line at from and the start of the next. A key that was
// flattened to one line has its lines apart by escapes or spaces.
func (s *scan) keyLine(from int) (line span, next int, closed bool) {
	for i := from; i < len(s.text); i++ {
		switch b := s.text[i]; {
		case b == '\n', b == ' ' && i-s.back(i, isBase64Byte) >= shortestBody:
			return span{start: from, end: i}, i + 1, false
		case i-from > longestKeyLine && b == ' ': // this is prose, and looking further for each mention would be quadratic
			return span{start: from, end: i}, i + 1, false
		case b == '\\' && s.at(i+1) == 'n':
			return span{start: from, end: i}, i + 2, false
		case b == '-' && bytes.HasPrefix(s.text[i:], []byte("-----")):
			return span{start: from, end: i}, i, true
		}
	}
	return span{start: from, end: len(s.text)}, len(s.text) + 1, false
}

// lastRun is the base64 at the end of a line, before any closing punctuation.
func (s *scan) lastRun(line span) span {
	text := bytes.TrimSuffix(bytes.TrimRight(s.text[line.start:line.end], " \t\r\\\"',"), []byte(`\r`))
	run := span{start: line.start + len(text), end: line.start + len(text)}
	for run.start > line.start && isBase64Byte(s.text[run.start-1]) {
		run.start--
	}
	return run
}
