package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// choice gives one value to each expansion that has several. Uses of one variable share a list, and so a value.
type choice struct {
	lists   [][]value
	picks   []int
	summary bool // there are too many combinations to follow
}

func choicesFor(templates []template) (c choice) {
	combinations := 1
	for _, t := range templates {
		for _, seg := range t.segments {
			if seg.kind != expansion || len(seg.values) < 2 || seg.list || c.index(seg.values) >= 0 {
				continue
			}
			if combinations *= len(seg.values); combinations > 2*maxAlternatives {
				return choice{summary: true}
			}
			c.lists, c.picks = append(c.lists, seg.values), append(c.picks, 0)
		}
	}
	return c
}

func (c *choice) index(values []value) int {
	return slices.IndexFunc(c.lists, func(list []value) bool { return &list[0] == &values[0] && len(list) == len(values) })
}

// next moves to the next combination, and reports whether there was one.
func (c *choice) next() bool {
	for i := range c.picks {
		if c.picks[i]++; c.picks[i] < len(c.lists[i]) {
			return true
		}
		c.picks[i] = 0
	}
	return false
}

func (c *choice) pick(seg segment) value {
	switch {
	case seg.list:
		return hole(summary(seg.values).traits&numeric | splits)
	case len(seg.values) == 1:
		return seg.values[0]
	case c.summary && slices.ContainsFunc(seg.values, func(v value) bool { return v.has(splits) }):
		return anything.with(splits)
	case c.summary:
		return summary(seg.values)
	}
	return seg.values[c.picks[c.index(seg.values)]]
}

// variants gives every list of words that the templates can become.
func (s scope) variants(templates []template) (all [][]arg) {
	for c := choicesFor(templates); ; {
		args := make([]arg, 0, len(templates))
		for _, t := range templates {
			if t.segments == nil {
				args = append(args, t.arg)
				continue
			}
			for _, segments := range s.expandBraces(t) {
				args = s.appendFields(args, t.arg, s.expandTildes(segments, false), &c)
			}
		}
		if all = append(all, args); !s.spend(len(args)) || !c.next() {
			return all
		}
	}
}

// scalars gives the values of a word that is neither split nor matched against files, as in an assignment.
func (s scope) scalars(t template) (values []value) {
	if t.segments == nil {
		return []value{t.value}
	}
	t.segments = s.expandTildes(t.segments, true)
	for c := choicesFor([]template{t}); ; {
		var j joiner
		for _, seg := range t.segments {
			if seg.values == nil {
				j.add(literal(seg.text))
			} else if v := c.pick(seg); s.spend(1 + len(v.text)/bytesPerUnit) {
				j.add(v.single())
			}
		}
		if values = union(values, []value{j.take()}); !s.spend(len(t.segments)) || !c.next() {
			return values
		}
	}
}

// elements gives the values that a word adds to a loop's list or to an array.
func (s scope) elements(word *syntax.Word) (values []value) {
	t := s.template(word)
	if len(t.segments) == 1 {
		t.segments[0].list = false
	}
	for _, args := range s.variants([]template{t}) {
		for _, a := range args {
			values = union(values, []value{a.single()})
		}
	}
	return values
}

// fielder splits one word into fields and notes their wildcards.
type fielder struct {
	joiner
	from    arg
	out     []arg
	started bool
	bracket bool // an unquoted [ is a wildcard
	vanish  bool // a pattern that matches nothing is dropped
}

func (s scope) appendFields(out []arg, from arg, segments []segment, c *choice) []arg {
	f := fielder{from: from, out: out, vanish: s.shell.quirks&nullglob != 0}
	f.bracket = slices.ContainsFunc(segments, func(seg segment) bool { return seg.values != nil || strings.Contains(seg.text, "]") })
	for _, seg := range segments {
		if !s.spend(1 + len(seg.text)/bytesPerUnit) {
			break
		}
		switch {
		case seg.kind == quotedText:
			f.put(literal(seg.text))
		case seg.kind == bareText:
			f.bare(seg.text)
		case seg.kind == positionals && len(segments) == 1:
			for _, param := range s.shell.params.list {
				f.put(param.value)
				f.flush()
			}
		default:
			v := c.pick(seg)
			s.spend(len(v.text) / bytesPerUnit)
			if len(segments) > 1 {
				v = v.without(nameList) // even "" beside it makes another word
			}
			if seg.quoted {
				f.put(v)
			} else {
				f.split(v, s.shell.quirks&customIFS != 0)
			}
		}
	}
	f.flush()
	return f.out
}

