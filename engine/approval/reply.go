package approval

import (
	"context"
	"fmt"

	"postern/engine/result"
)

// Asker puts a prompt to the person behind a caller. It returns by the time ctx ends.
type Asker func(ctx context.Context, prompt string) Reply

// Reply is how an attempt to get approval ended.
type Reply string

// The replies of an Asker.
const (
	Accepted   Reply = "accepted"
	Declined   Reply = "declined"
	Dismissed  Reply = "dismissed"
	Unanswered Reply = "unanswered"
	CannotAsk  Reply = "cannot-ask"
)

// The replies that the engine finds for itself.
const (
	Unseen       Reply = "unseen"   // declined sooner than a person could have
	Outdated     Reply = "outdated" // accepted, but the policy changed meanwhile
	TooLong      Reply = "too-long"
	TerminalOnly Reply = "terminal"
	SecondPerson Reply = "second-person"
	Refused      Reply = "refused" // by the operator, at a terminal or on the page
)

// Final reports whether a person said no.
func (r Reply) Final() bool { return r == Declined || r == Refused }

// Reason tells the caller what happened and what to do next. The id is that of the request left for the operator,
// and page is where a gateway shows it, or "".
func (r Reply) Reason(id, page string) result.Reason {
	message := map[Reply]string{
		Declined:     "the user declined this",
		Refused:      "the operator refused this",
		Dismissed:    "the prompt was dismissed without an answer",
		Unanswered:   "the prompt got no answer within the call's limit, and a later one does not count",
		CannotAsk:    "this client cannot show a prompt, so nobody has been asked",
		Unseen:       "the client turned the prompt down at once, so probably nobody saw it",
		Outdated:     "the registry or policy changed while the prompt was open",
		TooLong:      "this is too long for a prompt to show whole, so nobody has been asked",
		TerminalOnly: "the registry wants approvals for this tier given at a terminal",
		SecondPerson: "this needs the approval of a person other than you",
	}[r]
	switch {
	case r.Final():
		message += "; do not repeat it or reach the same end another way, unless they ask you to"
	case r == Outdated:
		message += "; nothing ran. Repeat the call to have it judged again"
	case page != "" && r != TerminalOnly:
		message += fmt.Sprintf("; nothing ran. Give the user %s, for someone who may approve it (the operator can also run "+
			"`postern approve %s`), then repeat this call with the same arguments", page, id)
	default:
		message += fmt.Sprintf("; nothing ran. Ask the operator to run `postern approve %s` in their own terminal, "+
			"then repeat this call with the same arguments", id)
	}
	return result.Reason{Rule: "approval-" + string(r), Message: message}
}
