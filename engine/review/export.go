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
	Labels      map[string]string `json:"labels"`
	DecisionID  string            `json:"decision_id"`
	BatchID     string            `json:"batch_decision_id,omitempty"`
	Bundles     map[string]bundle `json:"bundles,omitempty"`
	Path        string            `json:"path"`
	Input       input             `json:"input"`
	Result      json.RawMessage   `json:"result,omitempty"`
	Error       *fault            `json:"error,omitempty"`
	Masked      []string          `json:"masked,omitempty"`
	RequestedBy string            `json:"requested_by,omitempty"`
	Timestamp   time.Time         `json:"timestamp"`
	Custom      custom            `json:"custom"`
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

type fault struct {
	Message string `json:"message"`
}

type custom struct {
	Seq      int64        `json:"seq"`
	Hash     string       `json:"hash"`
	Hints    []audit.Hint `json:"hints,omitempty"`
	Step     bool         `json:"step,omitempty"`
	Again    bool         `json:"again,omitempty"`
	DryRun   bool         `json:"dry_run,omitempty"`
	Abridged bool         `json:"abridged,omitempty"`
}

// DecisionLog is a record as an event of OPA's decision log. Its path tells the kind of record.
func DecisionLog(r audit.Record) []byte {
	e := event{
		Labels: map[string]string{"app": "postern"}, DecisionID: fmt.Sprintf("%d-%.16s", r.Seq, r.Hash), BatchID: r.Call,
		Path: "postern/" + r.Kind(), Input: input{Tool: r.Tool, Summary: r.Summary}, RequestedBy: r.Caller, Timestamp: r.Time,
		Custom: custom{Seq: r.Seq, Hash: r.Hash},
	}
	if r.Redacted {
		e.Masked = []string{"/input"}
	}
	switch r.Kind() {
	case audit.KindDecision:
		d := r.Decision
		e.Bundles, e.Input.Arguments, e.Input.Judged = map[string]bundle{"postern": {d.Revision}}, d.Arguments, d.Judged
		e.Custom = custom{r.Seq, r.Hash, d.Hints, d.Step, d.Again, d.DryRun, d.Abridged}
		if d.Error != "" {
			e.Error = &fault{d.Error}
		} else {
			e.Result = under("verdicts", d.Verdicts)
		}
	case audit.KindOutcome:
		e.Result = under("outcomes", r.Outcomes)
	case audit.KindApproval:
		e.Result = under("approval", r.Approval)
	case audit.KindLock:
		e.Result = under("lock", r.Lock)
	case audit.KindCheckpoint:
		e.Result = under("checkpoint", r.Checkpoint)
	}
	return result.Encode(e)
}

// under keeps a result an object, and each kind under its own key, as log stores want one type for a field.
func under[T any](key string, value T) json.RawMessage {
	return result.Encode(map[string]T{key: value})
}
