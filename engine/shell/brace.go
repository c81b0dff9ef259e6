package shell

import (
	"slices"
	"strconv"
	"strings"
)

// maxBraceWords is how many words one brace expansion is followed through.
const maxBraceWords = 1024

// hasBraces reports whether bash could find a brace expansion: an unquoted "{", then "," or "..", then "}".
func hasBraces(segments []segment) bool {
	opened, divided := false, false
	for _, seg := range segments {
		for i := 0; seg.kind == bareText && i < len(seg.text); i++ {
			switch c := seg.text[i]; {
			case c == '{':
				opened = true
			case c == ',' || strings.HasPrefix(seg.text[i:], ".."):
				divided = opened
			case c == '}' && divided:
				return true
			}
		}
	}
	return false
}

// expandBraces follows only well-formed lists and ranges. Bash expands braces in the raw text, before it knows what
// a "$" means, and has its own ways with unbalanced ones, so the rest become unknown words.
func (s scope) expandBraces(t template) [][]segment {
	if !hasBraces(t.segments) {
		return [][]segment{t.segments}
	}
	unknown := [][]segment{{expansionOf(unquoted, anything)}}
	tokens := braceTokens(t.segments)
	for i, token := range tokens {
		joinsName := token.open && i+1 < len(tokens) && tokens[i+1].kind >= braceOpen && mayLengthenName(tokens[i+1:])
		if joinsName || token.kind == bareText && (strings.Contains(token.text, "$") || isMixedRange(token.text)) {
			s.hide(t.span, "has braces that could form a new expansion", "write ${name} in full, and quote any other $")
			return unknown
		}
	}
	e := braceExpander{tokens: tokens, analyzer: s.analyzer}
	words := e.sequence(0)
	if e.failed || e.next < len(tokens) || s.src.dialect != DialectBash {
		return unknown
	}
	return words
}

// mayLengthenName reports whether text that starts with a name's character could come first among the tokens.
func mayLengthenName(tokens []segment) bool {
	return slices.ContainsFunc(tokens[:min(len(tokens), maxBraceWords)], func(t segment) bool {
		return t.kind == bareText && isNameByte(t.text[0])
	}) || len(tokens) > maxBraceWords
}

// isMixedRange reports whether text is a range such as Z..a, which passes through the backquote and the backslash.
func isMixedRange(text string) bool {
	return len(text) >= 4 && text[1:3] == ".." && (text[0] >= 'a') != (text[3] >= 'a') && min(text[0], text[3]) >= 'A'
}

func braceTokens(segments []segment) (tokens []segment) {
	for _, seg := range segments {
		for seg.kind == bareText {
			at := strings.IndexAny(seg.text, "{,}")
			if at < 0 {
				break
			}
			if at > 0 {
				tokens = append(tokens, segment{kind: bareText, text: seg.text[:at]})
			}
			tokens = append(tokens, segment{kind: braceOpen + segmentKind(strings.IndexByte("{,}", seg.text[at]))})
			seg.text = seg.text[at+1:]
		}
		if seg.kind != bareText || seg.text != "" {
			tokens = append(tokens, seg)
		}
	}
	return tokens
}

type braceExpander struct {
	*analyzer
	tokens []segment
	next   int
	failed bool
}

// sequence expands tokens up to the comma or brace that ends them.
func (e *braceExpander) sequence(depth int) [][]segment {
	words := [][]segment{nil}
	for e.next < len(e.tokens) && !e.failed {
		token := e.tokens[e.next]
		if token.kind == braceClose || token.kind == braceComma && depth > 0 {
			break
		}
		e.next++
		if token.kind == braceComma {
			token = segment{kind: bareText, text: ","}
		}
		if token.kind != braceOpen {
			for i := range words {
				words[i] = appendMerging(words[i], token)
			}
			e.failed = !e.spend(len(words) * (1 + len(token.text)/bytesPerUnit))
			continue
		}
		endings := e.group(depth + 1)
		if e.failed = e.failed || len(words)*len(endings) > maxBraceWords; e.failed {
			break
		}
		var longer [][]segment
		for _, word := range words {
			for _, ending := range endings {
				if e.spend(len(word) + len(ending)) {
					longer = append(longer, appendMerging(slices.Clone(word), ending...))
				}
			}
		}
		words = longer
	}
	return words
}

// appendMerging keeps the unquoted text at the start of a word in one piece, as a tilde and its user must be.
func appendMerging(word []segment, more ...segment) []segment {
	for _, seg := range more {
		if len(word) == 1 && word[0].kind == bareText && seg.kind == bareText && !strings.Contains(word[0].text, "/") && len(word[0].text) < 256 {
			word[0].text += seg.text
		} else {
			word = append(word, seg)
		}
	}
	return word
}

// group expands what follows an opening brace.
func (e *braceExpander) group(depth int) (words [][]segment) {
	if rest := e.tokens[e.next:]; len(rest) > 1 && rest[0].kind == bareText && rest[1].kind == braceClose {
		e.next += 2
		words = braceRange(rest[0].text)
		e.failed = words == nil
		return words
	}
	for items := 1; depth <= maxDepth && len(words) <= maxBraceWords; items++ {
		if words = append(words, e.sequence(depth)...); e.failed || e.next == len(e.tokens) {
			break
		}
		e.next++
		if e.tokens[e.next-1].kind == braceClose {
			e.failed = items == 1
			return words
		}
	}
	e.failed = true
	return nil
}

// braceRange expands a range of letters or of numbers, or returns nil.
func braceRange(text string) (words [][]segment) {
	ends := strings.Split(text, "..")
	if len(ends) == 2 && len(text) == 4 && isLetter(text[0]) && isLetter(text[3]) && text[0] <= text[3] {
		for c := text[0]; c <= text[3]; c++ {
			words = append(words, []segment{{kind: bareText, text: string(rune(c))}})
		}
		return words
	}
	numbers, padded := make([]uint64, len(ends)), false
	for i, end := range ends {
		n, err := strconv.ParseUint(end, 10, 30)
		if err != nil || len(ends) < 2 || len(ends) > 3 {
			return nil
		}
		numbers[i], padded = n, padded || len(end) > 1 && end[0] == '0'
	}
	if padded || len(ends) == 3 || numbers[1]-numbers[0] >= maxAlternatives {
		return [][]segment{{expansionOf(inDoubleQuotes, natural.with(many))}}
	}
	for n := numbers[0]; n <= numbers[1]; n++ {
		words = append(words, []segment{{kind: bareText, text: strconv.FormatUint(n, 10)}})
	}
	return words
}

func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }
