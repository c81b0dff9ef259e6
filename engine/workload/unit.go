package workload

import (
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Unit is the state of a systemd unit.
type Unit struct {
	Name       string `json:"name"` // its own, if it was asked for by an alias
	Load       string `json:"load"`
	Active     string `json:"active"`
	Sub        string `json:"sub"`
	Enabled    string `json:"enabled,omitempty"`
	Result     string `json:"result,omitempty"`
	ExitStatus int    `json:"exit_status,omitempty"`
	Restarts   int    `json:"restarts,omitempty"`

	properties map[string]string
}

const unitProperties = "Id,LoadState,ActiveState,SubState,UnitFileState,Type,Result,ExecMainCode,ExecMainStatus,NRestarts," +
	"MainPID,InvocationID,ActiveEnterTimestamp,ConditionResult,ConditionTimestampMonotonic," +
	"SuccessAction,FailureAction,StartLimitAction,Requires,Wants,BindsTo,Upholds,OnSuccess,OnFailure"

// UnitEnv is the variable with which [ShowUnits] must run, so that its times can be read.
const UnitEnv = "TZ=UTC"

// ShowUnits is the command whose output [ParseUnits] reads.
func ShowUnits(names []string) []string {
	words := []string{"systemctl", "show", "-p", unitProperties}
	for _, name := range names {
		words = append(words, FullUnitName(name)) // a bare number would be taken for a job
	}
	return words
}

// UnitType is the suffix of a unit's name, without the dot, or "" if the name leaves it out.
func UnitType(name string) string {
	types := []string{"service", "socket", "timer", "path", "target", "mount", "automount", "swap", "slice", "scope", "device"}
	if suffix := strings.TrimPrefix(path.Ext(name), "."); slices.Contains(types, suffix) {
		return suffix
	}
	return ""
}

// FullUnitName completes a name as systemctl does.
func FullUnitName(name string) string {
	if UnitType(name) == "" {
		return name + ".service"
	}
	return name
}

// ParseUnits returns the units in the order in which they were asked for.
func ParseUnits(output string) (units []Unit) {
	for block := range strings.SplitSeq(output, "\n\n") {
		p := map[string]string{}
		for line := range strings.Lines(block) {
			name, value, _ := strings.Cut(strings.TrimSpace(line), "=")
			p[name] = value
		}
		if p["Id"] == "" {
			continue
		}
		unit := Unit{
			Name: p["Id"], Load: p["LoadState"], Active: p["ActiveState"], Sub: p["SubState"],
			Enabled: p["UnitFileState"], Result: p["Result"], properties: p,
		}
		unit.ExitStatus, _ = strconv.Atoi(p["ExecMainStatus"]) // only services have these two
		unit.Restarts, _ = strconv.Atoi(p["NRestarts"])
		units = append(units, unit)
	}
	return units
}

// Exists is also true of a unit that still runs after its file was removed.
func (u Unit) Exists() bool { return u.Load != "not-found" || u.Active != "inactive" }

// Stopped reports that nothing of the unit runs.
func (u Unit) Stopped() bool { return u.Active == "inactive" || u.Active == "failed" }

// Completed reports a one-shot service that has done its work, or has not been asked to.
func (u Unit) Completed() bool {
	return u.properties["Type"] == "oneshot" && u.Active == "inactive" && u.Result == "success" && !u.skipped()
}

func (u Unit) skipped() bool {
	checked := u.properties["ConditionTimestampMonotonic"]
	return u.properties["ConditionResult"] == "no" && checked != "" && checked != "0"
}

// Condition is Good for an active unit.
func (u Unit) Condition() Condition {
	switch {
	case u.Active == "active":
		return Good
	case u.Stopped(), strings.Contains(u.Sub, "auto-restart"):
		return Bad
	}
	return Pending
}

// Run has no ID for a timer, a socket or a service whose work is done.
func (u Unit) Run() Run {
	run := Run{Name: u.Name, Restarts: u.Restarts}
	if u.Active == "active" && u.Sub == "running" && UnitType(u.Name) == "service" {
		// A reload may hand over to another main process, so that serves only where systemd is too old to give an id.
		if run.ID = u.properties["InvocationID"]; run.ID == "" {
			run.ID = u.properties["MainPID"]
		}
		run.Since, _ = time.Parse("Mon 2006-01-02 15:04:05 MST", u.properties["ActiveEnterTimestamp"]) // zero is unknown
	}
	return run
}

func (u Unit) String() string {
	if !u.Exists() {
		return u.Name + ": no such unit"
	}
	text := fmt.Sprintf("%s: %s (%s)", u.Name, u.Active, u.Sub)
	if u.Load != "loaded" && u.Load != u.Enabled {
		text += ", " + u.Load
	}
	if u.Enabled != "" {
		text += ", " + u.Enabled
	}
	if u.Result != "" && u.Result != "success" {
		text += ", result " + u.Result
		if u.ExitStatus != 0 {
			text += fmt.Sprintf(", status %d", u.ExitStatus)
		}
	}
	if u.Stopped() && u.skipped() {
		text += ", skipped because a start condition is not met"
	}
	return text + restarts(u.Restarts)
}

// ControlsHost names the setting by which running the unit can take the whole host down, or is empty.
func (u Unit) ControlsHost() string {
	for _, name := range []string{"SuccessAction", "FailureAction", "StartLimitAction"} {
		if action := u.properties[name]; action != "" && action != "none" {
			return name + "=" + action
		}
	}
	for _, name := range []string{"Requires", "Wants", "BindsTo", "Upholds", "OnSuccess", "OnFailure"} {
		for other := range strings.FieldsSeq(u.properties[name]) {
			if IsHostControl(other) {
				return name + "=" + other
			}
		}
	}
	return ""
}

// IsHostControl reports one of systemd's own units that stop, suspend or isolate the host.
func IsHostControl(name string) bool {
	name = FullUnitName(name)
	stem := strings.TrimSuffix(name, path.Ext(name))
	stem, own := strings.CutPrefix(stem, "systemd-")
	if !own && UnitType(name) != "target" {
		return stem == "rescue" || stem == "emergency"
	}
	return slices.Contains([]string{
		"reboot", "soft-reboot", "poweroff", "halt", "kexec", "exit", "shutdown", "final", "umount", "ctrl-alt-del",
		"sleep", "suspend", "hibernate", "hybrid-sleep", "suspend-then-hibernate", "rescue", "emergency", "factory-reset",
	}, stem)
}

// ListFailedUnits is the command whose output [ParseFailedUnits] reads.
const ListFailedUnits = "systemctl list-units --state=failed --plain --no-legend --full"

// ParseFailedUnits returns the units' names.
func ParseFailedUnits(output string) []string {
	names := []string{}
	for line := range strings.Lines(output) {
		if fields := strings.Fields(line); len(fields) > 3 && fields[2] == "failed" {
			names = append(names, fields[0])
		}
	}
	return names
}
