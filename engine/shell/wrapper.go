package shell

import (
	"errors"
	"slices"
	"strings"

	"postern/engine/catalogue"
)

// wrap moves the scope inside a wrapper.
func (s *scope) wrap(inv *invocation) bool {
	s.parent, s.via = inv.index, append(slices.Clip(s.via), inv.Entry)
	if inv.Runs&catalogue.Background != 0 {
		s.background, s.facts.Private = true, true
	}
	return s.descend()
}

func (s scope) followWrapped(inv *invocation, use catalogue.Use, inShell bool) {
	if !s.wrap(inv) || !s.spend(len(inv.Uses)) {
		return
	}
	words := inv.words(use)
	switch {
	case inShell && inv.name == "trap":
		s.trap(inv, words[0])
	case inShell && use.Role == catalogue.RoleShell:
		text := joinWords(words, " ")
		s.perhaps(func() { s.nestedText(text, s.src.dialect, false) })
	case inShell && inv.name != "exec" || inv.name == "time" && s.src.dialect != DialectBash: // where sh is bash, time is a keyword
		s.perhaps(func() { s.run(words, nil, spanOfAll(words), lookupBuiltin) })
	default:
		s.isolated(func() { s.runInChild(inv, use, words) })
	}
}

func spanOfAll(words []arg) Span {
	span := words[0].span
	span.End = max(span.End, words[len(words)-1].span.End)
	return span
}

func (s scope) runInChild(inv *invocation, use catalogue.Use, words []arg) {
	if inv.Runs&catalogue.Elsewhere != 0 && !slices.ContainsFunc(inv.Uses, func(u catalogue.Use) bool { return u.Role == catalogue.RoleDir }) {
		s.shell.set(cwdKey, unknownDir)
	}
	var assigns []Assign
	for _, u := range inv.Uses {
		if u.Role == catalogue.RoleAssign {
			assigns = append(assigns, s.give(inv.word(u)))
		}
	}
	for inv.Runs&catalogue.Assigns != 0 && len(words) > 0 && strings.Contains(words[0].head(), "=") {
		assigns, words = append(assigns, s.give(words[0])), words[1:]
	}
	if len(words) == 0 {
		if inv.Stdin != "" {
			s.followInput(inv)
		}
		return
	}
	if inv.Runs&catalogue.Expands != 0 {
		words = expandAgain(words)
	}
	switch use.Role {
	case catalogue.RoleShell:
		s.newShell(inv, joinWords(words, " "))
	case catalogue.RoleExec:
		s.runOnFiles(inv, words, use.Batched)
	default:
		span, in := spanOfAll(words), *s.stdin
		fed := s.feed(inv, words)
		s.run(fed, assigns, span, lookupExternal)
		if inv.Runs&catalogue.Fed != 0 && in.kind == fromText && in.text.known() {
			// The run above covers any input. This one also names the paths in a literal one.
			words = slices.Clip(words)
			for field := range strings.FieldsSeq(in.text.text) {
				words = append(words, arg{value: literal(field), span: inv.span})
			}
			s.run(words, assigns, span, lookupExternal)
		}
	}
}

// give adds a NAME=value word to the environment of a wrapped command.
func (s *scope) give(word arg) Assign {
	name, _, valued := strings.Cut(word.head(), "=")
	given := word
	switch {
	case valued:
		given.value = word.from(len(name) + 1)
	case word.known(): // passed on from the environment
		given.value = anything
	default:
		name = word.written
	}
	e := export{name: name, values: []value{given.single()}, span: word.span, depth: s.depth}
	if word.has(plural) {
		s.report(Action{Kind: KindUnknownWord, Command: s.parent, Span: word.span,
			Detail: "could become several words, and so a command", Remedy: "quote it"})
	}
	if reachOf(name, e.values) == reachesEverything {
		s.report(assignment(name, word.span))
	}
	if s.spend(len(s.env)) {
		s.env = append(slices.Clip(s.env), e)
	}
	return Assign{Name: name, Value: given.word()}
}

// expandAgain is for sudo -i, which hands its words to a shell with all but "$" escaped. An escaped line break
// vanishes there, and so does an empty word.
func expandAgain(words []arg) []arg {
	words = slices.Clone(words)
	for i, word := range words {
		at := strings.IndexAny(word.head(), "$\n")
		if at < 0 && (word.has(holed|globbed) || word.is("")) {
			at = word.prefix
		}
		if at >= 0 {
			words[i].value = concat(literal(word.text[:at]), anything.with(splits))
		}
	}
	return words
}

// substitute puts filler wherever marker is in the words.
func (s scope) substitute(words []arg, marker string, filler value) []arg {
	words = slices.Clone(words)
	for i, word := range words {
		var j joiner
		at := strings.IndexByte(word.head(), marker[0])
		switch {
		case !s.spend(1 + (len(word.text)+strings.Count(word.text, marker)*len(filler.text))/bytesPerUnit):
			return words
		case word.known():
			for n, piece := range strings.Split(word.text, marker) {
				if n > 0 {
					j.add(filler)
				}
				j.add(literal(piece))
			}
		case at >= 0 || word.prefix == 0 && !word.has(homed): // a hole could hold the marker, or complete it
			j.add(literal(word.text[:max(at, 0)]))
			j.add(anything.with(word.traits & plural))
		default:
			continue
		}
		words[i].value = j.take()
	}
	return words
}

