package health

import (
	"context"
	"fmt"
	"slices"
	"time"

	"postern/engine"
	"postern/engine/gate"
	"postern/engine/result"
)

const (
	// longestTry ends a script on a host that has no `timeout` to bound its parts.
	longestTry = 30 * time.Second
	// shortestTry is the time that a try gets even if the caller's timeout is nearly up.
	shortestTry = 2 * time.Second
)

// checker makes a check on each server.
type checker struct {
	Check
	plan plan
}

func (c checker) perform(ctx context.Context, v *engine.Visit) result.Answer {
	if refusal, lacks := v.LacksShell(); lacks {
		return refusal
	}
	if c.Name == "" {
		v = c.addRecentErrors(ctx, v)
	}
	started := time.Now()
	deadline := started.Add(c.Timeout)
	report, answer := c.try(ctx, v, longestTry)
	for pace := (engine.Pace{}); !report.passed() && answer.Status != result.Denied; {
		v.Progress("waiting for the check to pass")
		if !pace.Wait(ctx, deadline, answer.Status == result.Unreachable) {
			break
		}
		// A try that the deadline cut short says less than the one before it.
		if next, nextAnswer := c.try(ctx, v, min(longestTry, max(time.Until(deadline), shortestTry))); nextAnswer.Status != result.TimedOut {
			report, answer = next, nextAnswer
		}
	}
	if len(report.Checks) > 0 {
		// A page is content, which a policy that allows only health does not give away.
		if report.body != "" && v.Allows(ctx, gate.Command{Script: c.plan.probes[0].standsFor}, nil) {
			report.Checks[0].quoted = report.body
		}
		answer = report.answer(v, c.JSON)
	}
	if c.Timeout > 0 && !report.passed() && !time.Now().Before(deadline) {
		answer.Note("timeout", fmt.Sprintf("the check did not pass within %v; this is its last result", c.Timeout))
	}
	return answer
}

// addRecentErrors puts log lines in the summary where the policy would allow the logs check.
func (c *checker) addRecentErrors(ctx context.Context, v *engine.Visit) *engine.Visit {
	wider := c.plan
	wider.words, wider.probes = []string{"health", "logs"}, append(slices.Clip(wider.probes), recentErrorsProbe())
	command, typed := wider.call()
	if !v.Allows(ctx, command, typed) {
		return v
	}
	next, _ := v.Then(ctx, command, typed)
	if next == nil {
		return v
	}
	c.plan = wider
	return next
}

// try runs the script once. If it did not run, the report is empty and the answer says why.
func (c checker) try(ctx context.Context, v *engine.Visit, limit time.Duration) (report, result.Answer) {
	if c.plan.probes[0].raw || c.Name == "ping" {
		// These report a latency, which should leave out the login.
		if answer, connected := v.Reach(ctx); !connected {
			return report{}, answer
		}
	}
	started := time.Now()
	stdout, stderr, answer := v.Read(ctx, limit)
	r := reply{parseSections(stdout, c.plan.mark), stdout, stderr, answer.ExitCode, time.Since(started)}
	// A script that had to be stopped has still shown which part hangs.
	if stopped := answer.Status == result.TimedOut || answer.Status == result.Lost && r.took >= limit; ctx.Err() != nil || !answer.Exited() && !stopped {
		return report{}, answer
	}

	found := report{summary: c.Name == ""}
	for _, probe := range c.plan.probes {
		finding := probe.read(r, &found.facts)
		finding.Check = probe.name
		if finding.Result != absent || !found.summary {
			found.Checks = append(found.Checks, finding)
		}
	}
	return found, answer
}
