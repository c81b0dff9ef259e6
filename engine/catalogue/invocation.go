package catalogue

import (
	"cmp"
	"slices"
)

// Arg is what is known of one argument before the command runs.
type Arg struct {
	Text      string // the value if Known, otherwise the literal text that it starts with
	Known     bool
	NoDash    bool // although Text is empty, it cannot start with a dash
	Many      bool // it becomes one word or several, each of this description, as a wildcard does
	Splits    bool // it becomes any number of words, and those after the first could be anything
	Names     bool // although it Splits, none of the words starts with a dash
	OnPath    bool // it is where a program is on the operator's PATH
	Dotted    bool // each of its words has a dot
	Inherited bool // all that follows Text is one variable from the host's login environment
}

func (a Arg) plural() bool { return a.Many || a.Splits }

// Ref is an argument, less its first Offset bytes. Arg is negative if there is none.
type Ref struct{ Arg, Offset int }

var noValue = Ref{Arg: -1}

// Option is an option that was given.
type Option struct {
	Name   string
	Value  Ref
	option *option
}

// Use is an argument in a role. A command, joined shell text and Redis words take all of Words.
type Use struct {
	Role Role
	Ref
	Words   []int
	Default string // stands in for a missing operand, when Arg is negative
	Batched bool   // -exec ... {} +
	Operand bool
}

// DoubtKind says why an argument could not be accounted for.
type DoubtKind int

// The kinds of Doubt.
const (
	UnknownOption DoubtKind = iota
	UnknownWord
	UnknownSubcommand
	SurplusOperand
)

// Doubt is an argument that keeps a command from being a proven read.
type Doubt struct {
	Kind DoubtKind
	Arg  int
}

// Invocation is what a program does with one list of arguments.
type Invocation struct {
	Entry     string
	Does      Effect
	Why       string
	Options   []Option
	Operands  []int
	Uses      []Use
	Doubts    []Doubt
	Recursive bool
	Runs      Manner
	Prints    Output
	Needs     Need

	TakesDashDash bool // "--" ends its options
	EncodesStdin  bool // it would encode a file, and is given none

	// Stdin is the role of standard input when the entry takes code there, and ReadsStdin says that it does so now.
	Stdin      Role
	ReadsStdin bool
}

// Interpret says what the program does with args, which do not include its name.
func (p *Program) Interpret(args []Arg) (Invocation, error) {
	first := slices.IndexFunc(args, func(a Arg) bool { return a.Inherited })
	if !p.plainVariables || first < 0 {
		return p.interpret(args)
	}
	var set, unset []Arg
	for _, arg := range args {
		if !arg.Inherited {
			set, unset = append(set, arg), append(unset, arg)
			continue
		}
		name := Arg{Text: arg.Text, NoDash: true}
		if set = append(set, name); arg.Text != "" {
			unset = append(unset, Arg{Text: arg.Text, Known: true})
		} else if !arg.Splits {
			unset = append(unset, name)
		}
	}
	without, err := p.interpret(unset)
	if err != nil {
		return without, err
	}
	with, err := p.interpret(set)
	if with.Prints != without.Prints {
		with.Prints = ""
	}
	// Without the variables the words shift. That may leave nonsense, which only fails, but not another command.
	if without.Does > with.Does || without.risks() > with.risks() {
		with.Doubts = append(with.Doubts, Doubt{Kind: UnknownWord, Arg: first})
	}
	return with, err
}

func (inv *Invocation) risks() (count int) {
	for _, use := range inv.Uses {
		if !use.Role.harmless() {
			count++
		}
	}
	for _, doubt := range inv.Doubts {
		if doubt.Kind == UnknownOption || doubt.Kind == UnknownWord {
			count++
		}
	}
	return count
}

func (p *Program) interpret(args []Arg) (Invocation, error) {
	state := parser{catalogue: p.catalogue, args: args, dashDash: -1, entry: p.entry, above: slices.Clip(p.above)}
	help, err := state.parse()
	if err != nil {
		return Invocation{}, err
	}
	state.Entry, state.Does = state.entry.name, Read
	state.TakesDashDash = state.entry.syntax&noDashDash == 0
	switch {
	case state.lost:
		state.above = append(state.above, state.entry)
		state.raiseByOptions()
	case !help:
		state.apply()
	}
	if state.Needs = state.need(); state.Needs == "" && !p.confinable {
		state.Needs = NeedUnproven
	}
	if state.unsure {
		state.Prints = ""
	}
	return state.Invocation, nil
}

