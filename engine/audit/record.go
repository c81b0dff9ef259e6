package audit

import (
	"encoding/json"
	"time"
)

// Decision records what was asked and how it was judged. It is stored before
// anything runs.
type Decision struct {
	Caller    string          `json:"caller"`
	Tool      string          `json:"tool"`
	Arguments json.RawMessage `json:"arguments"`
	StandsFor string          `json:"stands_for,omitempty"` // the command that a typed tool's step was judged as
	Revision  string          `json:"revision"`             // of the policy
	Verdicts  []Verdict       `json:"verdicts,omitempty"`
	Hints     []string        `json:"hints,omitempty"` // rules
	Error     string          `json:"error,omitempty"` // why the call could not be judged
}

// Verdict is the policy's answer for one server.
type Verdict struct {
	Server  string   `json:"server"`
	Verdict string   `json:"verdict"`
	Effect  string   `json:"effect"`
	Rules   []string `json:"rules,omitempty"`
}

// Outcome records how a call ended on one server.
type Outcome struct {
	Server     string   `json:"server"`
	Status     string   `json:"status"`
	ExitCode   int      `json:"exit_code"`
	Signal     string   `json:"signal,omitempty"`
	DurationMS int64    `json:"duration_ms"`
	Rules      []string `json:"rules,omitempty"` // why it did not run, or not to its end
}

// Record is one row of the trail: a decision, or outcomes of the call with the same id.
type Record struct {
	Seq      int64     `json:"-"`
	Time     time.Time `json:"time"`
	Call     string    `json:"call"`
	Decision *Decision `json:"decision,omitempty"`
	Outcomes []Outcome `json:"outcomes,omitempty"`
}
