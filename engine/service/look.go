package service

import (
	"context"
	"slices"
	"strings"

	"postern/engine/result"
	"postern/engine/shell"
	"postern/engine/workload"
)

// look returns the targets' states, or the step that failed to give them.
func (t *turn) look(ctx context.Context) ([]workload.State, *reading) {
	switch t.Kind {
	case kindUnit:
		return t.lookAtUnits(ctx)
	case kindContainer:
		return t.lookAtContainers(ctx, t.names, t.Sudo)
	}
	return t.lookAtProject(ctx)
}

// lookAtUnits needs sudo only on a host without D-Bus.
func (t *turn) lookAtUnits(ctx context.Context) ([]workload.State, *reading) {
	s := step{text: shell.Join(workload.ShowUnits(t.names)), env: workload.UnitEnv}
	r := t.read(ctx, s, longestLook)
	if t.Sudo && r.Status == result.Failed && strings.Contains(r.stderr, "bus") && workload.Advice(r.stderr) == "" {
		s.sudo = true
		r = t.read(ctx, s, longestLook)
	}
	if units := workload.ParseUnits(r.stdout); len(units) == len(t.names) {
		return workload.States(units), nil
	}
	return nil, &r
}

// compose runs as the action does, since root and the account may have different engines.
func (t *turn) compose(ctx context.Context, words ...string) reading {
	return t.read(ctx, step{text: "docker compose " + shell.Join(words), sudo: t.Sudo}, longestLook)
}

func (t *turn) lookAtContainers(ctx context.Context, names []string, sudo bool) ([]workload.State, *reading) {
	r := t.read(ctx, step{text: shell.Join(workload.InspectContainers(names)), sudo: sudo}, longestLook)
	if containers := workload.ParseContainers(names, r.stdout+"\n"+r.stderr); containers != nil {
		return workload.States(containers), nil
	}
	return nil, &r
}

// project is the part of a Compose project that an order is about.
type project struct{ services, ids []string }

func (t *turn) findProject(ctx context.Context) *reading {
	found := project{services: t.names}
	if len(t.names) == 0 {
		// Containers of dropped services and of other profiles are no concern of this order.
		r := t.compose(ctx, "config", "--services")
		if r.Status != result.OK {
			return &r
		}
		found.services = strings.Fields(r.stdout)
	}
	r := t.compose(ctx, append([]string{"ps", "-a", "-q"}, t.names...)...)
	if r.Status != result.OK {
		return &r
	}
	found.ids = strings.Fields(r.stdout)
	if slices.ContainsFunc(found.ids, func(id string) bool { return strings.Trim(id, "0123456789abcdef") != "" }) {
		return &r
	}
	t.project = &found
	return nil
}

func (t *turn) lookAtProject(ctx context.Context) (states []workload.State, failed *reading) {
	if t.project == nil {
		if failed = t.findProject(ctx); failed != nil {
			return nil, failed
		}
	}
	if len(t.project.ids) > 0 {
		if states, failed = t.lookAtContainers(ctx, t.project.ids, t.Sudo); failed != nil {
			return nil, failed
		}
	}
	lacking := slices.Clone(t.project.services)
	states = slices.DeleteFunc(states, func(state workload.State) bool {
		c := state.(workload.Container)
		if c.OneOff || !slices.Contains(t.project.services, c.Service) {
			return true
		}
		lacking = slices.DeleteFunc(lacking, func(service string) bool { return service == c.Service })
		return false
	})
	// A service without a container may be scaled to none, which is no fault of an action on the whole project.
	if t.reads() || len(t.names) > 0 || len(states) == 0 {
		for _, service := range lacking {
			states = append(states, workload.Container{Name: service, Service: service, Status: workload.Missing})
		}
	}
	slices.SortFunc(states, func(a, b workload.State) int { return strings.Compare(a.Run().Name, b.Run().Name) })
	return states, nil
}
