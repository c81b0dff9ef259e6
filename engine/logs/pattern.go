package logs

import (
	"errors"
	"fmt"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// pattern is a caller's grep. Every awk has its own dialect, so the host gets a form that all of them read alike and
// that matches at least the same lines. The caller's own pattern has the last word.
type pattern struct {
	exact  *regexp.Regexp
	forAwk string
}

const (
	longestPattern    = 4 << 10
	longestAwkPattern = 32 << 10
)

var errLongPattern = errors.New("grep is too long or repeats too much; use a shorter pattern")

// parsePattern gives nil for no pattern.
func parsePattern(text string) (*pattern, error) {
	if text == "" {
		return nil, nil
	}
	if len(text) > longestPattern {
		return nil, errLongPattern
	}
	tree, err := syntax.Parse(text, syntax.Perl)
	if err != nil {
		return nil, fmt.Errorf("grep: %w; put a backslash before punctuation that should match itself", err)
	}
	p := &pattern{forAwk: wholeForAwk(tree.Simplify())}
	if len(p.forAwk) > longestAwkPattern {
		return nil, errLongPattern
	}
	p.exact, err = regexp.Compile(text)
	return p, err
}

func (p *pattern) matches(line []byte) bool { return p == nil || p.exact.Match(line) }

// seesNUL reports whether a match could take in a NUL, or start a line after some. If not, grep finds the same lines
// whether or not the NULs have been replaced.
func (p *pattern) seesNUL() bool {
	return strings.ContainsAny(strings.ReplaceAll(p.forAwk, "[.]", ""), ".^"+shownNUL)
}

const (
	// Not every awk takes an empty group, so this matches nothing in another way.
	awkNothing = "(\x01?)"
	// awk counts bytes, and this is the rest of a character.
	awkRestOfRune = "[^\t -~]*"
	awkNonWord    = "[^A-Za-z0-9_]"
)

// wholeForAwk can spell \b at either end of the pattern, where it does no harm to take up a character.
func wholeForAwk(re *syntax.Regexp) string {
	switch re.Op {
	case syntax.OpAlternate:
		return group(re.Sub, "|", wholeForAwk)
	case syntax.OpConcat:
		parts, before, after := re.Sub, "", ""
		if parts[0].Op == syntax.OpWordBoundary && edgeIsWord(parts[1], false) {
			parts, before = parts[1:], "(^|"+awkNonWord+")"
		}
		if n := len(parts); n > 1 && parts[n-1].Op == syntax.OpWordBoundary && edgeIsWord(parts[n-2], true) {
			parts, after = parts[:n-1], "($|"+awkNonWord+")"
		}
		return before + group(parts, "", forAwk) + after
	}
	return forAwk(re)
}

// edgeIsWord reports whether whatever re matches starts, or ends, with a letter, a digit or an underscore.
func edgeIsWord(re *syntax.Regexp, end bool) bool {
	last := 0
	if end {
		last = 1
	}
	switch re.Op {
	case syntax.OpLiteral:
		return syntax.IsWordChar(re.Rune[last*(len(re.Rune)-1)])
	case syntax.OpCharClass:
		members, wide := asciiIn(re)
		return !wide && !strings.ContainsFunc(members, func(r rune) bool { return !syntax.IsWordChar(r) })
	case syntax.OpCapture, syntax.OpPlus, syntax.OpConcat:
		return edgeIsWord(re.Sub[last*(len(re.Sub)-1)], end)
	case syntax.OpAlternate:
		return !slices.ContainsFunc(re.Sub, func(sub *syntax.Regexp) bool { return !edgeIsWord(sub, end) })
	}
	return false
}

func group(parts []*syntax.Regexp, separator string, write func(*syntax.Regexp) string) string {
	written, size := []string{}, 0
	for _, part := range parts {
		written = append(written, write(part))
		if size += len(written[len(written)-1]); size > longestAwkPattern {
			break // it will be refused
		}
	}
	return "(" + strings.Join(written, separator) + ")"
}

func forAwk(re *syntax.Regexp) string {
	switch re.Op {
	case syntax.OpLiteral:
		var text strings.Builder
		for _, r := range re.Rune {
			text.WriteString(runeForAwk(r, re.Flags&syntax.FoldCase != 0))
		}
		return text.String()
	case syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		return "." + awkRestOfRune
	case syntax.OpCharClass:
		return classForAwk(re)
	case syntax.OpBeginLine, syntax.OpBeginText:
		return "^" + shownNUL + "*" // awk drops those that start a line, but grep sees them
	case syntax.OpEndLine, syntax.OpEndText:
		return "\r?$"
	case syntax.OpCapture:
		return forAwk(re.Sub[0])
	case syntax.OpConcat:
		return group(re.Sub, "", forAwk)
	case syntax.OpAlternate:
		return group(re.Sub, "|", forAwk)
	case syntax.OpQuest:
		return "(" + forAwk(re.Sub[0]) + ")?"
	case syntax.OpStar, syntax.OpPlus:
		repeated, mark := forAwk(re.Sub[0]), map[syntax.Op]string{syntax.OpStar: "*", syntax.OpPlus: "+"}[re.Op]
		if op := re.Sub[0].Op; op == syntax.OpCharClass || op == syntax.OpAnyChar || op == syntax.OpAnyCharNotNL {
			return strings.TrimSuffix(repeated, awkRestOfRune) + mark
		}
		return "(" + repeated + ")" + mark
	}
	return awkNothing
}

func runeForAwk(r rune, anyCase bool) string {
	switch {
	case r == 0 || r == '\n' || r == utf8.RuneError:
		return "."
	case anyCase && unicode.SimpleFold(r) != r:
		forms := []string{string(r)}
		for other := unicode.SimpleFold(r); other != r; other = unicode.SimpleFold(other) {
			forms = append(forms, string(other))
		}
		if letters := strings.Join(forms, ""); len(letters) == len(forms) {
			return "[" + letters + "]"
		}
		return "(" + strings.Join(forms, "|") + ")"
	case strings.ContainsRune(`\^[`, r):
		return `\` + string(r)
	case strings.ContainsRune(`$.|()*+?{}`, r):
		return "[" + string(r) + "]"
	}
	return string(r)
}

// awkward are the characters that awks do not agree on between brackets.
const awkward = `\^-[]`

func classForAwk(re *syntax.Regexp) string {
	members, wide := asciiIn(re)
	var listed strings.Builder
	var others []string
	for r := rune(1); r < utf8.RuneSelf; r++ {
		switch isMember := strings.ContainsRune(members, r); {
		case r == '\n':
		case !strings.ContainsRune(awkward, r) && isMember != wide:
			listed.WriteRune(r)
		case isMember && !wide:
			others = append(others, runeForAwk(r, false))
		}
	}
	switch {
	case wide && listed.Len() > 0:
		return "[^" + listed.String() + "]" + awkRestOfRune
	case wide || listed.Len()+len(others) == 0:
		return "." + awkRestOfRune
	case len(others) == 0:
		return "[" + listed.String() + "]"
	case listed.Len() > 0:
		others = append(others, "["+listed.String()+"]")
	}
	return "(" + strings.Join(others, "|") + ")"
}

// asciiIn lists a class's ASCII members, and says whether it has others.
func asciiIn(class *syntax.Regexp) (members string, wide bool) {
	var found []rune
	for span := range slices.Chunk(class.Rune, 2) {
		for r := span[0]; r <= min(span[1], unicode.MaxASCII); r++ {
			found = append(found, r)
		}
		wide = wide || span[1] > unicode.MaxASCII
	}
	return string(found), wide
}
