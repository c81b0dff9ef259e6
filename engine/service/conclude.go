package service

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"postern/engine/result"
	"postern/engine/shell"
	"postern/engine/workload"
)

const (
	logLines = "15"
	mostLogs = 3
)

// outcome is the tool's share of the JSON form.
type outcome struct {
	Kind       string               `json:"kind"`
	Units      []workload.Unit      `json:"units,omitempty"`
	Containers []workload.Container `json:"containers,omitempty"`
}

// conclude adds the states to the action's answer, and fails it if they are not what the action is for.
func (t *turn) conclude(ctx context.Context, answer result.Answer, verdicts []verdict) result.Answer {
	slices.SortStableFunc(verdicts, func(a, b verdict) int { return cmp.Compare(b.condition, a.condition) })
	if condition := worst(verdicts); condition != workload.Good && answer.Status == result.OK {
		answer.Status, answer.ExitCode = result.Failed, 1
		answer.Note("state", t.shortfall(condition))
	}
	if t.assumed {
		answer.Note("kind", "taken for a unit, as Docker could not be asked about a container of that name")
	}
	if t.JSON {
		for shown := len(verdicts); ; shown /= 2 {
			if answer.Fields = t.fields(verdicts[:shown]); shown <= 1 || t.visit.Room().Holds(answer.Fields) {
				if shown < len(verdicts) {
					answer.Note("more", "the list is cut short to fit, and starts with the worst; the text form has it whole")
				}
				break
			}
		}
	} else {
		for _, v := range verdicts {
			fmt.Fprintln(t.visit.Stdout, v.text)
		}
	}

	logs := 0
	for _, v := range verdicts {
		// A reload that fails leaves the unit running, and the reason in its log.
		if unwell := v.condition != workload.Good || answer.Status != result.OK && len(verdicts) == 1; unwell && v.Exists() && logs < mostLogs {
			t.showLog(ctx, v.State)
			logs++
		}
	}
	return answer
}

func (t *turn) shortfall(condition workload.Condition) string {
	switch {
	case t.reads():
		return "not healthy"
	case condition == workload.Pending:
		return fmt.Sprintf("%s succeeded, but the state had not settled after %v; wait for it with health and a timeout", t.Action, t.Wait)
	case t.starts():
		return t.Action + " succeeded, but the target did not stay healthy"
	}
	return t.Action + " succeeded, but the state is not what it should be"
}

func (t *turn) fields(verdicts []verdict) []byte {
	o := outcome{Kind: t.Kind}
	for _, v := range verdicts {
		switch state := v.State.(type) {
		case workload.Unit:
			o.Units = append(o.Units, state)
		case workload.Container:
			o.Containers = append(o.Containers, state)
		}
	}
	return result.Encode(o)
}

func (t *turn) showLog(ctx context.Context, state workload.State) {
	name, out := state.Run().Name, t.visit.Stdout
	var r reading
	if container, ok := state.(workload.Container); ok {
		s := step{text: shell.Join([]string{"docker", "logs", "--timestamps", "--tail", logLines, name}), sudo: t.Sudo}
		if r = t.glance(ctx, s); r.Status == result.OK {
			// Docker keeps the two streams apart, and its timestamps sort as text.
			r.stdout = strings.Join(slices.SortedStableFunc(strings.Lines(r.stdout+r.stderr), func(a, b string) int {
				return strings.Compare(a[:strings.IndexByte(a, ' ')+1], b[:strings.IndexByte(b, ' ')+1])
			}), "")
			if container.LastProbe != "" {
				fmt.Fprintf(out, "last health check of %s:\n%s\n", name, container.LastProbe)
			}
		}
	} else {
		s := step{text: shell.Join([]string{"journalctl", "--no-pager", "-q", "-o", "short-iso", "-n", logLines, "-u", name})}
		// Without the right group the journal looks empty.
		if r = t.glance(ctx, s); r.stdout == "" && t.Sudo {
			s.sudo = true
			r = t.glance(ctx, s)
		}
	}
	switch {
	case r.Status != result.OK:
		fmt.Fprintf(out, "the log of %s could not be read; the account or the policy may not allow it\n", name)
	case r.stdout == "" && !t.Sudo:
		fmt.Fprintf(out, "%s has no log lines that the account can see; sudo may show more\n", name)
	case r.stdout == "":
		fmt.Fprintf(out, "%s has no log lines\n", name)
	default:
		fmt.Fprintf(out, "last log lines of %s:\n%s\n", name, strings.TrimSuffix(r.stdout, "\n"))
	}
}
