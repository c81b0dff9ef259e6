package redact

import (
	"bytes"
	"cmp"
	"slices"
	"sync"
)

// span is a secret's place in a text.
type span struct {
	start, end int
	kind       string
}

// scan is one pass over a text, which may be the unfinished start of a stream.
type scan struct {
	text  []byte
	spans []span
	// open is where the text starts to depend on what has not arrived.
	open int

	line, token span      // around the latest keyword
	tried       []*format // on that token
	settled     int       // settings before this offset have been dealt with
	keyEnd      int       // and key blocks before this one
}

// keyword calls find with the place of each occurrence of text, in any letter case.
type keyword struct {
	text string
	find func(s *scan, start, end int)
}

// keywordIndex finds keywords by their first three letters.
type keywordIndex struct {
	maybe  [1 << 15]bool
	byGram map[uint32][]keyword
}

// gram folds letter case, and some punctuation with it; a match is checked afterwards.
func gram(previous uint32, b byte) uint32 { return (previous<<8 | uint32(b|0x20)) & 0xffffff }

func slot(gram uint32) uint32 { return gram * 0x9e3779b1 >> 17 }

var keywords = sync.OnceValue(func() *keywordIndex {
	index := &keywordIndex{byGram: map[uint32][]keyword{}}
	for _, k := range slices.Concat(keyKeywords(), settingKeywords(), clientKeywords(), hashKeywords(), tokenKeywords()) {
		g := gram(gram(gram(0, k.text[0]), k.text[1]), k.text[2])
		index.maybe[slot(g)], index.byGram[g] = true, append(index.byGram[g], k)
	}
	return index
})

// find returns the secrets in order, without overlaps. fresh says that text is
// the start of its stream.
func find(text []byte, fresh bool) (spans []span, open int) {
	s := &scan{text: text, open: len(text)}
	if fresh {
		s.findKeyBody()
	}
	index, g := keywords(), uint32(0)
	for i, b := range text {
		if g = gram(g, b); index.maybe[slot(g)] && i >= 2 {
			s.try(index.byGram[g], i-2)
		}
	}
	s.findMySQLHashes()
	s.findKnown()
	// The last word may turn out to hold a keyword.
	s.hold(s.back(len(text), isTokenByte))

	slices.SortFunc(s.spans, func(a, b span) int { return cmp.Or(a.start-b.start, b.end-a.end, cmp.Compare(a.kind, b.kind)) })
	for _, next := range s.spans {
		if last := len(spans) - 1; last >= 0 && next.start < spans[last].end {
			spans[last].end = max(spans[last].end, next.end)
		} else {
			spans = append(spans, next)
		}
	}
	return spans, s.open
}

func (s *scan) try(candidates []keyword, start int) {
	for _, k := range candidates {
		if end := start + len(k.text); end <= len(s.text) && hasPrefixFold(s.text[start:], k.text) {
			if start >= s.line.end {
				s.line = s.lineAround(start)
			}
			if s.line.end == len(s.text) {
				s.hold(s.back(start, isTokenByte))
			}
			k.find(s, start, end)
		}
	}
}

func (s *scan) findKnown() {
	for _, value := range knownValues() {
		for from := 0; ; {
			at := bytes.Index(s.text[from:], value)
			if at < 0 {
				break
			}
			s.add(from+at, from+at+len(value), "known-secret")
			from += at + len(value)
		}
		for n := min(len(value)-1, len(s.text)); n > 0; n-- {
			if bytes.HasSuffix(s.text, value[:n]) {
				s.hold(len(s.text) - n)
				break
			}
		}
	}
}

func (s *scan) add(start, end int, kind string) {
	if start < end && !bytes.HasPrefix(s.text[start:], []byte(maskStart)) {
		s.spans = append(s.spans, span{start, end, kind})
	}
}

func (s *scan) hold(from int) { s.open = min(s.open, from) }

// lineAround leaves out the newline.
func (s *scan) lineAround(at int) span {
	line := span{start: bytes.LastIndexByte(s.text[:at], '\n') + 1, end: len(s.text)}
	if n := bytes.IndexByte(s.text[at:], '\n'); n >= 0 {
		line.end = at + n
	}
	return line
}

// skip returns the end of the run of such bytes that starts at from.
func (s *scan) skip(from int, such func(byte) bool) int {
	for from < len(s.text) && such(s.text[from]) {
		from++
	}
	return from
}

// back returns the start of the run of such bytes that ends at to, looking at most
// a word's length, so that one endless word costs no more than many short ones.
func (s *scan) back(to int, such func(byte) bool) int {
	const longestWord = 256
	for limit := max(0, to-longestWord); to > limit && such(s.text[to-1]); {
		to--
	}
	return to
}

// at is the byte at an offset, with a newline on either side of the text.
func (s *scan) at(i int) byte {
	if i < 0 || i >= len(s.text) {
		return '\n'
	}
	return s.text[i]
}

// hasPrefixFold takes a prefix in lower case.
func hasPrefixFold(text []byte, prefix string) bool {
	if len(text) < len(prefix) {
		return false
	}
	for i := range len(prefix) {
		if b := text[i]; b != prefix[i] && (!isUpper(b) || b|0x20 != prefix[i]) {
			return false
		}
	}
	return true
}

func isUpper(b byte) bool  { return 'A' <= b && b <= 'Z' }
func isLower(b byte) bool  { return 'a' <= b && b <= 'z' }
func isDigit(b byte) bool  { return '0' <= b && b <= '9' }
func isLetter(b byte) bool { return isUpper(b) || isLower(b) }
func isAlnum(b byte) bool  { return isLetter(b) || isDigit(b) }
func isBlank(b byte) bool  { return b == ' ' || b == '\t' }
func isQuote(b byte) bool  { return b == '"' || b == '\'' || b == '`' }

func isWordByte(b byte) bool   { return isAlnum(b) || b == '_' || b == '-' }
func isNameByte(b byte) bool   { return isWordByte(b) || b == '.' }
func isBase64Byte(b byte) bool { return isAlnum(b) || b == '+' || b == '/' || b == '=' }
func isTokenByte(b byte) bool  { return isNameByte(b) || isBase64Byte(b) || b == '~' || b == ':' }