func (f *fielder) put(v value) {
	f.add(v)
	f.started = true
}

func (f *fielder) flush() {
	if f.started {
		field := f.from
		field.value = f.take()
		f.out, f.started = append(f.out, field), false
	}
}

func (f *fielder) bare(text string) {
	wildcards := "*?"
	if f.bracket {
		wildcards = "*?["
	}
	at := strings.IndexAny(text, wildcards)
	if at < 0 {
		f.put(literal(text))
		return
	}
	pattern := value{text: text, prefix: at, traits: globbed | many | nonEmpty}
	if f.vanish {
		pattern.traits |= splits
	}
	f.put(pattern)
}

// split adds the value of an expansion that has no quotes around it.
func (f *fielder) split(v value, customIFS bool) {
	const blanks = " \t\n"
	switch {
	case customIFS || strings.ContainsAny(v.text, `\(`):
		f.put(anything.with(splits))
	case v.has(unbroken) && !v.has(splits):
		f.put(v)
	case v.traits&uncertain == homed && !strings.ContainsAny(v.text, blanks+"*?["):
		f.put(v)
	case v.has(nameList) && !v.has(splits):
		f.put(v.with(splits | unbroken)) // each word is
	case !v.known():
		v = v.without(nameList)
		if strings.ContainsAny(v.head(), blanks+"*?[") {
			v = anything
		}
		f.put(v.without(piped).with(splits))
	default:
		for text := v.text; text != ""; {
			end := strings.IndexAny(text, blanks)
			if end < 0 {
				f.bare(text)
				return
			}
			if end > 0 {
				f.bare(text[:end])
			}
			f.flush()
			text = text[end+1:]
		}
	}
}

// expandTildes replaces a leading "~" or "~user" by that home. In a word shaped like an assignment, bash also does
// so after "=" and ":", where it is taken as unknown.
func (s scope) expandTildes(segments []segment, assignment bool) []segment {
	if !slices.ContainsFunc(segments, func(seg segment) bool { return seg.kind == bareText && strings.Contains(seg.text, "~") }) {
		return segments
	}
	if name, _, found := strings.Cut(segments[0].text, "="); found && syntax.ValidName(strings.TrimSuffix(name, "+")) {
		assignment = true
	}
	var out []segment
	for i, seg := range segments {
		if seg.kind != bareText {
			out = append(out, seg)
			continue
		}
		text := seg.text
		if i == 0 && strings.HasPrefix(text, "~") {
			user, _, slash := strings.Cut(text, "/")
			out = append(out, s.tilde(user, slash || len(segments) == 1))
			text = text[len(user):]
		}
		for assignment {
			at := strings.IndexByte(text, '~')
			if at < 0 {
				break
			}
			if at > 0 && !strings.Contains("=:", text[at-1:at]) {
				out, text = append(out, segment{kind: bareText, text: text[:at+1]}), text[at+1:]
				continue
			}
			out = append(out, segment{kind: bareText, text: text[:at]}, expansionOf(inDoubleQuotes, hole(nonEmpty)))
			if text = text[at+1:]; !strings.HasPrefix(text, "/") {
				text = strings.TrimLeft(text, "+-abcdefghijklmnopqrstuvwxyz0123456789_")
			}
		}
		if text != "" {
			out = append(out, segment{kind: bareText, text: text})
		}
	}
	return out
}

func (s scope) tilde(prefix string, complete bool) segment {
	user := prefix[1:]
	if complete && (user == "" || isNameByte(user[0]) && (user[0] < '0' || user[0] > '9') && !strings.ContainsFunc(user, needsQuotes) && !strings.Contains(user, ":")) {
		return expansionOf(inDoubleQuotes, homeValue(prefix))
	}
	if strings.ContainsAny(user, "*?[") {
		return expansionOf(inDoubleQuotes, anything.with(many))
	}
	return expansionOf(inDoubleQuotes, anything)
}
