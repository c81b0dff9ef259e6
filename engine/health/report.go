package health

import (
	"fmt"
	"slices"
	"strings"

	"postern/engine"
	"postern/engine/result"
	"postern/engine/workload"
)

// outcome is what a probe found.
type outcome string

// A check that was asked for by name fails unless it passes. The summary fails only on a fault: it shows what it
// could not find out, and leaves out what the host does not have.
const (
	pass    outcome = "pass"
	fail    outcome = "fail"
	unknown outcome = "unknown"
	absent  outcome = "absent"
)

func passIf(good bool) outcome {
	if good {
		return pass
	}
	return fail
}

// finding is a probe's verdict, with its evidence.
type finding struct {
	Check   string  `json:"check"`
	Result  outcome `json:"result"`
	Summary string  `json:"summary"`

	detail []string // for the text form; the JSON form has the facts
	quoted string   // the host's own text, which both forms give as stdout
}

// facts are the figures behind the findings.
type facts struct {
	LatencyMS     *int64               `json:"latency_ms,omitempty"`
	UptimeSeconds int64                `json:"uptime_seconds,omitempty"`
	Load          []float64            `json:"load,omitempty"`
	CPUs          int                  `json:"cpus,omitempty"`
	Memory        *memory              `json:"memory,omitempty"`
	HTTPStatus    int                  `json:"http_status,omitempty"`
	Disks         []disk               `json:"disks,omitempty"`
	FailedUnits   []string             `json:"failed_units,omitempty"`
	Units         []workload.Unit      `json:"units,omitempty"`
	Containers    []workload.Container `json:"containers,omitempty"`
	Listed        []listedContainer    `json:"container_list,omitempty"`
	Stats         []containerStats     `json:"stats,omitempty"`

	body string // the start of an HTTP response's
}

// report is the outcome of one try.
type report struct {
	Passed bool      `json:"passed"`
	Checks []finding `json:"checks"`
	facts

	summary bool
}

func (r report) passed() bool {
	return len(r.Checks) > 0 && !slices.ContainsFunc(r.Checks, func(f finding) bool {
		return f.Result == fail || f.Result != pass && !r.summary
	})
}

func (r report) answer(v *engine.Visit, asJSON bool) result.Answer {
	answer := v.Verdict(r.passed())
	var text strings.Builder
	for i := range r.Checks {
		f := &r.Checks[i]
		if !r.summary && f.Result != pass {
			f.Result = fail
		}
		if !asJSON {
			fmt.Fprintf(&text, "%s %s: %s\n", strings.ToUpper(string(f.Result)), f.Check, f.Summary)
			for _, line := range f.detail {
				text.WriteString("  " + line + "\n")
			}
		}
		for line := range strings.Lines(f.quoted) {
			if !asJSON {
				text.WriteString("  ")
			}
			text.WriteString(strings.TrimRight(line, "\r\n") + "\n")
		}
	}
	_, _ = fmt.Fprint(v.Stdout, text.String()) // a caller that has gone needs no answer
	if !asJSON {
		return answer
	}

	r.Passed = r.passed()
	whole := result.Encode(r)
	for answer.Fields = whole; !v.Room().Holds(answer.Fields) && r.halve(); {
		answer.Fields = result.Encode(r)
	}
	if len(answer.Fields) < len(whole) {
		answer.Note("more", "the lists are cut short to fit, and start with the worst; the text form has them whole")
	}
	return answer
}

// halve shortens the lists, and reports whether any could be.
func (f *facts) halve() bool {
	return slices.Contains([]bool{
		halve(&f.Disks), halve(&f.FailedUnits), halve(&f.Units), halve(&f.Containers), halve(&f.Listed), halve(&f.Stats),
	}, true)
}

func halve[T any](list *[]T) bool {
	if len(*list) < 2 {
		return false
	}
	*list = (*list)[:len(*list)/2]
	return true
}

const few = 8

// someOf names the first few of a list.
func someOf(names []string) string {
	if len(names) > few {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:few], ", "), len(names)-few)
	}
	return strings.Join(names, ", ")
}
