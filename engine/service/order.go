// Package service acts on units, containers, Compose projects and whole hosts, and reports how they are afterwards.
// Each step is one command of plain words, so that a narrow sudoers rule can match it, and is judged by itself.
package service

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"postern/engine"
	"postern/engine/gate"
	"postern/engine/result"
	"postern/engine/shell"
	"postern/engine/workload"
)

// Order is what the caller asks.
type Order struct {
	Action, Target, Kind, Cwd string
	Wait                      time.Duration
	Confirm, Sudo, JSON       bool

	names []string
}

const (
	kindUnit      = "unit"
	kindContainer = "container"
	kindCompose   = "compose"
	kindHost      = "host"

	defaultWait = 2 * time.Minute
)

func actionsOf(kind string) []string {
	return map[string][]string{
		kindUnit:      {"status", "start", "stop", "restart", "reload", "enable", "disable"},
		kindContainer: {"status", "start", "stop", "restart"},
		kindCompose:   {"ps", "up", "down", "pull", "restart"},
		kindHost:      {"reboot"},
	}[kind]
}

// Request completes a request, whose servers are chosen, so that it carries the order out.
func (o Order) Request(request engine.Request) (engine.Request, error) {
	o.Target, o.Wait = strings.TrimSpace(o.Target), cmp.Or(o.Wait, defaultWait)
	o.inferKind()
	if o.Kind == kindHost && (o.Target == request.Server || o.Target == kindHost) {
		o.Target = ""
	}
	if err := o.check(); err != nil {
		return request, err
	}
	// Until its kind is known, the action is judged as a unit's. So it rolls, and is refused, like any change.
	request.Command, request.Typed = o.call(cmp.Or(o.Kind, kindUnit), o.names)
	if o.Kind == "" {
		request.Typed.Otherwise = shell.Join(o.command(kindContainer, o.names))
	}
	request.Perform = func(ctx context.Context, v *engine.Visit) result.Answer {
		if refusal, lacks := v.LacksShell(); lacks {
			return refusal
		}
		t := &turn{Order: o, visit: v, permitted: map[step]*engine.Visit{}}
		if o.Kind == kindHost {
			return t.reboot(ctx)
		}
		return t.perform(ctx)
	}
	return request, nil
}

// inferKind settles what the arguments alone can tell, and gives each action its kind's name for it.
func (o *Order) inferKind() {
	if o.Kind == "" {
		switch {
		case o.Action == "reboot":
			o.Kind = kindHost
		case slices.Contains([]string{"reload", "enable", "disable"}, o.Action):
			o.Kind = kindUnit
		case slices.Contains([]string{"up", "down", "pull", "ps"}, o.Action), o.Cwd != "":
			o.Kind = kindCompose
		}
	}
	switch {
	case o.Kind == kindHost && (o.Action == "" || o.Action == "restart"):
		o.Action = "reboot"
	case o.Kind == kindCompose && (o.Action == "" || o.Action == "status"):
		o.Action = "ps"
	case o.Action == "":
		o.Action = "status"
	}
	if o.Kind == kindCompose && o.Cwd == "" && strings.IndexAny(o.Target, "/~") == 0 {
		o.Cwd, o.Target = o.Target, ""
	}
}

func (o *Order) check() (err error) {
	if o.names, err = workload.Names(o.Target); err != nil {
		return err
	}
	switch actions := actionsOf(cmp.Or(o.Kind, kindContainer)); {
	case !slices.Contains(actions, o.Action):
		return fmt.Errorf("kind %s has no action %s; it has %s (and a call with cwd and no kind is for compose)",
			o.Kind, o.Action, strings.Join(actions, ", "))
	case o.Kind == kindHost && len(o.names) > 0:
		return errors.New("a reboot takes no target, as it restarts the whole of each selected server; leave it out, or use action restart with another kind")
	case o.Kind == kindHost && !o.Confirm:
		return errors.New("a reboot interrupts everything on the server; call again with confirm: true if that is meant")
	case o.Kind != kindHost && o.Kind != kindCompose && len(o.names) == 0:
		return fmt.Errorf("%s needs a target, the name of a unit or container; for a whole Compose project, set kind to compose", o.Action)
	case o.Kind == kindUnit:
		return o.checkUnitNames(o.names)
	}
	return nil
}

// checkUnitNames refuses to change the units that do more than run one program.
func (o *Order) checkUnitNames(names []string) error {
	for _, name := range names {
		kind := workload.UnitType(workload.FullUnitName(name))
		switch {
		case o.reads():
		case workload.IsHostControl(name):
			return fmt.Errorf("%s takes the whole host down; for a reboot, use action reboot", name)
		case !slices.Contains([]string{"service", "socket", "timer", "path"}, kind):
			return fmt.Errorf("%s is a %s, which can affect any number of other units; name services, sockets, timers or paths, or use exec", name, kind)
		}
	}
	return nil
}

func (o *Order) reads() bool { return o.Action == "status" || o.Action == "ps" }

// command is the action as a person would type it, which is what a sudoers rule names.
func (o *Order) command(kind string, names []string) []string {
	words := []string{"systemctl", o.Action}
	switch {
	case kind == kindHost:
		words = []string{"reboot"}
	case kind == kindContainer && o.reads():
		words = []string{"docker", "container", "inspect"}
	case kind == kindContainer:
		words = []string{"docker", o.Action}
	case kind == kindCompose && o.Action == "up":
		words = []string{"docker", "compose", "up", "-d"}
	case kind == kindCompose:
		words = []string{"docker", "compose", o.Action}
	}
	return append(words, names...)
}

// call runs the action on the names as they were given, and has it judged as one on the real names.
func (o *Order) call(kind string, realNames []string) (gate.Command, *gate.Typed) {
	command := gate.Command{Script: shell.Join(o.command(kind, o.names)), Cwd: o.composeFolder(), Sudo: o.Sudo}
	return command, &gate.Typed{Words: o.words(realNames), StandsFor: shell.Join(o.command(kind, realNames))}
}

func (o *Order) words(names []string) []string {
	return append([]string{"service", o.Action}, names...)
}

func (o *Order) composeFolder() string {
	if o.Kind == kindCompose {
		return o.Cwd
	}
	return ""
}
