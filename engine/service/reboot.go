package service

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"postern/engine"
	"postern/engine/result"
	"postern/engine/workload"
)

// readBoot prints the boot id, then whatever systemd has to say.
const readBoot = "cat /proc/sys/kernel/random/boot_id && { systemctl is-system-running && exit; " + workload.ListFailedUnits + "; true; }"

// promptly is how soon a host that is up answers on an open connection. One that has lost power never closes it.
const promptly = 5 * time.Second

// boot is what a host says of its present boot.
type boot struct {
	id, state string // the state is systemd's, or empty
	failed    []string
}

// rebootOutcome is the tool's share of the JSON form.
type rebootOutcome struct {
	Kind     string `json:"kind"`
	Rebooted bool   `json:"rebooted"`
	CameBack bool   `json:"came_back"`
	// From the old boot's last answer to the new one's first, in seconds.
	Downtime     float64  `json:"downtime"`
	BootIDBefore string   `json:"boot_id_before"`
	BootID       string   `json:"boot_id,omitempty"`
	State        string   `json:"state,omitempty"`
	FailedUnits  []string `json:"failed_units,omitempty"` // those that had not failed before
}

func (t *turn) readBoot(ctx context.Context, fresh bool) (boot, reading) {
	limit := promptly
	if fresh {
		limit += time.Duration(t.visit.Registry().Limits.ConnectSeconds) * time.Second
	}
	r := t.read(ctx, step{text: readBoot, fresh: fresh}, limit)
	id, rest, _ := strings.Cut(r.stdout, "\n")
	if r.Status != result.OK || len(id) != 36 || strings.Trim(id, "0123456789abcdef-") != "" {
		return boot{}, r
	}
	state, _, _ := strings.Cut(rest, "\n")
	return boot{id, fmt.Sprintf("%.20s", state), workload.ParseFailedUnits(rest)}, r
}

// starting includes the time in which systemd, which answered in the boot before, cannot be asked yet.
func (b boot) starting(before boot) bool {
	return b.state == "initializing" || b.state == "starting" ||
		slices.Contains([]string{"running", "degraded"}, before.state) && slices.Contains([]string{"", "unknown", "offline"}, b.state)
}

func (t *turn) reboot(ctx context.Context) result.Answer {
	if refusal, allowed := t.permit(ctx, step{text: readBoot, fresh: true}); !allowed {
		return refusal // now, rather than with the host down
	}
	if answer, connected := t.visit.Reach(ctx); !connected {
		return answer
	}
	before, r := t.readBoot(ctx, false)
	if before.id == "" {
		answer := t.failure(&r)
		answer.Note("boot-id", "nothing ran: without Linux's boot id a reboot cannot be proven")
		return answer
	}
	outcome := rebootOutcome{Kind: kindHost, BootIDBefore: before.id}
	deadline := time.Now().Add(t.Wait)

	// The command may end in any way as the host goes down, or never answer. Only a plain refusal counts.
	brief, cancel := context.WithTimeout(ctx, longestLook)
	answer := t.act(brief, t.visit)
	cancel()
	const signalled = 128
	if answer.Status == result.Unreachable || answer.Status == result.Denied || answer.Status == result.Failed && answer.ExitCode < signalled {
		if answer.ExitCode == 127 && !t.Sudo {
			answer.Note("advice", "reboot is usually only on root's PATH; set sudo")
		}
		return t.concludeReboot(answer, outcome)
	}
	answer = t.awaitBoot(ctx, before, deadline, &outcome)
	return t.concludeReboot(answer, outcome)
}

// awaitBoot waits for another boot id, and then for systemd to finish starting.
func (t *turn) awaitBoot(ctx context.Context, before boot, deadline time.Time, outcome *rebootOutcome) result.Answer {
	var now boot
	var r reading
	lastSeen, away := time.Now(), false
	for pace := (engine.Pace{}); pace.Wait(ctx, deadline, away) || r.Status == ""; {
		now, r = t.readBoot(ctx, away)
		switch away = now.id == ""; {
		case away:
			t.visit.Progress("the host is down; waiting for it")
			continue
		case now.id == before.id:
			lastSeen = time.Now()
			continue
		case !outcome.Rebooted:
			outcome.Rebooted, outcome.CameBack, outcome.Downtime = true, true, secondsSince(lastSeen)
		}
		outcome.BootID, outcome.State = now.id, now.state
		if !now.starting(before) {
			break
		}
	}

	outcome.FailedUnits = slices.DeleteFunc(now.failed, func(unit string) bool { return slices.Contains(before.failed, unit) })
	outcome.FailedUnits = outcome.FailedUnits[:min(len(outcome.FailedUnits), 20)]
	switch {
	case away:
		if outcome.CameBack = false; !outcome.Rebooted {
			outcome.Downtime = secondsSince(lastSeen)
		}
		answer := t.refuse("not-back", fmt.Sprintf("the reboot was sent, but the host was not back after %v; do not repeat it, "+
			"but wait with health (check ping and a timeout)", time.Since(deadline.Add(-t.Wait)).Round(time.Second)))
		answer.Reasons = append(answer.Reasons, r.Reasons...)
		return *answer
	case !outcome.Rebooted:
		return *t.refuse("not-rebooted", "the reboot was sent, but the host still answers with its old boot id; it may yet go down")
	case now.starting(before):
		return *t.refuse("state", "the host is back, but had not finished starting when the wait ended")
	case len(outcome.FailedUnits) > 0 || now.state == "maintenance":
		return *t.refuse("state", "the host is back, but not as healthy as it was")
	}
	return t.visit.Verdict(true)
}

func secondsSince(t time.Time) float64 { return float64(time.Since(t).Milliseconds()/100) / 10 }

func (t *turn) concludeReboot(answer result.Answer, o rebootOutcome) result.Answer {
	if t.JSON {
		answer.Fields = result.Encode(o)
		return answer
	}
	out := t.visit.Stdout
	fmt.Fprintf(out, "rebooted=%t came_back=%t downtime=%gs\n", o.Rebooted, o.CameBack, o.Downtime)
	if o.Rebooted {
		fmt.Fprintf(out, "boot id: was %s, is %s\n", o.BootIDBefore, o.BootID)
	}
	if o.State != "" {
		fmt.Fprintln(out, "systemd: "+o.State)
	}
	if len(o.FailedUnits) > 0 {
		fmt.Fprintln(out, "newly failed units: "+strings.Join(o.FailedUnits, ", "))
	}
	return answer
}
