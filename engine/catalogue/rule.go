package catalogue

import (
	"math"
	"slices"
	"strconv"
	"strings"
)

// rule is one item of an entry's when field.
type rule struct {
	options            [][]optionTest // one from each list must hold
	unless             []optionTest
	counted            bool
	minCount, maxCount int
	match              []patterns
	matchMore          bool
	any, all           patterns

	does           Effect
	why            string
	operands       []slot
	defaultOperand string
	stdin          slot
	language       Role
	runs           Manner
	prints         Output
	needs          Need
}

type optionTest struct {
	option *option  // nil: the "--" that ends the options
	value  patterns // nil: any use of the option
}

func (c *compiler) rule(src ruleSource) rule {
	r := rule{
		unless: c.optionTests(src.Unless), any: parsePatterns(src.Any), all: parsePatterns(src.All),
		does: c.effect(src.Does), why: src.Why, operands: c.slots(src.Operands), stdin: c.stdinSlot(src.Stdin),
		language: Role(src.Language), runs: c.manner(src.Runs), defaultOperand: src.Default, maxCount: math.MaxInt,
		prints: Output(src.Prints),
		needs:  c.need(src.Needs),
	}
	for _, tests := range src.Option {
		r.options = append(r.options, c.optionTests(tests))
	}
	if r.language != "" && !r.language.IsLanguage() {
		c.fail("%q is not a language", r.language)
	}
	if r.counted = src.Count != ""; r.counted {
		r.minCount, r.maxCount = c.countRange(src.Count)
	}
	match, more := strings.CutSuffix(src.Match, "...")
	for position := range strings.FieldsSeq(match) {
		r.match = append(r.match, parsePatterns(position))
	}
	r.matchMore = more
	if r.options == nil && r.unless == nil && r.onOptionsAlone() {
		c.fail("a rule has no condition")
	}
	if r.does == 0 && r.operands == nil && r.stdin.role == "" && r.language == "" && r.runs == 0 && r.needs == "" && r.defaultOperand == "" && r.prints == "" {
		c.fail("a rule has no consequence")
	}
	return r
}

func (c *compiler) countRange(count string) (least, most int) {
	count, open := strings.CutSuffix(count, "+")
	from, to, ranged := strings.Cut(count, "-")
	least, err := strconv.Atoi(from)
	c.check(err)
	switch {
	case open:
		return least, math.MaxInt
	case ranged:
		most, err = strconv.Atoi(to)
		c.check(err)
		return least, most
	}
	return least, least
}

// optionTests merges the tests of one option, so that "-X=GET -X=HEAD" allows each use to be either.
func (c *compiler) optionTests(specs string) []optionTest {
	var tests []optionTest
	for spec := range strings.FieldsSeq(specs) {
		if spec == "--" {
			tests = append(tests, optionTest{})
			continue
		}
		name, value, valued := strings.Cut(spec, "=")
		for _, opt := range c.named([]string{name}) {
			test := optionTest{option: opt}
			if valued {
				test.value = strings.Split(value, "|")
			}
			if valued && opt.values == nil && name != numericOption {
				c.fail("a rule tests the value of %s, which takes none", name)
			}
			if at := slices.IndexFunc(tests, func(t optionTest) bool { return t.option == opt && t.value != nil }); valued && at >= 0 {
				tests[at].value = append(tests[at].value, test.value...)
			} else {
				tests = append(tests, test)
			}
		}
	}
	return tests
}

func (r *rule) onOptionsAlone() bool {
	return !r.counted && r.match == nil && r.any == nil && r.all == nil
}

// canMatch reports whether the options that the rule requires are in the table.
func (r *rule) canMatch(table map[string]*option) bool {
	for _, tests := range r.options {
		if !slices.ContainsFunc(tests, func(t optionTest) bool { return t.option == nil || table[t.option.name] == t.option }) {
			return false
		}
	}
	return true
}

func (r *rule) harmless() bool {
	return r.does <= Read && harmlessSlots(r.operands) && !r.stdin.role.isCode() && r.language == ""
}

// truth is three-valued, because a word may be unknown until run time. And is min, and or is max.
type truth int8

const (
	no truth = iota
	maybe
	yes
)

func (t truth) not() truth { return yes - t }

func truthOf(b bool) truth {
	if b {
		return yes
	}
	return no
}

