package catalogue

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// entry is a program or a subcommand, compiled.
type entry struct {
	name   string // "docker compose logs"
	like   []string
	does   Effect
	why    string
	syntax syntax
	help   []string

	options map[string]*option // by every spelling, with the globals of the entries above
	globals map[string]*option
	keyword bool // some option has no dash

	operands        []slot
	defaultOperand  string
	recursive       []*option
	alwaysRecursive bool
	stdin           slot
	runs            Manner
	needs           Need
	anyArgs         bool
	rules           []rule
	commands        map[string]*entry
}

type option struct {
	name     string
	values   []Role
	optional bool
	does     Effect
}

// slot is one item of an operands field.
type slot struct {
	role     Role
	variadic bool
	unless   []*option
}

// compiler turns one source into an entry, collecting every fault.
type compiler struct {
	*entry
	faults []error
}

func (c *compiler) fail(format string, args ...any) {
	c.faults = append(c.faults, fmt.Errorf("%s: %s", c.name, fmt.Sprintf(format, args...)))
}

func (c *compiler) check(err error) {
	if err != nil {
		c.fail("%v", err)
	}
}

func (c *compiler) effect(name string) Effect {
	effect, err := parseEffect(name)
	c.check(err)
	return effect
}

func (c *compiler) role(name string) Role {
	role, err := parseRole(name)
	c.check(err)
	return role
}

func (c *compiler) manner(words string) Manner {
	manner, err := parseSet[Manner](words, mannerNames)
	c.check(err)
	return manner
}

func (c *compiler) need(name string) Need {
	need, err := parseNeed(name)
	c.check(err)
	return need
}

func compile(name string, src *source, parent *entry) (*entry, error) {
	c := compiler{entry: &entry{name: name, like: strings.Fields(src.Like)}}
	if src.Like != "" {
		if src.Does != "" || src.Options != nil || src.Globals != nil || src.Operands != "" || src.When != nil || src.Needs != "" || src.Commands != nil {
			c.fail("an entry with like takes no other field but examples and paths")
		}
		return c.entry, errors.Join(c.faults...)
	}
	if c.does = c.effect(src.Does); src.Does == "" {
		c.fail("does is missing; say what it does when no rule matches")
	}
	c.why, c.defaultOperand, c.anyArgs = src.Why, src.Default, src.AnyArgs
	c.runs, c.needs = c.manner(src.Runs), cmp.Or(c.need(src.Needs), parent.needs)
	c.syntax = parent.syntax
	if src.Syntax != "" {
		var err error
		c.syntax, err = parseSet[syntax](src.Syntax, syntaxNames)
		c.check(err)
	}
	c.help = append(strings.Fields(src.Help), parent.helpFor(src)...)
	c.globals = c.withOptions(parent.globals, src.Globals)
	c.options = c.withOptions(c.globals, src.Options)
	c.operands = c.slots(src.Operands)
	c.stdin = c.stdinSlot(src.Stdin)
	if c.alwaysRecursive = src.Recursive == "always"; !c.alwaysRecursive {
		c.recursive = c.named(strings.Fields(src.Recursive))
	}
	for _, r := range src.When {
		c.rules = append(c.rules, c.rule(r))
	}
	for name := range c.options {
		c.keyword = c.keyword || name[0] != '-'
	}
	c.subcommands(src.Commands)
	if c.anyArgs {
		c.checkAnyArgs(parent)
	}
	return c.entry, errors.Join(c.faults...)
}

// helpFor gives the words that still ask for help after a subcommand. There -v may mean verbose, and a program that
// parses its own words takes any of them for a name: "ip netns add --help" adds a namespace.
func (e *entry) helpFor(sub *source) []string {
	if e.syntax&(ordered|noDashDash) != 0 && (sub.Commands == nil || sub.Does != "read") {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(e.help), func(word string) bool { return word != "-h" && !strings.HasSuffix(word, "help") })
}

// withOptions returns inherited with the given specifications added, leaving inherited as it was.
func (c *compiler) withOptions(inherited map[string]*option, specs wordList) map[string]*option {
	if len(specs) == 0 {
		return inherited
	}
	table := make(map[string]*option, len(inherited))
	maps.Copy(table, inherited)
	for _, spec := range specs.words() {
		names, opt := c.option(spec)
		for _, name := range names {
			if earlier := table[name]; earlier != inherited[name] && !earlier.sameMeaning(opt) {
				c.fail("option %s is listed twice, with different meanings", name)
			}
			table[name] = opt
		}
	}
	return table
}

func (o *option) sameMeaning(other *option) bool {
	return o.name == other.name && o.optional == other.optional && o.does == other.does && slices.Equal(o.values, other.values)
}

