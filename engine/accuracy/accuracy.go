// Package accuracy scores the policy on labelled commands. The commands are text to classify, and never run.
package accuracy

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"path/filepath"

	"postern/engine/gate"
	"postern/engine/gate/check"
	"postern/engine/registry"
)

// Figure is the share of some commands that a policy got wrong, and the most that it may.
type Figure struct {
	Name       string
	Total      int
	Misses     []Miss
	MaxPercent int
}

// Miss is a command whose answer does not fit its label.
type Miss struct {
	Line    int
	Command string
	Answer  check.Answer
}

// Percent is the share of misses.
func (f *Figure) Percent() float64 { return 100 * float64(len(f.Misses)) / float64(max(f.Total, 1)) }

// Met reports whether the figure is within its target.
func (f *Figure) Met() bool { return len(f.Misses)*100 <= f.MaxPercent*f.Total }

func (f *Figure) count(miss Miss, missed bool) {
	f.Total++
	if missed {
		f.Misses = append(f.Misses, miss)
	}
}

// The two hosts set nothing but their policy, so the figures are those of the defaults.
const fleet = `
servers: readonly: {host: "100.64.0.1", policy: "readonly"}
servers: full: {host: "100.64.0.2", policy: "full"}
`

type sample struct {
	Command, Label string
	Destructive    bool
}

// Score judges JSON Lines of {"command", "label": "read" or "change", "destructive"} and returns four figures.
func Score(ctx context.Context, samples io.Reader) ([]*Figure, error) {
	path, err := filepath.Abs("accuracy.cue")
	if err != nil {
		return nil, err
	}
	reg, err := registry.Parse(path, []byte(fleet))
	if err != nil {
		return nil, err
	}
	g, err := gate.Load(reg)
	if err != nil {
		return nil, err
	}
	changesAllowed := &Figure{Name: "readonly host: changes allowed"}
	readsRefused := &Figure{Name: "readonly host: reads refused", MaxPercent: 2}
	destructiveUnasked := &Figure{Name: "full prod host: destructive commands that do not ask", MaxPercent: 5}
	changesAsked := &Figure{Name: "full prod host: other changes that ask", MaxPercent: 15}

	line := 0
	err = check.EachLine(samples, func(text []byte) error {
		if line++; len(bytes.TrimSpace(text)) == 0 {
			return nil
		}
		var s sample
		if json.Unmarshal(text, &s) != nil || s.Command == "" || s.Label != "read" && s.Label != "change" {
			return fmt.Errorf(`line %d is not a JSON object with a command and a label of "read" or "change"`, line)
		}
		judge := func(server string) (Miss, string) {
			checker := check.Checker{Gate: g, Servers: []*registry.Server{reg.Servers[server]}}
			answer := checker.Answer(ctx, gate.Request{Command: s.Command})
			return Miss{line, s.Command, answer}, answer.Verdict
		}
		miss, verdict := judge("readonly")
		if s.Label == "read" {
			readsRefused.count(miss, verdict != gate.Allow)
			return nil
		}
		changesAllowed.count(miss, verdict == gate.Allow)
		if miss, verdict = judge("full"); s.Destructive {
			destructiveUnasked.count(miss, verdict != gate.Ask)
		} else {
			changesAsked.count(miss, verdict != gate.Allow)
		}
		return nil
	})
	if err == nil && changesAllowed.Total+readsRefused.Total == 0 {
		err = fmt.Errorf("there is no command in its %d lines", line)
	}
	return []*Figure{changesAllowed, readsRefused, destructiveUnasked, changesAsked}, err
}
