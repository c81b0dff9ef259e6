package result

import (
	"bytes"
	"encoding/json"
	"slices"
)

// Envelope is the JSON form of a report.
type Envelope struct {
	Results []Entry  `json:"results"`
	Hints   []Hint   `json:"hints"`
	Notices []string `json:"notices,omitempty"`
	Error   string   `json:"error,omitempty"` // why the call was invalid
}

// Entry is the JSON form of an answer.
type Entry struct {
	Servers    []string `json:"servers"`
	Status     Status   `json:"status"`
	ExitCode   int      `json:"exit_code"`
	Signal     string   `json:"signal,omitempty"`
	Stdout     string   `json:"stdout"`
	Stderr     string   `json:"stderr"`
	TimedOut   bool     `json:"timed_out"`
	Truncated  bool     `json:"truncated"`
	StdoutID   string   `json:"stdout_id,omitempty"` // of the stored whole, when cut
	StderrID   string   `json:"stderr_id,omitempty"`
	DurationMS int64    `json:"duration_ms"`
	Verdict    string   `json:"verdict,omitempty"`
	Effect     string   `json:"effect,omitempty"`
	Job        string   `json:"job,omitempty"`
	Cursor     string   `json:"cursor,omitempty"`
	Approval   string   `json:"approval,omitempty"`
	Confined   *bool    `json:"confined,omitempty"`
	Unconfined string   `json:"unconfined_because,omitempty"`
	Reasons    []Reason `json:"reasons"`

	fields json.RawMessage
}

// MarshalJSON puts the tool's own fields beside the common ones.
func (e Entry) MarshalJSON() ([]byte, error) {
	type common Entry
	object := Encode(common(e))
	if len(e.fields) > len("{}") {
		object = append(append(object[:len(object)-1], ','), e.fields[1:]...)
	}
	return object, nil
}

func (e *Entry) setConfinement(c *Confinement) {
	if c == nil {
		return
	}
	if e.Confined = &c.Confined; !c.Confined {
		e.Unconfined = c.Remark
	}
}

// JSON renders the report as an Envelope.
// It names every server, so where the names alone would nearly fill the limit, the limit gives way and not the output.
func (r *Report) JSON() []byte {
	names := 0
	for _, answer := range r.Answers {
		names += len(Encode(answer.Servers))
	}
	total := r.Limit.room()
	total.bytes = max(total.bytes, names+total.bytes/4)
	return r.fit(renderJSON, total)
}

// ErrorJSON is the Envelope of a call that could not be judged.
func ErrorJSON(message string) []byte {
	return Encode(Envelope{Results: []Entry{}, Hints: []Hint{}, Error: message})
}

func renderJSON(r *Report, l layout) []byte {
	envelope := Envelope{Results: []Entry{}, Hints: append([]Hint{}, r.Hints...), Notices: r.Notices}
	for _, a := range r.Answers[:l.shown] {
		stdout, stderr, notes := a.excerpts(style{json: true, terminal: a.Terminal}, l.stream, l.keep)
		envelope.Results = append(envelope.Results, Entry{
			Servers: a.Servers, Status: a.Status, ExitCode: a.ExitCode, Signal: a.Signal,
			Stdout: stdout.text, Stderr: stderr.text, StdoutID: stdout.id, StderrID: stderr.id,
			TimedOut: a.Status == TimedOut, Truncated: stdout.cut || stderr.cut,
			DurationMS: a.Duration.Milliseconds(), Verdict: a.Verdict, Effect: a.Effect,
			Job: a.Job, Cursor: a.Cursor, Approval: a.Approval, fields: a.Fields,
			Reasons: append([]Reason{}, slices.Concat(a.Reasons, a.nextStep(a.jobCall), notes)...),
		})
		envelope.Results[len(envelope.Results)-1].setConfinement(a.Confinement)
	}
	groups, id, where := r.storeUnshown(l)
	for _, group := range groups {
		entry := Entry{
			Servers: group.servers, Status: group.status, ExitCode: NoExitCode, StdoutID: id,
			TimedOut: group.status == TimedOut, Truncated: true,
			Reasons: []Reason{{"no-room", "these servers gave different answers; " + where}},
		}
		if group.status == OK {
			entry.ExitCode = 0
		}
		envelope.Results = append(envelope.Results, entry)
	}
	return Encode(envelope)
}

// Encode is compact JSON that leaves <, > and & readable.
func Encode[T any](value T) []byte {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		panic(err) // results hold only strings, numbers and lists of them
	}
	return bytes.TrimSuffix(text.Bytes(), []byte{'\n'})
}
