package service

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"postern/engine"
	"postern/engine/workload"
)

// settleTime is how long something that was started must stay up to count as healthy. systemd and Docker call a
// start a success as soon as the process exists.
const settleTime = 3 * time.Second

// verdict is a state, and how it compares with what the action is for.
type verdict struct {
	workload.State
	condition workload.Condition
	text      string
}

func worst(verdicts []verdict) (condition workload.Condition) {
	for _, v := range verdicts {
		condition = max(condition, v.condition)
	}
	return condition
}

// assess judges states for status and ps, which look once.
func (t *turn) assess(ctx context.Context, states []workload.State) []verdict {
	now := time.Now()
	if slices.ContainsFunc(states, func(s workload.State) bool { return s.Run().Restarts > 0 }) {
		clock := t.glance(ctx, step{text: "date +%s"})
		if seconds, err := strconv.ParseInt(strings.TrimSpace(clock.stdout), 10, 64); err == nil {
			now = time.Unix(seconds, 0)
		}
	}
	verdicts := t.compare(states)
	for i, state := range states {
		if state.Run().ID != "" {
			verdicts[i].condition, verdicts[i].text = workload.Assess(state, now)
		}
	}
	return verdicts
}

func (t *turn) compare(states []workload.State) []verdict {
	// A project may have one-off services, such as a migration, beside those that stay up.
	mayComplete := t.Kind == kindUnit && !t.reads() ||
		t.Kind == kindCompose && slices.ContainsFunc(states, func(s workload.State) bool { return !s.Stopped() })
	verdicts := make([]verdict, len(states))
	for i, state := range states {
		v := verdict{state, state.Condition(), state.String()}
		switch t.Action {
		case "pull":
			v.condition = workload.Good
		case "enable", "disable":
			enabled := state.(workload.Unit).Enabled
			byProxy := slices.Contains([]string{"indirect", "generated"}, enabled) // its sockets, or an init script
			v.condition = goodIf(byProxy || strings.HasPrefix(enabled, "enabled") == (t.Action == "enable"))
		case "down":
			v.condition = goodIf(!state.Exists())
		case "stop":
			if state.Stopped() || v.condition == workload.Good {
				v.condition = goodIf(state.Stopped())
			} else {
				v.condition = workload.Pending
			}
		default:
			if mayComplete && state.Completed() {
				v.condition, v.text = workload.Good, v.text+", completed"
			}
		}
		verdicts[i] = v
	}
	return verdicts
}

func goodIf(holds bool) workload.Condition {
	if holds {
		return workload.Good
	}
	return workload.Bad
}

func (t *turn) starts() bool {
	return slices.Contains([]string{"start", "restart", "reload", "up"}, t.Action)
}

// sighting is when a run was first seen.
type sighting struct {
	id string
	at time.Time
}

// await watches until the action has had its effect, has plainly not, or the wait is over. Unless patient, it looks once.
func (t *turn) await(ctx context.Context, patient bool) ([]verdict, *reading) {
	deadline, seen := time.Now().Add(t.Wait), map[string]sighting{}
	for pace := (engine.Pace{}); ; {
		states, failed := t.look(ctx)
		if failed != nil {
			return nil, failed
		}
		verdicts, settled := t.compare(states), time.Time{}
		if t.starts() {
			settled = followRuns(verdicts, seen)
		}
		until := deadline
		switch condition := worst(verdicts); {
		case !patient || condition == workload.Bad:
			return verdicts, nil
		case condition == workload.Good && settled.Before(deadline):
			until = settled
		}
		t.visit.Progress(fmt.Sprintf("%s is done; watching the state", t.Action))
		if !pace.Wait(ctx, until, false) {
			if ctx.Err() != nil {
				return nil, &reading{Answer: *t.refuse("cancelled", "the wait was cancelled")}
			}
			return verdicts, nil
		}
	}
}

// followRuns marks what has crashed since an earlier look, and returns when the youngest run will have settled.
func followRuns(verdicts []verdict, seen map[string]sighting) (settled time.Time) {
	for i := range verdicts {
		v, run := &verdicts[i], verdicts[i].Run()
		first, known := seen[run.Name]
		switch {
		case run.ID == "":
			continue
		case known && first.id != run.ID:
			v.condition, v.text = workload.Bad, v.text+"; it crashed and was restarted"
		case !known:
			first = sighting{run.ID, time.Now()}
			seen[run.Name] = first
		}
		if at := first.at.Add(settleTime); at.After(settled) {
			settled = at
		}
	}
	return settled
}
