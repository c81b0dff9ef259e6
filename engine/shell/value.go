package shell

import (
	"slices"
	"strings"

	"postern/engine/catalogue"
)

// value is what is known of a string before the script runs.
type value struct {
	text   string // with wildcards as written, and UnknownPart or NonEmptyPart for each hole
	prefix int    // how many bytes at the start of text are literal
	traits traits
}

type traits uint16

const (
	holed     traits = 1 << iota // some part is decided at run time
	globbed                      // it is a name that matches the wildcards in text
	homed                        // the "~" or "~user" at the start of text stands for a home
	noDash                       // it does not start with a dash, although it has no literal prefix
	nonEmpty                     // it is not empty, although it has no literal prefix
	numeric                      // it has only digits, signs and white space
	unbroken                     // it has no white space or wildcard, and is not empty, so it stays one word without quotes
	inherited                    // after its prefix, it is a variable of the login environment that the call never sets
	piped                        // it is the path of a process substitution
	many                         // it is one word or several, each like this
	splits                       // it is any number of words, and only the first is like this
	nameList                     // it is words apart by white space, and none has a wildcard or starts with a dash
	fromHost                     // the host chose how it starts, as it does the name of a file that exists
	onPath                       // it is where a program is on the operator's PATH

	uncertain = holed | globbed | homed
	plural    = many | splits
)

var (
	anything  = hole(0)
	integer   = hole(numeric | nonEmpty | unbroken)
	natural   = hole(numeric | nonEmpty | unbroken | noDash)
	plainName = hole(nonEmpty | unbroken | noDash)
)

func literal(text string) value { return value{text: text, prefix: len(text)} }

func hole(t traits) value {
	if t&nonEmpty != 0 {
		return value{text: NonEmptyPart, traits: t | holed}
	}
	return value{text: UnknownPart, traits: t | holed}
}

func homeValue(text string) value { return value{text: text, traits: homed | noDash | nonEmpty} }

func (v value) has(t traits) bool { return v.traits&t != 0 }
func (v value) known() bool       { return !v.has(uncertain) }
func (v value) is(text string) bool {
	return v.known() && v.text == text
}
func (v value) head() string     { return v.text[:v.prefix] }
func (v value) mayBeEmpty() bool { return v.prefix == 0 && !v.has(nonEmpty) }

func (v value) with(t traits) value {
	v.traits |= t
	return v
}

func (v value) without(t traits) value {
	v.traits &^= t
	return v
}

func (v value) mayStartWithDash() bool {
	if v.prefix > 0 {
		return v.text[0] == '-'
	}
	return !v.known() && !v.has(noDash)
}

// mayStartWith is false only if the literal prefix rules text out.
func (v value) mayStartWith(text string) bool {
	return strings.HasPrefix(v.head(), text) || !v.known() && strings.HasPrefix(text, v.head())
}

// isNumber reports whether arithmetic on the value can refer to nothing else.
func (v value) isNumber() bool {
	if v.known() {
		return strings.Trim(v.text, "0123456789-.") == ""
	}
	return v.has(numeric)
}

// from drops n bytes of the literal prefix.
func (v value) from(n int) value {
	if n == 0 {
		return v
	}
	return value{text: v.text[n:], prefix: v.prefix - n, traits: v.traits &^ (noDash | nonEmpty)}
}

func (v value) argument() catalogue.Arg {
	return catalogue.Arg{
		Text: v.head(), Known: v.known(), NoDash: v.has(noDash),
		Many: v.has(many), Splits: v.has(splits), Inherited: v.has(inherited), Names: v.has(nameList), OnPath: v.has(onPath),
		Dotted: v.traits&uncertain == globbed && strings.Contains(v.text, ".") && !strings.Contains(v.text, "["),
	}
}

// joiner concatenates values in linear time.
type joiner struct {
	value  // its text is only the first piece, once there are more
	rest   []byte
	pieces int
}