// need counts every rule that might hold, in this entry and those above, since a need that is missed changes an answer.
func (p *parser) need() Need {
	for i := len(p.above); i >= 0; i-- {
		e := p.entry
		if i < len(p.above) {
			e = p.above[i]
		}
		for j := range e.rules {
			if r := &e.rules[j]; r.needs != "" && (e == p.entry || r.onOptionsAlone()) && p.holds(r) != no {
				return r.needs
			}
		}
	}
	return p.entry.needs
}

// apply works out the effect and the roles of the operands, by the rules that hold.
func (p *parser) apply() {
	e := p.entry
	p.Does, p.Runs = 0, e.runs
	p.Recursive = e.alwaysRecursive || p.given(e.recursive)
	var stdin slot
	var language Role
	var roles [][]slot
	p.defaultOperand = e.defaultOperand
	for i := range e.rules {
		r := &e.rules[i]
		if !p.applies(r) {
			continue
		}
		p.raise(r.does, r.why)
		p.Runs |= r.runs
		p.Prints = cmp.Or(r.prints, p.Prints)
		language = cmp.Or(r.language, language)
		if r.stdin.role != "" && !stdin.role.isCode() {
			stdin = r.stdin
		}
		if r.operands != nil {
			roles = append(roles, r.operands)
		}
		p.defaultOperand = cmp.Or(r.defaultOperand, p.defaultOperand)
	}
	if roles == nil {
		p.assign(e.operands, false)
	}
	for i, slots := range roles {
		p.assign(slots, i > 0)
	}
	p.settleEffect()
	if stdin.role == "" {
		stdin = e.stdin
	}
	if stdin.role.isCode() {
		supplied := slices.ContainsFunc(p.Uses, func(u Use) bool { return u.Operand && u.Role.isCode() })
		p.Stdin, p.ReadsStdin = stdin.role, !supplied && !p.given(stdin.unless)
	}
	for i, use := range p.Uses {
		if language != "" && use.Role.IsLanguage() {
			p.Uses[i].Role = language
		}
	}
}

func (p *parser) settleEffect() {
	e := p.entry
	for _, given := range p.Options {
		if given.option.does == Read && e.options[given.Name] == given.option && !p.inherited(given.option) {
			p.raise(Read, "")
		}
	}
	if p.Does == 0 {
		p.raise(e.does, e.why)
	}
	p.raiseByOptions()
}

// raiseByOptions applies what can only make things worse: marked options, and the rules of the entries above.
func (p *parser) raiseByOptions() {
	for _, given := range p.Options {
		if given.option.does > p.Does {
			p.raise(given.option.does, "")
			p.Why = "does more than read when given " + given.Name
		}
	}
	for _, above := range p.above {
		for i := range above.rules {
			if r := &above.rules[i]; r.does > p.Does && r.onOptionsAlone() && p.applies(r) {
				p.raise(r.does, r.why)
			}
		}
	}
}

func (p *parser) inherited(opt *option) bool {
	return slices.ContainsFunc(p.above, func(e *entry) bool { return e.options[opt.name] == opt })
}

func (p *parser) raise(does Effect, why string) {
	if does > p.Does {
		p.Does, p.Why = does, why
	}
}

// applies reports whether the rule surely holds. One that might, and would make things worse, is a doubt.
func (p *parser) applies(r *rule) bool {
	holds := p.holds(r)
	if holds == maybe && !r.harmless() {
		// Not through doubt, since anyArgs does not speak for the rules of the entries above.
		p.Doubts = append(p.Doubts, Doubt{Kind: UnknownWord, Arg: slices.IndexFunc(p.args, func(a Arg) bool { return !a.Known })})
	}
	return holds == yes
}

func (p *parser) given(options []*option) bool {
	return len(options) > 0 && slices.ContainsFunc(p.Options, func(o Option) bool { return slices.Contains(options, o.option) })
}
