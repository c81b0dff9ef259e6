package service

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"postern/engine/result"
	"postern/engine/workload"
)

// prepare settles the kind and returns the states before the action, or the reason not to go on.
func (t *turn) prepare(ctx context.Context) (before []workload.State, refusal *result.Answer) {
	if t.Kind == "" {
		if before, refusal = t.detect(ctx); refusal != nil {
			return nil, refusal
		}
	} else if t.Kind != kindCompose || t.reads() {
		var failed *reading
		// A sudoers rule may allow a Docker action and nothing else. A unit must be looked at first.
		if before, failed = t.look(ctx); failed != nil && (t.reads() || t.Kind == kindUnit || !failed.declined()) {
			return nil, new(t.failure(failed))
		}
	}
	if missing := namesOf(before, false); len(missing) > 0 && !t.reads() {
		return nil, t.refuse("not-found", fmt.Sprintf("nothing ran: there is no %s named %s", t.Kind, strings.Join(missing, ", ")))
	}
	if t.Kind == kindUnit && !t.reads() {
		if err := t.checkUnits(before); err != nil {
			return nil, new(t.visit.Answer(result.Denied, result.Reason{Rule: "unit", Message: err.Error()}))
		}
	}
	return before, nil
}

// declined reports a step that the policy or the host turned down, rather than one that hung or was lost.
func (r *reading) declined() bool { return r.Exited() || r.Status == result.Denied && r.Effect != "" }

// checkUnits goes by what systemd says, since a harmless name can be an alias.
func (t *turn) checkUnits(states []workload.State) error {
	for _, state := range states {
		unit := state.(workload.Unit)
		if err := t.checkUnitNames([]string{unit.Name}); err != nil {
			return err
		}
		if setting := unit.ControlsHost(); setting != "" && t.Action != "disable" {
			return fmt.Errorf("%q has %q, so it can take the whole host down; use exec if that is meant", unit.Name, setting)
		}
	}
	return nil
}

// detect finds whether the names are units or containers. It never guesses between the two.
func (t *turn) detect(ctx context.Context) ([]workload.State, *result.Answer) {
	units, unitsFailed := t.lookAtUnits(ctx)
	if unitsFailed != nil && !unitsFailed.declined() {
		return nil, new(t.failure(unitsFailed))
	}
	containers, dockerFailed := t.seekContainers(ctx)
	if dockerFailed != nil && !dockerFailed.declined() {
		answer := t.failure(dockerFailed)
		answer.Note("kind", "nothing ran, as the target could be a container; set kind")
		return nil, &answer
	}

	asUnits, asContainers := namesOf(units, true), namesOf(containers, true)
	switch {
	case len(asUnits) > 0 && len(asContainers) > 0:
		return nil, t.refuse("ambiguous", fmt.Sprintf("nothing ran: the target names both a unit (%s) and a container (%s); "+
			"set kind to unit or container", strings.Join(asUnits, ", "), strings.Join(asContainers, ", ")))
	case len(asUnits) > 0:
		t.Kind, t.assumed = kindUnit, dockerFailed != nil
		return units, nil
	case len(asContainers) > 0:
		t.Kind = kindContainer
		return containers, nil
	case dockerFailed != nil:
		answer := t.failure(dockerFailed)
		answer.Note("kind", "nothing ran: no unit has this name, and Docker could not be asked; set kind if it is a container")
		return nil, &answer
	}
	return nil, t.refuse("not-found", fmt.Sprintf("nothing ran: there is no unit or container named %s; "+
		"for a Compose service, give its project's folder as cwd", strings.Join(t.names, ", ")))
}

// seekContainers is lookAtContainers for a host that may have no Docker, or a sudoers rule for the action alone.
func (t *turn) seekContainers(ctx context.Context) ([]workload.State, *reading) {
	// A needless sudo could be reported to the administrator as an attempt.
	if t.Sudo && t.glance(ctx, step{text: "command -v docker"}).Status == result.Failed {
		return nil, nil
	}
	containers, failed := t.lookAtContainers(ctx, t.names, t.Sudo)
	if failed != nil && t.Sudo && failed.declined() {
		if containers, _ = t.lookAtContainers(ctx, t.names, false); containers != nil {
			return containers, nil
		}
	}
	if failed != nil && failed.ExitCode == 127 {
		return nil, nil
	}
	return containers, failed
}

// namesOf lists those that exist, or those that do not.
func namesOf(states []workload.State, existing bool) (names []string) {
	for _, state := range states {
		if name := state.Run().Name; state.Exists() == existing && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}
