package check

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"
	"unicode"

	"golang.org/x/text/width"

	"postern/engine/gate"
	"postern/engine/shell"
)

const (
	maxParts = 100 // commands listed
	margin   = 60  // bytes of a long line shown on each side of the offending part
)

// Explain writes an answer for a person: each command found with its effect and the rules that object to it, then
// each reason under the part of the script that it is about.
func (c *Checker) Explain(ctx context.Context, request gate.Request, answer Answer, out io.Writer) error {
	var page strings.Builder
	fmt.Fprintf(&page, "%s (effect: %s) on %s\n", answer.Verdict, answer.Effect, c.selection())
	// A request that cannot be judged has no parts, and its one reason says why.
	if parts, err := c.Gate.Explain(ctx, c.call(request), c.Servers[0]); err == nil {
		writeParts(&page, parts, answer.Reasons)
	}
	for _, reason := range answer.Reasons {
		fmt.Fprintf(&page, "\n%s%s: %s\n", pointAt(request.Command, reason.Span), reason.Rule, reason.Message)
	}
	for _, hint := range answer.Hints {
		fmt.Fprintf(&page, "\nhint: %s: %s\n", hint.Why, hint.Example)
	}
	_, err := io.WriteString(out, page.String())
	return err
}

func (c *Checker) selection() string {
	if len(c.Servers) > 1 {
		return fmt.Sprintf("%d servers", len(c.Servers))
	}
	server := c.Servers[0]
	return fmt.Sprintf("%s (%s, %s)", server.Name, server.Policy, server.Tier)
}

func writeParts(out io.Writer, parts []gate.Part, reasons []gate.Reason) {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprint(table, "\n  EFFECT\tRULE\tCOMMAND\n")
	for i, part := range parts[:min(len(parts), maxParts)] {
		var rules []string
		for _, reason := range reasons {
			if reason.Command == i && !slices.Contains(rules, reason.Rule) {
				rules = append(rules, reason.Rule)
			}
		}
		if rules == nil {
			rules = []string{"-"}
		}
		fmt.Fprintf(table, "  %s\t%s\t%s%s\n", part.Effect, strings.Join(rules, ", "), strings.Repeat("  ", part.Depth), part.Text)
	}
	_ = table.Flush()
	if len(parts) > maxParts {
		fmt.Fprintf(out, "  and %d more commands\n", len(parts)-maxParts)
	}
}

// pointAt shows the line on which a span starts, with carets under the span.
func pointAt(script string, span shell.Span) string {
	if span.Start < 0 || span.Start >= span.End || span.End > len(script) {
		return ""
	}
	before := script[strings.LastIndexByte(script[:span.Start], '\n')+1 : span.Start]
	rest, _, _ := strings.Cut(script[span.Start:], "\n")
	marked := rest[:min(span.End-span.Start, len(rest), 2*margin)]
	after := rest[len(marked):]
	if len(before) > margin {
		before = "…" + before[len(before)-margin:]
	}
	if len(after) > margin {
		after = after[:margin] + "…"
	}
	return fmt.Sprintf("  %s\n  %s%s\n", visible(before+marked+after),
		strings.Repeat(" ", columns(before)), strings.Repeat("^", max(columns(marked), 1)))
}

func visible(s string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsPrint(r) {
			return r
		}
		return ' '
	}, strings.ToValidUTF8(s, ""))
}

// columns is the width of text in a terminal.
func columns(s string) (total int) {
	for _, r := range visible(s) {
		if kind := width.LookupRune(r).Kind(); kind == width.EastAsianWide || kind == width.EastAsianFullwidth {
			total += 2
		} else if !unicode.Is(unicode.Mn, r) {
			total++
		}
	}
	return total
}
