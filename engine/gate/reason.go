package gate

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"

	"postern/engine/shell"
)

// Reason is one rule's objection to a call. The message quotes the offending part and says what would be
// allowed. It is a single line.
type Reason struct {
	Rule    string     `json:"rule"`
	Message string     `json:"message"`
	Span    shell.Span `json:"-"` // the offending part of the judged text; empty if the objection is to something else
	Command int        `json:"-"` // the index of the offending command among those that Explain lists, or -1

	effect string // of the offending part, if the rule is about effects
}

// Refusal is the error for an address that may not be dialled.
type Refusal struct{ Reasons []Reason }

func (r *Refusal) Error() string {
	lines := make([]string, len(r.Reasons))
	for i, reason := range r.Reasons {
		lines[i] = fmt.Sprintf("refused by rule %s: %s", reason.Rule, reason.Message)
	}
	return strings.Join(lines, "; ")
}

// These keep a refusal within what a client shows. Every rule that objects is still named.
const (
	maxReasonsPerRule = 5
	maxMessage        = 700
)

// objections is what a set of rules has against a call.
type objections struct {
	denied, asked bool
	reasons       []Reason
}

func (o objections) plus(other objections) objections {
	if len(o.reasons) == 0 {
		return other
	}
	return objections{denied: o.denied || other.denied, asked: o.asked || other.asked, reasons: slices.Concat(o.reasons, other.reasons)}
}

// readObjections reads {"deny": set, "ask": set}. A member that is only a message gets the default rule name.
func readObjections(answer *ast.Term, defaultRule string) (objections, error) {
	denials, err := readReasons(answer, "deny", defaultRule)
	if err != nil {
		return objections{}, err
	}
	questions, err := readReasons(answer, "ask", defaultRule)
	if err != nil {
		return objections{}, err
	}
	return objections{denied: len(denials) > 0, asked: len(questions) > 0, reasons: append(abridge(denials), abridge(questions)...)}, nil
}

func readReasons(answer *ast.Term, name, defaultRule string) ([]Reason, error) {
	set, ok := member[ast.Set](answer, name)
	if !ok {
		return nil, misshapen("a set for "+name, answer)
	}
	var reasons []Reason
	for _, term := range set.Slice() {
		reason, ok := readReason(term, defaultRule)
		if !ok {
			return nil, misshapen(`a message or {"rule", "message"} in `+strings.TrimSpace(defaultRule+" "+name), term)
		}
		reasons = append(reasons, reason)
	}
	return reasons, nil
}

func readReason(term *ast.Term, defaultRule string) (Reason, bool) {
	message, ok := term.Value.(ast.String)
	if ok {
		return Reason{Rule: defaultRule, Message: string(message), Command: -1}, defaultRule != ""
	}
	if message, ok = member[ast.String](term, "message"); !ok {
		return Reason{}, false
	}
	rule, _ := member[ast.String](term, "rule")
	reason := Reason{Rule: cmp.Or(string(rule), defaultRule), Message: string(message), Command: -1}
	reason.effect, _ = readEffect(term.Get(key("effect")))
	if command, ok := integer(term.Get(key("command"))); ok {
		reason.Command = command
	}
	if span, ok := member[*ast.Array](term, "span"); ok && span.Len() == 2 {
		reason.Span.Start, _ = integer(span.Elem(0))
		reason.Span.End, _ = integer(span.Elem(1))
	}
	return reason, reason.Rule != ""
}

// abridge puts reasons in the order of the script, drops repeats, and counts those past each rule's limit. The
// limit is for each effect, so that many small changes cannot crowd out a wipe.
func abridge(all []Reason) []Reason {
	if len(all) == 0 {
		return nil
	}
	slices.SortStableFunc(all, func(a, b Reason) int {
		return cmp.Or(cmp.Compare(a.Span.Start, b.Span.Start), cmp.Compare(a.Rule, b.Rule))
	})
	var shown []Reason
	seen, count, omitted := map[[2]string]bool{}, map[[2]string]int{}, map[string]int{}
	for _, reason := range all {
		identity, kind := [2]string{reason.Rule, reason.Message}, [2]string{reason.Rule, reason.effect}
		if seen[identity] {
			continue
		}
		seen[identity] = true
		if count[kind]++; count[kind] > maxReasonsPerRule {
			omitted[reason.Rule]++
			continue
		}
		reason.Rule, reason.Message = printable(reason.Rule), printable(clipMiddle(reason.Message))
		shown = append(shown, reason)
	}
	for _, rule := range slices.Sorted(maps.Keys(omitted)) {
		shown = append(shown, Reason{Rule: printable(rule), Message: fmt.Sprintf("and %d more", omitted[rule]), Command: -1})
	}
	return shown
}

// clipMiddle keeps a long message's end, which says what would be allowed.
func clipMiddle(message string) string {
	if len(message) <= maxMessage {
		return message
	}
	return clipTo(message, maxMessage/2) + strings.ToValidUTF8(message[len(message)-maxMessage/2:], "")
}

// printable spells out control and invisible characters, so that quoted text cannot pass for a line of ours.
func printable(s string) string {
	var out strings.Builder
	for _, r := range s {
		if strconv.IsPrint(r) {
			out.WriteRune(r)
		} else {
			out.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		}
	}
	return out.String()
}

func refusal(raised objections, err error) error {
	if err == nil && len(raised.reasons) > 0 {
		return &Refusal{Reasons: raised.reasons}
	}
	return err
}
