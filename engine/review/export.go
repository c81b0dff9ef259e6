package review

import (
	"encoding/json"
	"fmt"
	"time"

	"postern/engine/audit"
	"postern/engine/result"
)

// JSON is a record as it is stored, with its number and hash.
func JSON(r audit.Record) []byte {
	return result.Encode(struct {
		Seq  int64  `json:"seq"`
		Hash string `json:"hash"`
		audit.Record
	}{r.Seq, r.Hash, r})
}

// event has the field names of OPA's decision log.
type event struct {
	Labels      labels    `json:"labels"`
	DecisionID  string    `json:"decision_id"`
	BatchID     string    `json:"batch_decision_id,omitempty"`
	Bundles     *bundles  `json:"bundles,omitempty"`
	Path        string    `json:"path"`
	Input       input     `json:"input"`
	Result      *finding  `json:"result,omitempty"`
	Error       *fault    `json:"error,omitempty"`
	Masked      []string  `json:"masked,omitempty"`
	RequestedBy string    `json:"requested_by,omitempty"`
	Timestamp   time.Time `json:"timestamp"`
	Custom      custom    `json:"custom"`
}

type labels struct {
	App string `json:"app"`
}

type bundles struct {
	Postern bundle `json:"postern"`
}

type bundle struct {
	Revision string `json:"revision"`
}

type input struct {
	Tool      string          `json:"tool,omitempty"`
	Summary   string          `json:"summary,omitempty"`
	Arguments json.RawMessage `json:"arguments,omitempty"`
	Judged    audit.Judged    `json:"judged,omitzero"`
}

// finding keeps a result an object, and each kind under its own key, as log stores want one type for a field.
type finding struct {
	Verdicts   []audit.Verdict   `json:"verdicts,omitempty"`
	Outcomes   []audit.Outcome   `json:"outcomes,omitempty"`
	Approval   *audit.Approval   `json:"approval,omitempty"`
	Lock       *audit.Lock       `json:"lock,omitempty"`
	Checkpoint *audit.Checkpoint `json:"checkpoint,omitempty"`
}

type fault struct {
	Message string `json:"message"`
}

type custom struct {
	Seq      int64        `json:"seq"`
	Hash     string       `json:"hash"`
	Subject  string       `json:"subject,omitempty"`
	Hints    []audit.Hint `json:"hints,omitempty"`
	Step     bool         `json:"step,omitempty"`
	Again    bool         `json:"again,omitempty"`
	DryRun   bool         `json:"dry_run,omitempty"`
	Abridged bool         `json:"abridged,omitempty"`
}

// DecisionLog is a record as an event of OPA's decision log. Its path tells the kind of record.
func DecisionLog(r audit.Record) []byte {
	e := event{
		Labels: labels{"postern"}, DecisionID: fmt.Sprintf("%d-%.16s", r.Seq, r.Hash), BatchID: r.Call,
		Path: "postern/" + r.Kind(), Input: input{Tool: r.Tool, Summary: r.Summary}, RequestedBy: r.Caller, Timestamp: r.Time,
		Custom: custom{Seq: r.Seq, Hash: r.Hash, Subject: r.Subject},
	}
	if r.Redacted {
		e.Masked = []string{"/input"}
	}
	e.Result = &finding{Outcomes: r.Outcomes, Approval: r.Approval, Lock: r.Lock, Checkpoint: r.Checkpoint}
	if d := r.Decision; d != nil {
		e.Bundles, e.Input.Arguments, e.Input.Judged = &bundles{bundle{d.Revision}}, d.Arguments, d.Judged
		e.Custom, e.Result.Verdicts = custom{r.Seq, r.Hash, r.Subject, d.Hints, d.Step, d.Again, d.DryRun, d.Abridged}, d.Verdicts
		if d.Error != "" {
			e.Error, e.Result = &fault{d.Error}, nil
		}
	}
	return result.Encode(e)
}