// fedPlaceholder is how the facts show the words that xargs adds.
const fedPlaceholder = "..."

// feed adds the words that xargs takes from its input.
func (s *scope) feed(inv *invocation, words []arg) []arg {
	fed := inv.Runs&catalogue.Fed != 0
	repeats, word := fed, s.fedWords(inv)
	for _, use := range inv.Uses {
		if use.Role != catalogue.RolePlaceholder {
			continue
		}
		repeats = true
		if marker := inv.word(use); !marker.known() || marker.text == "" {
			words = []arg{{value: anything, written: marker.written, span: marker.span}}
		} else {
			words = s.substitute(words, marker.text, word)
		}
	}
	if repeats {
		s.stdin.touch()
		s.stdin = unknownInput()
	}
	if fed {
		if word.has(noDash) {
			word.traits |= nameList // as far as options go
		}
		words = append(slices.Clip(words), arg{value: word.with(splits), written: fedPlaceholder, span: inv.span})
	}
	return words
}

// runOnFiles analyses find's -exec. Each name that it finds begins with one of its starting points.
func (s scope) runOnFiles(inv *invocation, words []arg, batched bool) {
	var starts []value
	for _, use := range inv.Uses {
		if !use.Operand || !s.spend(1) {
			continue
		}
		start := inv.word(use).single()
		if starts = union(starts, []value{within(start)}); inv.Runs&catalogue.Unfiltered != 0 {
			starts = union(starts, []value{start})
		}
	}
	if starts == nil || inv.Runs&catalogue.Elsewhere != 0 {
		starts = []value{hole(nonEmpty | noDash)}
	}
	s.stdin.touch()
	if s.stdin.kind != noInput {
		s.stdin = unknownInput()
	}
	for _, start := range starts {
		if start = start.with(fromHost); batched {
			start = start.with(many)
		}
		s.run(s.substitute(words, "{}", start), nil, spanOfAll(words), lookupExternal)
	}
}

// newShell analyses text that a new shell process runs.
func (s scope) newShell(inv *invocation, text arg) {
	sh := &shellState{outer: s.shell, dirs: s.shell.get(cwdKey), quirks: s.shell.quirks&(customIFS|redirected) | holdsText, params: &params{}}
	if sh.readsScript = s.stdin.holdsScript; inv.Runs&catalogue.Elsewhere != 0 && sh.readsScript {
		sh.dirs = unknownDir
	}
	for _, use := range inv.Uses {
		if use.Role == catalogue.RoleParam {
			sh.params.list = append(sh.params.list, inv.word(use))
		}
	}
	switch p := sh.params; {
	case sh.readsScript || len(p.list) > 0 && p.list[0].has(plural):
		p.vague = true
	case len(p.list) > 0:
		p.zero, p.list = &p.list[0], p.list[1:]
	}
	for _, e := range s.env {
		if sh.mark(e.name, inEnvironment); e.depth == s.depth-1 && inv.Runs&catalogue.Elsewhere == 0 {
			sh.set(e.name, e.values)
		} else {
			sh.set(e.name, union(e.values, unknownValues)) // a wrapper in between may have dropped it
		}
		if e.name == "IFS" {
			sh.acquire(customIFS)
		}
	}
	dialect := DialectSh
	if inv.Runs&catalogue.Bash != 0 {
		dialect = DialectBash
	}
	s.shell, s.tested, s.inFunction = sh, false, false
	s.nestedText(text, dialect, true)
	s.finishShell()
}

// nestedText analyses shell text that is the value of a word.
func (s scope) nestedText(text arg, dialect string, whole bool) {
	hide := func(detail, remedy string) {
		s.report(Action{Kind: KindHidden, Command: s.parent, Span: text.span, Detail: detail, Remedy: remedy})
	}
	exact := text.known() || text.traits&uncertain == homed && !strings.ContainsFunc(text.text[1:], needsQuotes)
	if !exact {
		hide("is shell text that is not known until run time", `write the text in single quotes, and pass values as arguments, to be used as "$1"`)
	}
	code := withoutHoles(text.value, "${_}")
	if code == "${_}" || !s.descend() || !s.spend(len(code)/4) {
		return
	}
	file, err := parse(code, dialect)
	if err != nil && dialect != DialectBash {
		if file, _ = parse(code, DialectBash); file != nil {
			hide("uses syntax that only bash has, which sh would read differently", "use bash -c")
			dialect, err = DialectBash, nil
		}
	}
	if syntaxErr, ok := errors.AsType[*SyntaxError](err); ok {
		if exact {
			hide("is not valid shell ("+syntaxErr.Message+"), and a shell would run it up to the fault", "")
		}
		return
	}
	if s.fail(err); err == nil {
		s.src = &source{text: code, dialect: dialect, whole: whole, within: &text.span}
		s.program(file)
	}
}
