package page

import (
	"context"
	"errors"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"postern/engine/audit"
	"postern/engine/review"
)

const (
	recordsPerPage = 50
	// searchLimit bounds a search for something rare, which reads the whole trail.
	searchLimit = 15 * time.Second
)

// record is a record of the trail, as the page shows it.
type record struct{ *audit.Record }

func recordsOf(found []audit.Record) (all []record) {
	for i := range found {
		all = append(all, record{&found[i]})
	}
	return all
}

func (r record) What() string { return review.What(*r.Record) }

// Badge is the one word that says most: of several servers, that for the worst.
func (r record) Badge() string {
	var all []string
	switch {
	case r.Decision != nil && r.Decision.Error != "":
		return "invalid"
	case r.Decision != nil:
		for _, verdict := range r.Decision.Verdicts {
			all = append(all, verdict.Verdict)
		}
	case r.Approval != nil:
		return r.Approval.Event
	case r.Lock != nil && r.Lock.Lifted:
		return "lifted"
	case r.Lock != nil:
		return "locked"
	}
	for _, outcome := range r.Outcomes {
		all = append(all, outcome.Status)
	}
	if len(all) == 0 {
		return r.Kind()
	}
	rank := func(word string) int { return slices.Index([]string{"good", "", "info", "warn", "bad"}, tone(word)) }
	return slices.MaxFunc(all, func(a, b string) int { return rank(a) - rank(b) })
}

type filterField struct {
	Name, Label, Example string
	Choices              []string
}

func filterFields() []filterField {
	return []filterField{
		{Name: "server", Label: "Server", Example: "web-*"},
		{Name: "caller", Label: "Caller"},
		{Name: "tool", Label: "Tool", Example: "exec"},
		{Name: "kind", Label: "Kind", Choices: []string{audit.KindDecision, audit.KindOutcome, audit.KindApproval, audit.KindLock}},
		{Name: "verdict", Label: "Verdict", Choices: []string{"allow", "ask", "deny"}},
		{Name: "effect", Label: "Effect", Choices: []string{"read", "change", "destructive", "wipe"}},
		{Name: "since", Label: "Since", Example: "2h or 7d"},
		{Name: "until", Label: "Until", Example: "2027-01-31"},
		{Name: "call", Label: "Call", Example: "its id"},
	}
}

func filterOf(query url.Values) (audit.Filter, error) {
	get := func(name string) string { return strings.TrimSpace(query.Get(name)) }
	filter := audit.Filter{
		Text: get("q"), Server: get("server"), Caller: get("caller"), Tool: get("tool"), Call: get("call"),
		Kind: get("kind"), Verdict: get("verdict"), Effect: get("effect"),
	}
	var faults [2]error
	now := time.Now().UTC() // the zone in which the page shows times
	if get("since") != "" {
		filter.Since, faults[0] = review.ParseTime(get("since"), now)
	}
	if get("until") != "" {
		filter.Until, faults[1] = review.ParseTime(get("until"), now)
	}
	return filter, errors.Join(faults[:]...)
}

func (v *visit) search(filter audit.Filter, before int64, count int) ([]audit.Record, error) {
	release, err := v.takeCall()
	if err != nil {
		return nil, err
	}
	defer release()
	ctx, cancel := context.WithTimeout(v.r.Context(), searchLimit)
	defer cancel()
	found, err := v.engine.Trail(ctx, filter, before, count)
	if err != nil && ctx.Err() != nil {
		err = errors.New("the search took too long, and stopped; narrow it with Since and Until")
	}
	return found, err
}

func showTrail(v *visit) error {
	query := v.r.URL.Query()
	view := struct {
		Query                  url.Values
		Fields                 []filterField
		Filtered, Everyone     bool
		Records                []record
		Problem, Newest, Older string
	}{Query: query, Fields: filterFields(), Everyone: v.grants.Audit}
	view.Filtered = slices.ContainsFunc(view.Fields, func(f filterField) bool { return query.Get(f.Name) != "" })
	from := func(before int64) string {
		moved := maps.Clone(query)
		moved.Set("before", strconv.FormatInt(before, 10))
		return "/audit?" + moved.Encode()
	}

	before, _ := strconv.ParseInt(query.Get("before"), 10, 64) // anything else is the newest
	var found []audit.Record
	filter, err := filterOf(query)
	if err == nil {
		found, err = v.search(filter, before, recordsPerPage+1)
	}
	if err != nil {
		view.Problem = sentence(err)
	}
	if len(found) > recordsPerPage {
		found = found[:recordsPerPage]
		view.Older = from(found[recordsPerPage-1].Seq)
	}
	if before > 0 {
		view.Newest = from(0)
	}
	view.Records = recordsOf(found)
	return v.show("audit", "Audit trail", view)
}
