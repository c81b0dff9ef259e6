package health

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"postern/engine/shell"
	"postern/engine/workload"
)

// This file has the probes of units and containers.

func named(check, target string) ([]string, error) {
	names, err := workload.Names(target)
	if err == nil && len(names) == 0 {
		err = fmt.Errorf("check %s needs a target: the name of a %[1]s, or several with commas between", check)
	}
	return names, err
}

// stateProbe asks a program for the states of some names, and the host for its clock.
func stateProbe(name string, names, command []string, parse func(string, *facts) []workload.State) probe {
	text := shell.Join(command)
	return probe{
		name: name, targets: names, standsFor: text, script: "p_ask states 5 " + text + "\np_section now date +%s",
		read: func(r reply, f *facts) finding {
			states := parse(r.get("states").text, f)
			if len(states) != len(names) {
				return r.get("states").trouble(command[0])
			}
			var now int64
			if _, err := fmt.Sscan(r.get("now").text, &now); err != nil {
				return r.get("now").trouble("date")
			}
			return assess(states, time.Unix(now, 0))
		},
	}
}

func assess(states []workload.State, now time.Time) finding {
	var lines, unwell []string
	for _, state := range states {
		condition, text := workload.Assess(state, now)
		if lines = append(lines, text); condition != workload.Good {
			unwell = append(unwell, state.Run().Name)
		}
	}
	switch {
	case len(states) == 1:
		return finding{Result: passIf(unwell == nil), Summary: lines[0]}
	case unwell == nil:
		return finding{Result: pass, Summary: fmt.Sprintf("all %d are healthy", len(states)), detail: lines}
	}
	return finding{Result: fail, Summary: "not healthy: " + someOf(unwell), detail: lines}
}

func unitProbe(target string) (probe, error) {
	names, err := named("unit", target)
	return stateProbe("unit", names, workload.ShowUnits(names), func(output string, f *facts) []workload.State {
		f.Units = workload.ParseUnits(output)
		return workload.States(f.Units)
	}), err
}

func containerProbe(target string) (probe, error) {
	names, err := named("container", target)
	return stateProbe("container", names, workload.InspectContainers(names), func(output string, f *facts) []workload.State {
		f.Containers = workload.ParseContainers(names, output)
		return workload.States(f.Containers)
	}), err
}

func failedProbe() probe {
	const command = workload.ListFailedUnits
	script := "if [ -d /run/systemd/system ]; then p_ask failed 5 " + command + "; else p_absent failed; fi"
	return probe{name: "failed", slow: true, standsFor: command, script: script, read: func(r reply, f *facts) finding {
		section := r.get("failed")
		if section.status != 0 {
			return section.trouble("systemd")
		}
		if f.FailedUnits = workload.ParseFailedUnits(section.text); len(f.FailedUnits) == 0 {
			return finding{Result: pass, Summary: "no unit has failed"}
		}
		found := finding{Result: fail, Summary: "failed units: " + someOf(f.FailedUnits)}
		if len(f.FailedUnits) > few {
			found.detail = f.FailedUnits[few:]
		}
		return found
	}}
}

// table is a docker command whose lines have the given columns.
func table(command string, columns ...string) (text string, rows func(output string) [][]string) {
	text = command + " --format " + shell.Quote("{{."+strings.Join(columns, `}}\t{{.`)+"}}")
	return text, func(output string) (rows [][]string) {
		for line := range strings.Lines(output) {
			if row := strings.Split(strings.TrimSuffix(line, "\n"), "\t"); len(row) == len(columns) {
				rows = append(rows, row)
			}
		}
		return rows
	}
}

type listedContainer struct {
	Name   string `json:"name"`
	Status string `json:"status"`
	Image  string `json:"image"`
	Ports  string `json:"ports,omitempty"`
}

// The ranks of a listed container, in the order in which they are shown.
const (
	rankUnwell = iota
	rankRunning
	rankStopped
)

func (c listedContainer) rank() int {
	switch {
	case strings.Contains(c.Status, "(unhealthy)"), strings.HasPrefix(c.Status, "Restarting"), c.Status == "Dead":
		return rankUnwell
	case strings.HasPrefix(c.Status, "Up") && !strings.Contains(c.Status, "(Paused)"):
		return rankRunning
	}
	return rankStopped
}

// containersProbe lists all containers or, if brief, those that are unwell and the latest that ended badly.
func containersProbe(brief bool) probe {
	command, rows := table("docker ps -a", "Names", "Status", "Image", "Ports")
	return probe{name: "containers", slow: true, standsFor: command, script: "p_ask containers 5 " + command, read: func(r reply, f *facts) finding {
		section := r.get("containers")
		if section.status != 0 {
			return section.trouble("docker")
		}
		var ranked [3][]string
		crashes := 0
		for _, row := range rows(section.text) {
			c := listedContainer{row[0], row[1], row[2], row[3]}
			ranked[c.rank()] = append(ranked[c.rank()], c.Name)
			crashed := strings.HasPrefix(c.Status, "Exited") && !strings.HasPrefix(c.Status, "Exited (0)")
			if crashed {
				crashes++
			}
			if !brief || c.rank() == rankUnwell || crashed && crashes <= few {
				f.Listed = append(f.Listed, c)
			}
		}
		slices.SortStableFunc(f.Listed, func(a, b listedContainer) int { return cmp.Compare(a.rank(), b.rank()) })

		found := finding{Result: pass, Summary: fmt.Sprintf("%d running, %d stopped", len(ranked[rankRunning]), len(ranked[rankStopped]))}
		if unwell := ranked[rankUnwell]; unwell != nil {
			found.Result, found.Summary = fail, "unhealthy or restarting: "+someOf(unwell)+"; "+found.Summary
		}
		for _, c := range f.Listed {
			found.detail = append(found.detail, strings.TrimSuffix(fmt.Sprintf("%s: %s, %s, %s", c.Name, c.Status, c.Image, c.Ports), ", "))
		}
		return found
	}}
}

type containerStats struct {
	Name          string `json:"name"`
	CPU           string `json:"cpu"`
	Memory        string `json:"memory"`
	MemoryPercent string `json:"memory_percent"`
	Network       string `json:"network"`
	Block         string `json:"block"`
	PIDs          string `json:"pids"`
}

func statsProbe(target string) (probe, error) {
	names, err := workload.Names(target)
	command, rows := table("docker stats --no-stream", "Name", "CPUPerc", "MemUsage", "MemPerc", "NetIO", "BlockIO", "PIDs")
	command += " " + shell.Join(names)
	return probe{name: "stats", targets: names, standsFor: command, script: "p_ask stats 15 " + command, read: func(r reply, f *facts) finding {
		section := r.get("stats")
		if section.status != 0 {
			return section.trouble("docker")
		}
		for _, row := range rows(section.text) {
			f.Stats = append(f.Stats, containerStats{row[0], row[1], row[2], row[3], row[4], row[5], row[6]})
		}
		slices.SortStableFunc(f.Stats, func(a, b containerStats) int { return cmp.Compare(percent(b.CPU), percent(a.CPU)) })
		found := finding{Result: pass, Summary: fmt.Sprintf("containers measured: %d", len(f.Stats))}
		for _, s := range f.Stats {
			found.detail = append(found.detail, fmt.Sprintf("%s: CPU %s, memory %s (%s), network in/out %s, disk read/written %s, pids %s",
				s.Name, s.CPU, s.Memory, s.MemoryPercent, s.Network, s.Block, s.PIDs))
		}
		return found
	}}, err
}

func percent(text string) (value float64) {
	_, _ = fmt.Sscanf(text, "%f", &value) // "--" is none
	return value
}
