package review

import (
	"cmp"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"postern/engine/approval"
	"postern/engine/audit"
	"postern/engine/gate"
)

const (
	// A hint was followed if its caller used the better tool within this many calls and this time.
	followCalls = 3
	followTime  = 10 * time.Minute
	// maxCallers bounds the callers whose hints are open at once, since a client chooses its own name.
	maxCallers  = 10_000
	topRefusals = 10
)

// Stats sums up a stretch of the trail. Each list has its largest first.
type Stats struct {
	Calls     int            `json:"calls"`
	Tools     []*ToolUse     `json:"tools"`
	Refusals  []*Refusal     `json:"refusals"`
	Hints     []*HintUse     `json:"hints"`
	Approvals map[string]int `json:"approvals"` // by event
}

// ToolUse counts a tool's calls by their strictest verdict. One that came with the operator's approval is allowed.
type ToolUse struct {
	Tool    string `json:"tool"`
	Calls   int    `json:"calls"`
	Allowed int    `json:"allowed"`
	Asked   int    `json:"asked"`
	Denied  int    `json:"denied"`
	Invalid int    `json:"invalid"`
}

// Refusal counts the decisions in which a rule denied or asked.
type Refusal struct {
	Rule   string `json:"rule"`
	Count  int    `json:"count"`
	Latest string `json:"latest"` // the start of the command
}

// HintUse says how often a hint was given, and how often the caller then used the better tool.
type HintUse struct {
	Rule     string `json:"rule"`
	Tool     string `json:"tool"`
	Given    int    `json:"given"`
	Followed int    `json:"followed"`
}

type tally struct {
	tools    map[string]*ToolUse
	refusals map[string]*Refusal
	hints    map[audit.Hint]*HintUse
	open     map[string][]openHint // by caller
}

type openHint struct {
	use       *HintUse
	expires   time.Time
	callsLeft int
}

// Count reads records, oldest first, in memory that does not grow with their number.
func Count(records iter.Seq2[audit.Record, error]) (*Stats, error) {
	stats := &Stats{Approvals: map[string]int{}}
	t := tally{map[string]*ToolUse{}, map[string]*Refusal{}, map[audit.Hint]*HintUse{}, map[string][]openHint{}}
	for r, err := range records {
		switch d := r.Decision; {
		case err != nil:
			return nil, err
		case r.Approval != nil:
			stats.Approvals[r.Approval.Event]++
		case d != nil && !d.Again:
			if t.countRefusals(&r); !d.Step {
				stats.Calls++
				t.countUse(&r)
				t.countHints(&r)
			}
		}
	}
	stats.Tools = ranked(t.tools, func(u *ToolUse) (int, string) { return u.Calls, u.Tool })
	stats.Refusals = ranked(t.refusals, func(r *Refusal) (int, string) { return r.Count, r.Rule })
	stats.Refusals = stats.Refusals[:min(len(stats.Refusals), topRefusals)]
	stats.Hints = ranked(t.hints, func(h *HintUse) (int, string) { return h.Given, h.Rule })
	return stats, nil
}

// entry returns a map's value, which starts as the one given.
func entry[K comparable, V any](all map[K]*V, key K, start V) *V {
	if all[key] == nil {
		all[key] = new(start)
	}
	return all[key]
}

func ranked[K comparable, V any](all map[K]*V, rank func(*V) (count int, name string)) []*V {
	return append([]*V{}, slices.SortedFunc(maps.Values(all), func(a, b *V) int {
		countA, nameA := rank(a)
		countB, nameB := rank(b)
		return cmp.Or(cmp.Compare(countB, countA), cmp.Compare(nameA, nameB))
	})...)
}

func (t tally) countUse(r *audit.Record) {
	use := entry(t.tools, r.Tool, ToolUse{Tool: r.Tool})
	has := func(verdict string) bool {
		return slices.ContainsFunc(r.Decision.Verdicts, func(v audit.Verdict) bool { return v.Verdict == verdict })
	}
	switch use.Calls++; {
	case r.Decision.Error != "":
		use.Invalid++
	case has(gate.Deny):
		use.Denied++
	case has(gate.Ask):
		use.Asked++
	default:
		use.Allowed++
	}
}

func (t tally) countRefusals(r *audit.Record) {
	var rules []string
	for _, v := range r.Decision.Verdicts {
		if v.Verdict != gate.Allow {
			rules = append(rules, v.Rules...)
		}
	}
	for _, rule := range distinct(rules) {
		refusal := entry(t.refusals, rule, Refusal{Rule: rule})
		refusal.Count, refusal.Latest = refusal.Count+1, r.Summary
	}
}

func (t tally) countHints(r *audit.Record) {
	var open []openHint
	for _, hint := range t.open[r.Caller] {
		switch hint.callsLeft--; {
		case r.Time.After(hint.expires):
		// A hint may point to the same tool, used better. To be given it again is not to have followed it.
		case hint.use.Tool == r.Tool && !slices.Contains(r.Decision.Hints, audit.Hint{Rule: hint.use.Rule, Tool: hint.use.Tool}):
			hint.use.Followed++
		case hint.callsLeft > 0:
			open = append(open, hint)
		}
	}
	for _, hint := range r.Decision.Hints {
		use := entry(t.hints, hint, HintUse{Rule: hint.Rule, Tool: hint.Tool})
		use.Given++
		open = append(open, openHint{use, r.Time.Add(followTime), followCalls})
	}
	if len(t.open) == maxCallers {
		clear(t.open)
	}
	if t.open[r.Caller] = open; len(open) == 0 {
		delete(t.open, r.Caller)
	}
}

// Text shows the statistics as tables.
func (s *Stats) Text() string {
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	fmt.Fprintf(table, "calls: %d\n", s.Calls)
	heading := func(rows int, columns string) {
		if rows > 0 {
			fmt.Fprintf(table, "\n%s\n", columns)
		}
	}
	heading(len(s.Tools), "tool\tcalls\tallowed\tasked\tdenied\tinvalid")
	for _, u := range s.Tools {
		fmt.Fprintf(table, "%s\t%d\t%d\t%d\t%d\t%d\n", u.Tool, u.Calls, u.Allowed, u.Asked, u.Denied, u.Invalid)
	}
	heading(len(s.Refusals), "refused by\ttimes\tlatest")
	for _, r := range s.Refusals {
		fmt.Fprintf(table, "%s\t%d\t%s\n", r.Rule, r.Count, approval.Visible(r.Latest))
	}
	heading(len(s.Hints), "hint\tbetter tool\tgiven\tfollowed")
	for _, h := range s.Hints {
		fmt.Fprintf(table, "%s\t%s\t%d\t%d (%d%%)\n", h.Rule, h.Tool, h.Given, h.Followed, 100*h.Followed/h.Given)
	}
	heading(len(s.Approvals), "approval\ttimes")
	for _, event := range slices.Sorted(maps.Keys(s.Approvals)) {
		fmt.Fprintf(table, "%s\t%d\n", event, s.Approvals[event])
	}
	_ = table.Flush() // a Builder does not fail
	return text.String()
}
