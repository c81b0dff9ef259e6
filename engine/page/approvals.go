package page

import (
	"errors"
	"slices"
	"time"

	"postern/engine"
	"postern/engine/audit"
)

const (
	approvalsRefresh = 15 * time.Second
	// historyReach is how far back the page looks for a request that no longer waits. The audit trail goes further.
	historyReach = 7 * 24 * time.Hour
)

func (v *visit) pending() ([]request, error) {
	if v.waiting != nil {
		return v.waiting, nil
	}
	found, err := v.engine.Pending(v.r.Context())
	v.waiting = []request{}
	for _, pending := range found {
		v.waiting = append(v.waiting, request{pending})
	}
	return v.waiting, err
}

// showApprovals has no buttons: a list that renews itself could move one under a finger, and shows only a command's start.
func showApprovals(v *visit) error {
	requests, err := v.pending()
	if err != nil {
		return err
	}
	v.refreshIn(approvalsRefresh)
	return v.show("approvals", "Approvals", struct {
		Requests           []request
		MayApprove, NoRole bool
	}{requests, v.grants.Approve, len(v.grants.Tools) == 0})
}

func showApproval(v *visit) error {
	pending, err := v.engine.PendingRequest(v.r.Context(), v.r.PathValue("id"))
	if errors.Is(err, engine.ErrNoRequest) {
		return showHistory(v)
	}
	if err != nil {
		return err
	}
	view := struct {
		request
		Own             bool
		StepUp, Because string
		TooLarge        bool
	}{request: request{pending}, Own: pending.Subject == v.session.User.Subject, TooLarge: tooLarge(pending.Review)}
	if pending.Refusal != nil {
		view.Because = sentence(pending.Refusal)
	}
	if stepUp, ok := errors.AsType[*engine.StepUpError](pending.Refusal); ok {
		view.StepUp = v.signInAgain(stepUp.Challenge, v.r.URL.Path)
	}
	return v.show("approval", "Request "+pending.ID, view)
}

// answerApproval needs only the id to answer what was shown, since a request never changes while it waits.
func answerApproval(v *visit) error {
	id, answer := v.r.PathValue("id"), v.r.PostForm.Get("answer")
	if answer != "approve" && answer != "refuse" {
		return errors.New("the form gave no answer; go back, and press Approve or Refuse")
	}
	if pending, err := v.engine.PendingRequest(v.r.Context(), id); err == nil && answer == "approve" && tooLarge(pending.Review) {
		return errors.New("this request is too large for the page to show, so it can be approved only with `postern approve`")
	}
	if err := v.engine.Answer(v.r.Context(), id, answer == "approve"); err != nil {
		return err
	}
	return v.redirect(v.r.URL.Path)
}

// showHistory tells what became of a request, from the records that the user may read.
func showHistory(v *visit) error {
	id := v.r.PathValue("id")
	found, err := v.search(audit.Filter{Text: id, Since: time.Now().Add(-historyReach)}, 0, recordsPerPage)
	if err != nil {
		return err
	}
	view := struct {
		ID      string
		Last    *audit.Record // of the approval
		Used    string        // by this call
		Records []record
	}{ID: id}
	found = slices.DeleteFunc(found, func(r audit.Record) bool {
		uses := r.Decision != nil && slices.ContainsFunc(r.Decision.Verdicts, func(v audit.Verdict) bool { return v.Approval == id })
		if uses {
			view.Used = r.Call
		}
		return !uses && (r.Approval == nil || r.Approval.ID != id)
	})
	i := slices.IndexFunc(found, func(r audit.Record) bool { return r.Approval != nil })
	if i < 0 {
		return engine.ErrNoRequest
	}
	last := found[i]
	view.Last = &last
	if view.Used != "" {
		outcomes, err := v.search(audit.Filter{Call: view.Used, Kind: audit.KindOutcome, Since: last.Time}, 0, recordsPerPage)
		if err != nil {
			return err
		}
		found = append(outcomes, found...)
	}
	view.Records = recordsOf(found)
	return v.show("answered", "Request "+id, view)
}
