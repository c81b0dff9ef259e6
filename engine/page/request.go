package page

import (
	"slices"
	"strings"

	"postern/engine"
	"postern/engine/approval"
	"postern/engine/audit"
	"postern/engine/gate"
	"postern/engine/tools"
)

// request is one that waits, as the page shows it.
type request struct{ engine.Pending }

// Effect is the worst of any step on any server.
func (r request) Effect() string {
	order := []string{gate.EffectRead, "change", "destructive", "wipe"}
	worst := 0
	for _, step := range r.Review.Steps {
		for _, server := range step.Servers {
			worst = max(worst, slices.Index(order, server.Effect))
		}
	}
	return order[worst]
}

func (r request) Tiers() (tiers []string) {
	for _, server := range r.Review.Steps[0].Servers {
		tiers = append(tiers, server.Tier)
	}
	return slices.Compact(slices.Sorted(slices.Values(tiers)))
}

// Reason is the caller's own.
func (r request) Reason() string {
	if i := slices.IndexFunc(r.Review.Arguments, func(a audit.ReviewArgument) bool { return a.Name == "reason" }); i >= 0 {
		return r.Review.Arguments[i].Text
	}
	return ""
}

// Arguments are all but those that are shown in full elsewhere, in the tool's own order.
func (r request) Arguments() []audit.ReviewArgument {
	call, params := r.Review.Steps[0], tools.Named(r.Tool).Params
	rest := slices.DeleteFunc(slices.Clone(r.Review.Arguments), func(a audit.ReviewArgument) bool {
		return a.Name == "reason" || a.Name == "server" || a.Name == "sudo" && call.Sudo || a.Name == "command" && a.Text == call.Command
	})
	place := func(a audit.ReviewArgument) int {
		return slices.IndexFunc(params, func(p tools.Param) bool { return p.Name == a.Name })
	}
	slices.SortStableFunc(rest, func(a, b audit.ReviewArgument) int { return place(a) - place(b) })
	return rest
}

// place is servers on which a step would be the same.
type place struct {
	audit.ReviewServer
	Names []string
}

func places(servers []audit.ReviewServer) (all []place) {
	for _, server := range servers {
		name := server.Name
		server.Name = ""
		i := slices.IndexFunc(all, func(p place) bool { return p.ReviewServer == server })
		if i < 0 {
			i, all = len(all), append(all, place{ReviewServer: server})
		}
		all[i].Names = append(all[i].Names, name)
	}
	return all
}

// parts does not call a wrapper such as nice a read, when all that it does is run the next command.
func parts(found []audit.ReviewPart) []audit.ReviewPart {
	shown := slices.Clone(found)
	for i := 1; i < len(shown); i++ {
		if shown[i].Depth > shown[i-1].Depth && shown[i-1].Effect == gate.EffectRead {
			shown[i-1].Effect = "runs"
		}
	}
	return shown
}

// What a browser can be trusted to show whole.
const (
	mostReviewBytes = 4 << 20
	mostReviewMarks = 50_000 // lines, and characters to spell out
)

func tooLarge(review *audit.Review) bool {
	var texts []string
	for _, argument := range review.Arguments {
		texts = append(texts, argument.Text)
	}
	for _, diff := range review.Diffs {
		texts = append(texts, diff.Text)
	}
	size, marks := 0, 0
	for _, text := range texts {
		if size += len(text); size > mostReviewBytes {
			return true
		}
		marks += strings.Count(approval.Visible(text), "⟨")
	}
	return marks > mostReviewMarks
}
