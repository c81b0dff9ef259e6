package catalogue

import (
	"slices"
	"strings"
)

// numericOption stands for a dash and digits, as in head -5.
const numericOption = "-NUM"

// parser sorts one command's arguments into subcommands, options and operands.
type parser struct {
	Invocation
	catalogue      *Catalogue
	args           []Arg
	next           int
	entry          *entry
	above          []*entry
	operands       []int // of the last subcommand
	defaultOperand string
	optionsOver    bool
	dashDash       int  // where "--" ended the options, or -1
	unsure         bool // some argument was not accounted for, even if anyArgs lets it pass
	lost           bool // the subcommand is not known, so nothing after it is
}

func (p *parser) doubt(kind DoubtKind, at int) {
	p.unsure = true
	if !p.entry.anyArgs && (len(p.Doubts) == 0 || p.Doubts[len(p.Doubts)-1].Arg != at) {
		p.Doubts = append(p.Doubts, Doubt{Kind: kind, Arg: at})
	}
}

func (p *parser) argAt(ref Ref) Arg {
	if ref.Arg < 0 {
		return Arg{Known: true}
	}
	arg := p.args[ref.Arg]
	arg.Text = arg.Text[ref.Offset:]
	return arg
}

// parse returns true if the command only asks for help.
func (p *parser) parse() (help bool, err error) {
	first := 0
	for p.next < len(p.args) {
		at, arg := p.next, p.args[p.next]
		p.next++
		switch {
		case p.lost:
			p.Operands = append(p.Operands, at)
		case at == first && p.next == len(p.args) && arg.Known && slices.Contains(p.entry.help, arg.Text):
			p.Options = append(p.Options, Option{Name: arg.Text, Value: noValue})
			return true, nil
		case !p.optionsOver && p.option(at):
		case p.entry.commands != nil && len(p.operands) == 0:
			before := p.entry
			if err := p.subcommand(at); err != nil {
				return false, err
			}
			if at == first && p.entry != before && len(p.Operands) == 0 {
				first++
			}
		default:
			p.operand(at)
		}
	}
	return false, nil
}

func (p *parser) operand(at int) {
	p.operands = append(p.operands, at)
	p.Operands = append(p.Operands, at)
	p.optionsOver = p.optionsOver || p.entry.syntax&ordered != 0 || p.entry.syntax&orderedLate != 0 && len(p.operands) > 1
}

func (p *parser) subcommand(at int) error {
	arg := p.args[at]
	sub := p.entry.commands[arg.Text]
	if !arg.Known {
		p.doubt(UnknownWord, at)
		sub = nil
	}
	if sub == nil || arg.Text == anySubcommand {
		if sub = p.entry.commands[anySubcommand]; sub != nil {
			p.Operands = append(p.Operands, at)
		}
	}
	switch {
	case sub != nil:
		target, above, err := p.catalogue.resolve(sub)
		p.above = append(append(p.above, p.entry), above...)
		p.entry = target
		return err
	case p.entry.operands != nil:
		p.operand(at)
	default:
		p.doubt(UnknownSubcommand, at)
		p.Operands = append(p.Operands, at)
		p.lost = true
	}
	return nil
}

// option reports whether the argument is an option, and if so takes it with its values.
func (p *parser) option(at int) bool {
	arg, e := p.args[at], p.entry
	text := arg.Text
	mayBeOption := !arg.Known && text == "" && (!arg.NoDash && !p.isStray(arg) || at == 0 && e.syntax&bundle != 0)
	if mayBeOption || arg.Splits && !arg.Names {
		p.doubt(UnknownWord, at)
	}
	if arg.Known {
		if text == "--" && e.syntax&noDashDash == 0 {
			if e.commands != nil && e.operands == nil {
				p.doubt(UnknownOption, at) // programs differ on whether it reaches the subcommand's options
			}
			p.optionsOver, p.dashDash = true, at
			return true
		}
		if opt := e.options[text]; opt != nil && (text[0] == '-' || opt.values == nil) {
			p.take(opt, noValue)
			return true
		}
		if e.commands[text] != nil && len(p.operands) == 0 {
			return false
		}
	}
	switch {
	case text == "" || text == "-" && arg.Known:
		return false
	case text[0] != '-':
		return p.keywordOrBundle(at)
	case arg.Known && e.options[numericOption] != nil && strings.Trim(text[1:], "0123456789") == "":
		p.record(e.options[numericOption], Ref{at, 1})
	case strings.HasPrefix(text, "--") || e.syntax&singleDash != 0:
		p.long(at)
	default:
		p.short(at)
	}
	return true
}

// isStray reports whether the words that a wildcard becomes can only be operands or errors.
func (p *parser) isStray(arg Arg) bool {
	return p.entry.syntax&wholeWords != 0 && !arg.Splits && (arg.Dotted || arg.Text != "" && isPlainName(arg.Text[:1]) && arg.Text[0] != '-')
}