func (p *parser) holds(r *rule) truth {
	result := yes
	// The last use of an option usually wins, so one use that fits is never enough to make a command milder.
	milder := r.does != 0 && r.does < p.entry.does || r.does == Read || r.prints != ""
	for _, tests := range r.options {
		if result = min(result, p.anyGiven(tests, milder)); result == no {
			return no
		}
	}
	result = min(result, p.anyGiven(r.unless, !milder).not())
	if r.counted {
		result = min(result, p.countWithin(r.minCount, r.maxCount))
	}
	if r.match != nil {
		result = min(result, p.operandsMatch(r))
	}
	some, every := no, yes
	for _, at := range p.operands {
		if r.any != nil {
			some = max(some, r.any.match(p.args[at]))
		}
		if r.all != nil {
			every = min(every, r.all.match(p.args[at]))
		}
	}
	if r.any != nil {
		result = min(result, some)
	}
	return min(result, every)
}

func (p *parser) anyGiven(tests []optionTest, everyUse bool) truth {
	result := no
	for _, test := range tests {
		some, every := truthOf(test.option == nil && p.dashDash >= 0), yes
		for _, given := range p.Options {
			if given.option != test.option {
				continue
			}
			fits := yes
			if test.value != nil {
				fits = test.value.match(p.argAt(given.Value))
			}
			some, every = max(some, fits), min(every, fits)
		}
		if everyUse {
			some = min(some, every)
		}
		result = max(result, some)
	}
	return result
}

func (p *parser) countWithin(from, to int) truth {
	least, most := p.extent(p.operands)
	switch {
	case most < from || least > to:
		return no
	case from <= least && most <= to:
		return yes
	}
	return maybe
}

func (p *parser) operandsMatch(r *rule) truth {
	most := len(r.match)
	if r.matchMore {
		most = math.MaxInt
	}
	result := p.countWithin(len(r.match), most)
	for i, at := range p.operands[:min(len(p.operands), len(r.match))] {
		result = min(result, r.match[i].match(p.args[at]))
		if p.args[at].plural() {
			return min(result, maybe)
		}
	}
	return result
}

// patterns are alternatives in which * stands for any text.
type patterns []string

func parsePatterns(text string) patterns {
	if text == "" {
		return nil
	}
	return strings.Fields(strings.ReplaceAll(text, "|", " "))
}

func (ps patterns) match(arg Arg) truth {
	if arg.Splits {
		return maybe
	}
	if arg.OnPath {
		arg = Arg{Text: "/usr/bin/program", Known: true} // the PATH is trusted as the system's directories are
	}
	result := no
	for _, pattern := range ps {
		arg := arg
		if lower, folded := strings.CutPrefix(pattern, "(i)"); folded {
			pattern, arg.Text = lower, strings.ToLower(arg.Text)
		}
		head, _, wild := strings.Cut(pattern, "*")
		switch {
		case pattern == "<name>" && arg.Known:
			result = max(result, truthOf(isPlainName(arg.Text)))
		case pattern == "<lines>" && arg.Known:
			result = max(result, truthOf(strings.ContainsAny(arg.Text, "\r\n")))
		case pattern == "<header>" && arg.Known:
			name, _, named := strings.Cut(arg.Text, ":")
			result = max(result, truthOf(named && isPlainName(name) && name[0] != '@'))
		case pattern == "<name>" || pattern == "<lines>" || pattern == "<header>":
			result = max(result, maybe)
		case arg.Known:
			result = max(result, truthOf(matchStars(pattern, arg.Text)))
		case strings.HasSuffix(pattern, "*") && matchStars(pattern, arg.Text):
			return yes
		case strings.HasPrefix(head, arg.Text) || wild && strings.HasPrefix(arg.Text, head):
			result = max(result, maybe)
		}
	}
	return result
}

func isPlainName(text string) bool {
	return text != "" && strings.Trim(text, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.:/@+-") == ""
}

// matchStars differs from path.Match in that * crosses slashes and no other character is special.
func matchStars(pattern, text string) bool {
	head, rest, wild := strings.Cut(pattern, "*")
	if !wild {
		return pattern == text
	}
	text, ok := strings.CutPrefix(text, head)
	for ok {
		var piece string
		if piece, rest, wild = strings.Cut(rest, "*"); !wild {
			return strings.HasSuffix(text, piece)
		}
		_, text, ok = strings.Cut(text, piece)
	}
	return false
}