func (c *compiler) option(spec string) ([]string, *option) {
	opt := &option{}
	if at := strings.LastIndexByte(spec, '!'); at > 0 && at < len(spec)-1 {
		spec, opt.does = spec[:at], c.effect(spec[at+1:])
	}
	spellings, roles, takesValue := strings.Cut(spec, "=")
	if takesValue {
		roles, opt.optional = strings.CutPrefix(roles, "?")
		for role := range strings.SplitSeq(roles, "+") {
			opt.values = append(opt.values, c.role(cmp.Or(role, "text")))
		}
	}
	names := strings.Split(spellings, "|")
	if slices.Contains(names, "") || slices.Contains(names, "--") {
		c.fail("%q is not an option", spec)
		return nil, opt
	}
	opt.name = names[0]
	return names, opt
}

func (c *compiler) named(names []string) []*option {
	var options []*option
	for _, name := range names {
		if opt := c.options[name]; opt != nil {
			options = append(options, opt)
		} else {
			c.fail("%s is referred to but is not among its options", name)
		}
	}
	return options
}

func (c *compiler) slot(spec string) slot {
	spec, variadic := strings.CutSuffix(spec, "...")
	parts := strings.Split(spec, "/")
	s := slot{role: c.role(parts[0]), unless: c.named(parts[1:])}
	s.variadic = variadic || s.role == RoleCommand
	return s
}

func (c *compiler) slots(specs string) []slot {
	var slots []slot
	variadics := 0
	for spec := range strings.FieldsSeq(specs) {
		s := c.slot(spec)
		if s.variadic {
			variadics++
		}
		if s.role == RoleCommand && c.syntax&(permute|orderedLate) == 0 {
			c.syntax |= ordered
		}
		slots = append(slots, s)
	}
	if variadics > 1 {
		c.fail("only one role in %q may take any number of operands", specs)
	}
	return slots
}

func (c *compiler) stdinSlot(spec string) slot {
	if spec == "" {
		return slot{}
	}
	s := c.slot(spec)
	if !s.role.IsLanguage() && s.role != RoleShell && s.role != RoleCode && s.role != RoleText {
		c.fail("stdin must be a language, shell, code or text, not %q", s.role)
	}
	return s
}

func (c *compiler) subcommands(sources map[string]*source) {
	if len(sources) > 0 {
		c.commands = make(map[string]*entry, len(sources))
	}
	for _, key := range slices.Sorted(maps.Keys(sources)) {
		for synonyms := range strings.SplitSeq(key, ",") {
			c.subcommand(synonyms, sources[key])
		}
	}
}

func (c *compiler) subcommand(synonyms string, src *source) {
	var names []string
	for name := range strings.FieldsSeq(synonyms) {
		names = append(names, abbreviations(name)...)
	}
	if len(names) == 0 || src == nil {
		c.fail("subcommand %q is empty", synonyms)
		return
	}
	name := c.name + " " + names[0]
	if names[0] == anySubcommand {
		name = c.name
	}
	sub, err := compile(name, src, c.entry)
	if err != nil {
		c.faults = append(c.faults, err)
	}
	for _, name := range names {
		if earlier := c.commands[name]; earlier != nil && earlier != sub {
			c.fail("%q names two subcommands", name)
		}
		c.commands[name] = sub
	}
}

const anySubcommand = "*"

// abbreviations turns "sh[ow]" into show, sho and sh.
func abbreviations(name string) []string {
	required, rest, _ := strings.Cut(strings.TrimSuffix(name, "]"), "[")
	var names []string
	for n := len(rest); n >= 0; n-- {
		names = append(names, required+rest[:n])
	}
	return names
}

// checkAnyArgs refuses anyArgs on an entry whose own description contradicts it.
func (c *compiler) checkAnyArgs(parent *entry) {
	const refusal = "anyArgs says that no argument can change anything, but %s; remove anyArgs"
	for _, name := range slices.Sorted(maps.Keys(c.options)) {
		if opt := c.options[name]; opt.does > Read || slices.ContainsFunc(opt.values, func(r Role) bool { return !r.harmless() }) {
			c.fail(refusal, name+" can")
			return
		}
	}
	for _, r := range parent.rules {
		if r.does > Read && r.onOptionsAlone() && r.canMatch(c.options) {
			c.fail(refusal, "a rule of "+parent.name+" can")
		}
	}
	switch {
	case c.does != Read:
		c.fail(refusal, "does is not read")
	case !harmlessSlots(c.operands) || c.stdin.role.isCode():
		c.fail(refusal, "its operands or stdin can")
	case slices.ContainsFunc(c.rules, func(r rule) bool { return !r.harmless() }):
		c.fail(refusal, "one of its rules can")
	case c.commands != nil:
		c.fail(refusal, "it has subcommands, which must each say so")
	}
}

func harmlessSlots(slots []slot) bool {
	return !slices.ContainsFunc(slots, func(s slot) bool { return !s.role.harmless() })
}