func (p *parser) keywordOrBundle(at int) bool {
	arg, e := p.args[at], p.entry
	if e.syntax&bundle != 0 && at == 0 {
		if !arg.Known {
			p.doubt(UnknownWord, at)
			return false
		}
		for _, letter := range arg.Text {
			if opt := e.options["-"+string(letter)]; opt != nil {
				p.take(opt, noValue)
			} else {
				p.doubt(UnknownOption, at)
			}
		}
		return true
	}
	if !e.keyword {
		return false
	}
	key, _, valued := strings.Cut(arg.Text, "=")
	if opt := e.options[key]; valued && opt != nil && opt.values != nil {
		p.take(opt, Ref{at, len(key) + 1})
		return true
	}
	for name := range e.options {
		if !arg.Known && strings.HasPrefix(name, arg.Text) {
			p.doubt(UnknownWord, at)
		}
	}
	return false
}

func (p *parser) long(at int) {
	arg := p.args[at]
	name, _, valued := strings.Cut(arg.Text, "=")
	if !valued && !arg.Known {
		p.doubt(UnknownWord, at)
		return
	}
	opt := p.entry.options[name]
	if opt == nil {
		opt = p.entry.completing(name)
		if opt == nil || p.entry.syntax&abbrev == 0 {
			p.doubt(UnknownOption, at)
		}
	}
	switch {
	case opt == nil:
	case !valued:
		p.take(opt, noValue)
	case opt.values == nil:
		p.doubt(UnknownOption, at)
		if opt.does > Read {
			p.take(opt, noValue) // --force=true
		}
	default:
		p.take(opt, Ref{at, len(name) + 1})
	}
}

// completing returns the one option that the prefix abbreviates, or nil.
func (e *entry) completing(prefix string) *option {
	var found *option
	for name, opt := range e.options {
		if strings.HasPrefix(name, prefix) {
			if found != nil && found != opt {
				return nil
			}
			found = opt
		}
	}
	return found
}

func (p *parser) short(at int) {
	arg := p.args[at]
	for i := 1; i < len(arg.Text); i++ {
		opt := p.entry.options[string([]byte{'-', arg.Text[i]})]
		last := i == len(arg.Text)-1
		switch {
		case opt == nil:
			p.doubt(UnknownOption, at)
		case opt.values == nil || last && arg.Known:
			p.take(opt, noValue)
		default:
			if last && !opt.optional {
				p.doubt(UnknownWord, at) // an empty value would make it take the next word
			}
			if p.entry.syntax&separate != 0 {
				p.doubt(UnknownOption, at)
			}
			p.take(opt, Ref{at, i + 1})
			return
		}
	}
	if !arg.Known {
		p.doubt(UnknownWord, at)
	}
}

// take records an option, with its attached value and any that it takes from the following words.
func (p *parser) take(opt *option, value Ref) {
	for i, role := range opt.values {
		if role == RoleExec {
			p.takeExec()
			break
		}
		ref := value
		if i > 0 || value == noValue {
			if opt.optional && role == RolePlaceholder {
				p.Uses = append(p.Uses, Use{Role: role, Ref: noValue, Default: "{}"})
			}
			if opt.optional || p.next == len(p.args) {
				break
			}
			ref = Ref{Arg: p.next}
			p.next++
		}
		switch arg := p.args[ref.Arg]; {
		case !arg.plural(), role == RoleText && len(opt.values) == 1 && p.isStray(arg):
		case arg.Names && role == RoleText && len(opt.values) == 1 && p.next == len(p.args) && p.entry.commands == nil:
			p.operand(ref.Arg) // the names after the first
		default:
			p.doubt(UnknownWord, ref.Arg)
		}
		if i == 0 {
			value = ref
		}
		if role != RoleText {
			p.Uses = append(p.Uses, Use{Role: role, Ref: ref})
		}
	}
	p.record(opt, value)
}

func (p *parser) record(opt *option, value Ref) {
	p.Options = append(p.Options, Option{Name: opt.name, Value: value, option: opt})
}

// takeExec takes the words of find's -exec. One that is unknown could be the terminator, which would turn the
// words after it into find's own; that is harmless only if none of them can be an option.
func (p *parser) takeExec() {
	use := Use{Role: RoleExec, Ref: Ref{Arg: p.next}}
	open := -1
	for ; p.next < len(p.args); p.next++ {
		arg := p.args[p.next]
		if arg.Known && (arg.Text == ";" || arg.Text == "+" && p.args[p.next-1].Text == "{}" && p.args[p.next-1].Known) {
			use.Batched = arg.Text == "+"
			p.next++
			break
		}
		couldEnd := !arg.Known && (arg.Splits || arg.Text == "" || strings.ContainsAny(arg.Text[:1], ";+{")) ||
			arg.Text == "+" // busybox ends at any plus
		switch {
		case couldEnd && arg.plural():
			p.doubt(UnknownWord, p.next)
		case open >= 0 && (couldEnd || strings.HasPrefix(arg.Text, "-")):
			p.doubt(UnknownWord, open)
		case couldEnd:
			open = p.next
		}
		use.Words = append(use.Words, p.next)
	}
	if use.Words != nil {
		p.Uses = append(p.Uses, use)
	}
}