func (j *joiner) add(next value) {
	if next.is("") {
		return
	}
	if j.pieces++; j.pieces == 1 {
		j.value = next
		return
	}
	if j.pieces == 2 {
		if j.has(homed) && !strings.Contains(j.text, "/") && !strings.HasPrefix(next.head(), "/") {
			j.value = j.unhomed()
		}
		if j.known() {
			j.traits |= j.promises() & (numeric | unbroken)
		}
		j.rest = append(j.rest[:0], j.text...)
	}
	next = next.unhomed()
	t := (j.traits | next.traits) & (uncertain | plural | nonEmpty)
	if j.has(noDash) && (j.has(nonEmpty) || !next.mayStartWithDash()) {
		t |= noDash
	}
	if next.prefix > 0 {
		t |= nonEmpty
	}
	if j.has(numeric) && next.isNumber() {
		t |= numeric
	}
	if j.has(unbroken) && next.promises()&unbroken != 0 {
		t |= unbroken
	}
	if j.prefix == 0 && j.has(inherited|fromHost) && next.known() {
		t |= fromHost
	}
	if j.known() {
		j.prefix += next.prefix
		t |= next.traits & inherited
	}
	j.traits = t
	j.rest = append(j.rest, next.text...)
}

func (j *joiner) take() value {
	v := j.value
	if j.pieces > 1 {
		v.text = string(j.rest)
	}
	if v.known() {
		v.traits = 0
	}
	j.value, j.pieces = value{}, 0
	return v
}

// unhomed turns a home into a hole, for where "~" could not be told from a literal.
func (v value) unhomed() value {
	if !v.has(homed) {
		return v
	}
	rest := ""
	if slash := strings.IndexByte(v.text, '/'); slash >= 0 {
		rest = v.text[slash:]
	}
	return value{text: NonEmptyPart + rest, traits: v.traits&^homed | holed}
}

func concat(values ...value) value {
	var j joiner
	for _, v := range values {
		j.add(v)
	}
	return j.take()
}

// maxAlternatives is how many values a variable or a command is followed through before they are summarised.
const maxAlternatives = 32

// union returns the values that are in either list. It changes neither.
func union(a, b []value) []value {
	a = slices.Clip(a)
	for i, v := range b {
		if slices.Contains(a, v) {
			continue
		}
		if len(a) == maxAlternatives {
			return []value{summary(append(a, b[i:]...))}
		}
		a = append(a, v)
	}
	return a
}

// summary returns one value that stands for all of values.
func summary(values []value) value {
	if len(values) == 0 {
		return anything
	}
	head, t := values[0].head(), noDash|nonEmpty|numeric|unbroken
	for _, v := range values {
		n := 0
		for n < len(head) && n < v.prefix && head[n] == v.text[n] {
			n++
		}
		head = head[:n]
		t &= v.promises()
	}
	whole := hole(t)
	if head != "" {
		whole.text, whole.prefix = head+UnknownPart, len(head)
	}
	return whole
}

// promises gives the traits that a summary of the value may keep.
func (v value) promises() (t traits) {
	if v.has(splits) {
		return v.traits & numeric
	}
	t = v.traits & (nameList | fromHost | onPath)
	if !v.mayStartWithDash() {
		t |= noDash
	}
	if !v.mayBeEmpty() {
		t |= nonEmpty
	}
	if v.isNumber() {
		t |= numeric
	}
	if v.has(unbroken) || v.known() && v.text != "" && !strings.ContainsAny(v.text, " \t\n*?[(\\") {
		t |= unbroken
	}
	return t
}

// covers reports whether whatever holds for v holds for other.
func (v value) covers(other value) bool {
	if v == other {
		return true
	}
	open := v.traits&(uncertain|inherited) == holed && (v.text[v.prefix:] == UnknownPart || v.text == NonEmptyPart)
	return open && strings.HasPrefix(other.head(), v.head()) && v.promises()&^other.promises() == 0
}

// arg is one word of a command.
type arg struct {
	value
	written string
	span    Span
}

func (a arg) word() Word {
	if a.has(holed) {
		return Word{Text: a.written, Span: a.span}
	}
	return Word{Text: a.text, Known: !a.has(globbed), Glob: a.has(globbed), Span: a.span}
}
