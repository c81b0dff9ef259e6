// Package result turns what each server answered into one bounded block of text
// or JSON, in which remote output cannot pass for postern's own words.
package result

import (
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"postern/engine/output"
)

// Status says how a call ended on a server.
type Status string

// The statuses. Lost means that the command may have run, or may still be running.
const (
	Lost          Status = "lost"
	Failed        Status = "failed"
	TimedOut      Status = "timed_out"
	Unreachable   Status = "unreachable"
	Denied        Status = "denied"
	NeedsApproval Status = "needs_approval"
	Running       Status = "running"
	Skipped       Status = "skipped"
	OK            Status = "ok"
)

var mostUrgentFirst = []Status{Lost, Failed, TimedOut, Unreachable, Denied, NeedsApproval, Running, Skipped, OK}

// NoExitCode is the exit code of a command that did not run to its end.
const NoExitCode = -1

// Reason explains a status, or adds something that the caller should know.
type Reason struct {
	Rule    string `json:"rule"`
	Message string `json:"message"`
}

// Hint points to a better tool, with a call that is ready to make.
type Hint struct {
	Rule    string `json:"rule"`
	Tool    string `json:"tool"`
	Why     string `json:"why"`
	Example string `json:"example"`
}

// Answer is what one server said, or several that said the same.
type Answer struct {
	Servers        []string
	Status         Status
	ExitCode       int
	Signal         string
	Stdout, Stderr *output.Text // nil when nothing ran
	Duration       time.Duration
	Reasons        []Reason
	Verdict        string // Verdict and Effect are shown for a call that did not run
	Effect         string
	Terminal       bool         // the output came through a pty
	Confinement    *Confinement // nil unless a read ran
	Job            string
	Approval       string          // the id of the request that awaits the operator
	Cursor         string          // from which a later call goes on
	Fields         json.RawMessage `json:",omitempty"` // an object with the tool's own fields, for the JSON form
}

// Confinement says whether the host's kernel kept a read from writing files.
type Confinement struct {
	Confined bool
	// Remark is for the text form, and is empty if there is nothing to tell. For
	// an unconfined read it is the cause.
	Remark string
}

func (c *Confinement) suffix() string {
	switch {
	case c == nil || c.Remark == "":
		return ""
	case c.Confined:
		return " (confined: " + Plain([]byte(c.Remark)) + ")"
	}
	return " (unconfined: " + Plain([]byte(c.Remark)) + ")"
}

// Note adds a reason.
func (a *Answer) Note(rule, message string) { a.Reasons = append(a.Reasons, Reason{rule, message}) }

// Exited reports that the command started and ended by itself, with whatever status.
func (a *Answer) Exited() bool {
	return a.ExitCode != NoExitCode && !slices.ContainsFunc(a.Reasons, func(r Reason) bool { return r.Rule == "command" })
}

// Report is the result of one call.
type Report struct {
	Answers []Answer
	Hints   []Hint
	Notices []string // about postern itself, such as a broken registry edit
	DryRun  bool
	// Streamed is set when the output went straight to the caller, not into Answers.
	Streamed bool
	// LocalPaths is set for a caller at this machine's terminal, who can open a stored output's file.
	LocalPaths bool

	Limit Limit
	Store *output.Store // takes what does not fit
}

// CarriedOut reports whether the call did what was asked on at least one
// server. A command's own failure still counts.
func (r *Report) CarriedOut() bool {
	return slices.ContainsFunc(r.Answers, func(a Answer) bool {
		return a.Status == OK || a.Status == Failed || a.Status == TimedOut || a.Status == Running ||
			r.DryRun && a.Status == Skipped
	})
}

// Merge folds equal answers into one, and puts failures and odd ones out first.
func Merge(answers []Answer) []Answer {
	if len(answers) == 1 {
		return answers
	}
	var merged []Answer
	position := map[string]int{}
	for _, answer := range answers {
		key := answer.identity()
		i, seen := position[key]
		if !seen {
			position[key] = len(merged)
			merged = append(merged, answer)
			continue
		}
		if len(merged[i].Reasons) == len(answer.Reasons) && !slices.Equal(merged[i].Reasons, answer.Reasons) {
			merged[i].Reasons = append(slices.Clip(merged[i].Reasons), Reason{
				"alike", "that is for " + merged[i].Servers[0] + "; the others differ only in name and address",
			})
		}
		merged[i].Servers = append(merged[i].Servers, answer.Servers...)
		merged[i].Duration = max(merged[i].Duration, answer.Duration)
		answer.Stdout.Discard()
		answer.Stderr.Discard()
	}
	slices.SortStableFunc(merged, func(a, b Answer) int {
		return cmp.Or(
			cmp.Compare(slices.Index(mostUrgentFirst, a.Status), slices.Index(mostUrgentFirst, b.Status)),
			cmp.Compare(len(a.Servers), len(b.Servers)))
	})
	return merged
}

// facts are the names and values on the status line, other than the status.
func (a *Answer) facts() [][2]string {
	return [][2]string{{"signal", a.Signal}, {"verdict", a.Verdict}, {"effect", a.Effect}, {"approval", a.Approval}, {"job", a.Job}, {"cursor", a.Cursor}}
}

// whereabouts matches a hop's "(host:port)", and IPv4 and IPv6 addresses.
var whereabouts = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\(\S+:\d+\)|\d+(\.\d+){3}(:\d+)?|[\da-f]*(:[\da-f]*){2,}(\]:\d+)?|lookup \S+`)
})

// generalReasons leaves out of a failure to connect the name and address that it happened at. Otherwise a few dozen
// dead hosts would fill the result.
func (a *Answer) generalReasons() []Reason {
	if a.Status != Unreachable && a.Status != Denied {
		return a.Reasons
	}
	general := slices.Clone(a.Reasons)
	for i, reason := range general {
		message := whereabouts().ReplaceAllString(reason.Message, "")
		if hop, rest, _ := strings.Cut(message, ": "); strings.TrimSpace(hop) == a.Servers[0] {
			message = rest
		}
		general[i].Message = message
	}
	return general
}

// identity is equal for answers that differ only in server and duration.
func (a *Answer) identity() string {
	var key strings.Builder
	fmt.Fprintf(&key, "%s %d %q %q %s", a.Status, a.ExitCode, a.facts(), a.generalReasons(), a.Fields)
	if a.Confinement != nil {
		fmt.Fprint(&key, *a.Confinement)
	}
	for _, text := range []*output.Text{a.Stdout, a.Stderr} {
		if text != nil {
			fmt.Fprintf(&key, " %d %x", text.Size, text.Digest)
		}
	}
	return key.String()
}
