// Package workload knows systemd units and Docker containers: which names are safe, the commands that report their
// state, and whether that state is healthy. The health and service tools share it.
package workload

import (
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"
)

// Condition says how a unit or container is doing.
type Condition int

// The conditions, best first. Pending may still turn out either way.
const (
	Good Condition = iota
	Pending
	Bad
)

// State is a unit's or a container's.
type State interface {
	// String is the state on one line, with nothing in it that differs between equally healthy hosts.
	String() string
	Condition() Condition
	Exists() bool
	Stopped() bool
	Completed() bool
	Run() Run
}

// Run is the current run of a unit or container.
type Run struct {
	Name     string
	ID       string // differs from one start to the next; empty if no process is running
	Since    time.Time
	Restarts int // automatic ones, since it was last started by hand
}

// restartGrace is how long a run that follows a crash must last to count as healthy.
const restartGrace = 5 * time.Second

// Flapping reports a run that follows a crash and is too young to trust. now is the host's clock.
func (r Run) Flapping(now time.Time) bool {
	return r.ID != "" && r.Restarts > 0 && now.Sub(r.Since) < restartGrace
}

// Assess judges a state that was seen once, at now on the host's clock, and describes it with its age.
func Assess(state State, now time.Time) (Condition, string) {
	condition, text, run := state.Condition(), state.String(), state.Run()
	if run.ID != "" && !run.Since.IsZero() {
		text += ", since " + run.Since.UTC().Format(time.RFC3339)
	}
	if run.Flapping(now) {
		return Bad, text + "; it crashed and was restarted a moment ago"
	}
	return condition, text
}

// States converts a list of units or containers.
func States[S State](list []S) []State {
	states := make([]State, len(list))
	for i, state := range list {
		states[i] = state
	}
	return states
}

const (
	mostNames   = 32
	longestName = 255
)

// Names splits a list at commas and spaces. None of the names can pass for an option, a pattern or a path.
func Names(list string) ([]string, error) {
	var names []string
	for _, name := range strings.FieldsFunc(list, func(r rune) bool { return r == ',' || unicode.IsSpace(r) }) {
		switch {
		case !isName(name):
			return nil, fmt.Errorf("target %.80q is not the name of a unit or container; give whole names such as nginx, "+
				"with no options, wildcards or paths", name)
		case slices.Contains(names, name):
			continue
		case len(names) == mostNames:
			return nil, fmt.Errorf("target has more than %d names; send them in several calls", mostNames)
		}
		names = append(names, name)
	}
	return names, nil
}

func isName(name string) bool {
	for i, r := range name {
		alphanumeric := r < unicode.MaxASCII && (unicode.IsLetter(r) || unicode.IsDigit(r))
		if !alphanumeric && (i == 0 || !strings.ContainsRune(`_.-@:\`, r)) {
			return false
		}
	}
	return len(name) <= longestName
}

func restarts(count int) string {
	if count == 0 {
		return ""
	}
	return fmt.Sprintf(", automatic restarts: %d", count)
}
