package catalogue

import (
	"math"
	"slices"
)

// extent gives the least and the most words that the arguments can become.
func (p *parser) extent(indexes []int) (least, most int) {
	most = len(indexes)
	for _, at := range indexes {
		if !p.args[at].Splits {
			least++
		}
		if p.args[at].plural() {
			most = math.MaxInt
		}
	}
	return least, most
}

// assign gives each operand its role. Next to a word that could become several, an operand has no one position,
// and takes every role that it could have.
func (p *parser) assign(slots []slot, again bool) {
	if slices.ContainsFunc(slots, func(s slot) bool { return p.given(s.unless) }) {
		slots = slices.DeleteFunc(slices.Clone(slots), func(s slot) bool { return p.given(s.unless) })
	}
	head, rest, tail := slots, Role(""), []slot(nil)
	if at := slices.IndexFunc(slots, func(s slot) bool { return s.variadic }); at >= 0 {
		head, rest, tail = slots[:at], slots[at].role, slots[at+1:]
	}
	earlier := len(p.Uses)
	certain, _ := p.extent(p.operands)
	lastPlural := -1
	for i, at := range p.operands {
		if p.args[at].plural() {
			lastPlural = i
		}
	}
	before, shifted := 0, false // the words that surely precede this operand, and whether there may be more
	for i, at := range p.operands {
		arg := p.args[at]
		if !arg.Splits {
			certain--
		}
		if rest.wraps() && arg.plural() && before < len(head) {
			// The command could start anywhere. The likely reading says more than calling all of it unknown.
			p.doubt(UnknownWord, at)
			arg = Arg{}
		}
		shifted = shifted || arg.plural()
		for n := before; n < len(head) && (n == before || shifted); n++ {
			p.use(head[n].role, at)
		}
		if before >= len(head) || shifted {
			for n := certain; n < len(tail) && (n == certain || i <= lastPlural); n++ {
				p.use(tail[len(tail)-1-n].role, at)
			}
			switch {
			case certain < len(tail) && i > lastPlural:
			case rest == "":
				p.doubt(SurplusOperand, at)
			case rest == RoleCommand || rest == RoleShell || rest == RoleRedis || rest == RoleBird:
				if p.dashDash > at && rest == RoleCommand {
					p.doubt(UnknownOption, p.dashDash) // some programs run only what follows it
				}
				p.Uses = append(p.Uses, Use{Role: rest, Ref: Ref{Arg: at}, Words: p.operands[i:], Operand: true})
				return
			default:
				p.use(rest, at)
			}
		}
		if !arg.Splits {
			before++
		}
	}
	p.assignDefault(slots, p.Uses[earlier:])
	if again {
		p.dropRepeatedCode(earlier)
	}
}

func (p *parser) assignDefault(slots []slot, assigned []Use) {
	at := slices.IndexFunc(slots, func(s slot) bool { return s.role.IsPath() })
	if at < 0 {
		return
	}
	none := !slices.ContainsFunc(assigned, func(u Use) bool { return u.Role.IsPath() && p.args[u.Arg].Text != "-" })
	p.EncodesStdin = p.EncodesStdin || none && slots[at].role == RoleEncode
	if none && p.defaultOperand != "" {
		p.Uses = append(p.Uses, Use{Role: slots[at].role, Ref: noValue, Default: p.defaultOperand, Operand: true})
	}
}

// dropRepeatedCode keeps a program that two rules both name from being joined to itself.
func (p *parser) dropRepeatedCode(from int) {
	seen := map[int]Role{}
	for _, use := range p.Uses[:from] {
		if use.Role.isCode() {
			seen[use.Arg] = use.Role
		}
	}
	added := slices.DeleteFunc(p.Uses[from:], func(u Use) bool { return seen[u.Arg] == u.Role })
	p.Uses = p.Uses[:from+len(added)]
}

func (p *parser) use(role Role, at int) {
	if role != RoleText {
		p.Uses = append(p.Uses, Use{Role: role, Ref: Ref{Arg: at}, Operand: true})
	}
}
