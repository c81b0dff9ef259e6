package audit

import (
	"encoding/json"
	"time"

	"postern/engine/identity"
)

// Record is one link of the chain. Exactly one of its last five fields is set.
type Record struct {
	Seq  int64  `json:"-"`
	Hash string `json:"-"`

	Time    time.Time `json:"time"`
	Call    string    `json:"call,omitempty"`    // shared by the records of one call
	Caller  string    `json:"caller,omitempty"`  // who acted: the agent, or for an operator's command the operator
	Subject string    `json:"subject,omitempty"` // of a gateway's caller: whose call this is
	Tool    string    `json:"tool,omitempty"`
	Summary string    `json:"summary,omitempty"` // the start of the command, so that each record can be read alone
	// Redacted says that secrets were masked before the record was stored, so it is not exactly what was judged.
	Redacted bool `json:"redacted,omitempty"`

	Decision   *Decision   `json:"decision,omitempty"`
	Outcomes   []Outcome   `json:"outcomes,omitempty"`
	Approval   *Approval   `json:"approval,omitempty"`
	Lock       *Lock       `json:"lock,omitempty"`
	Checkpoint *Checkpoint `json:"checkpoint,omitempty"`
}

// The kinds of record.
const (
	KindDecision   = "decision"
	KindOutcome    = "outcome"
	KindApproval   = "approval"
	KindLock       = "lock"
	KindCheckpoint = "checkpoint"
)

// Kind says which of its fields the record has.
func (r *Record) Kind() string {
	switch {
	case r.Decision != nil:
		return KindDecision
	case r.Approval != nil:
		return KindApproval
	case r.Lock != nil:
		return KindLock
	case r.Checkpoint != nil:
		return KindCheckpoint
	}
	return KindOutcome
}

// people are the names in a record. They are never masked, though one such as token:operator looks like a secret.
func (r *Record) people() []string {
	names := []string{r.Caller, r.Subject}
	switch {
	case r.Decision != nil:
		for _, verdict := range r.Decision.Verdicts {
			if verdict.Approver != "" {
				names = append(names, verdict.Approver)
			}
		}
	case r.Approval != nil:
		names = append(names, r.Approval.Approver)
	case r.Lock != nil:
		names = append(names, r.Lock.By, r.Lock.User)
	}
	return names
}

// Decision records what was asked and how it was judged. It is stored before anything runs.
type Decision struct {
	Arguments json.RawMessage `json:"arguments"`
	Judged    Judged          `json:"judged"`
	Abridged  bool            `json:"abridged,omitempty"` // a huge text is kept as its start, size and digest
	Step      bool            `json:"step,omitempty"`     // a further step of a call that has begun
	Again     bool            `json:"again,omitempty"`    // judged once more, after a prompt
	DryRun    bool            `json:"dry_run,omitempty"`
	Revision  string          `json:"revision"` // of the policy
	Verdicts  []Verdict       `json:"verdicts,omitempty"`
	Hints     []Hint          `json:"hints,omitempty"`
	Error     string          `json:"error,omitempty"` // why the call could not be judged
}

// Judged is all that the policy saw of a call, and so all that is needed to judge it again.
type Judged struct {
	Tool      string   `json:"tool"`
	Command   string   `json:"command"`         // for a typed tool, the command that it stands for
	Words     []string `json:"words,omitempty"` // of a typed tool
	Actions   []Action `json:"actions,omitempty"`
	Stdin     string   `json:"stdin,omitempty"`
	Env       []string `json:"env,omitempty"`
	Cwd       string   `json:"cwd,omitempty"`
	Container string   `json:"container,omitempty"`
	Sudo      bool     `json:"sudo,omitempty"`
	PTY       bool     `json:"pty,omitempty"`
	Detach    bool     `json:"detach,omitempty"`

	User *identity.User `json:"user,omitempty"` // a gateway's caller
}

// Action is something that a typed tool does and its command does not show.
type Action struct {
	Kind      string `json:"kind"`
	Path      string `json:"path,omitempty"`
	PathKnown bool   `json:"path_known,omitempty"`
	Recursive bool   `json:"recursive,omitempty"`
	Host      string `json:"host,omitempty"`
	Detail    string `json:"detail,omitempty"`
}

// Verdict is the policy's answer for one server.
type Verdict struct {
	Server  string   `json:"server"`
	Verdict string   `json:"verdict"`
	Effect  string   `json:"effect"`
	Rules   []string `json:"rules,omitempty"`
	// Approval and Approver are set when the verdict is "allow" only because a person approved.
	Approval string `json:"approval,omitempty"`
	Approver string `json:"approver,omitempty"`
}

// Hint is a better tool that the caller was told of.
type Hint struct {
	Rule string `json:"rule"`
	Tool string `json:"tool"`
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

// Approval records a turn in the life of an approval.
type Approval struct {
	ID       string   `json:"id"`
	Event    string   `json:"event"` // how a prompt ended, or Pending, Approved or Refused
	Servers  []string `json:"servers"`
	Approver string   `json:"approver,omitempty"`
	WaitedMS int64    `json:"waited_ms,omitempty"` // for the answer to a prompt
}

// Checkpoint stands for the records that pruning removed.
type Checkpoint struct {
	Through int64  `json:"through"` // the last of them
	Hash    string `json:"hash"`    // its hash, from which the chain goes on
}
