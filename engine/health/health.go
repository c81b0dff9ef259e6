// Package health checks a host, and answers pass or fail with the evidence. A check is a fixed script that takes
// one round trip, so it is safe under every host policy.
package health

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"slices"
	"strings"
	"time"

	"postern/engine"
	"postern/engine/gate"
	"postern/engine/shell"
)

// Check is what the caller asks.
type Check struct {
	Name, Target string // no Name is the triage summary
	Timeout      time.Duration
	Sudo, JSON   bool
}

// probe is one thing that can be looked at.
type probe struct {
	name      string
	targets   []string // as a tool: entry names them
	standsFor string
	script    string
	raw       bool // the script prints no sections, and its exit status and stderr count
	slow      bool // it asks a daemon, so in a summary it runs beside the others
	read      func(reply, *facts) finding
}

// reply is what a script gave.
type reply struct {
	sections
	stdout, stderr string
	status         int
	took           time.Duration
}

// plan is the probes that share a script.
type plan struct {
	words  []string
	probes []probe
	mark   string
	sudo   bool
}

// Request completes a request, whose servers are chosen, so that it makes the check.
func (c Check) Request(request engine.Request) (engine.Request, error) {
	c.Target = strings.TrimSpace(c.Target)
	probes, err := c.probes()
	if err != nil {
		return request, err
	}
	p := plan{words: []string{"health"}, probes: probes, mark: rand.Text()[:10], sudo: c.Sudo}
	if c.Name != "" {
		p.words = slices.Concat(p.words, []string{c.Name}, probes[0].targets)
	}
	request.Command, request.Typed = p.call()
	request.Perform = checker{c, p}.perform
	return request, nil
}

func (c Check) probes() ([]probe, error) {
	targeted := map[string]func() (probe, error){
		"http":      func() (probe, error) { return httpProbe(c.Target, c.connectLimit()) },
		"tcp":       func() (probe, error) { return tcpProbe(c.Target, c.connectLimit()) },
		"unit":      func() (probe, error) { return unitProbe(c.Target) },
		"container": func() (probe, error) { return containerProbe(c.Target) },
		"stats":     func() (probe, error) { return statsProbe(c.Target) },
		"disk":      func() (probe, error) { return diskProbe(c.Target) },
		"logs":      func() (probe, error) { return logsProbe(c.Target) },
	}
	if build, ok := targeted[c.Name]; ok {
		p, err := build()
		return []probe{p}, err
	}
	if c.Target != "" {
		return nil, fmt.Errorf("%s takes no target; leave it out, or set check to http, tcp, unit, container, stats, disk or logs",
			cmp.Or(c.Name, "the summary"))
	}
	if c.Name == "" {
		return []probe{uptimeProbe(), memProbe(), allDisksProbe(), failedProbe(), containersProbe(true)}, nil
	}
	for _, p := range []probe{pingProbe(), uptimeProbe(), memProbe(), failedProbe(), containersProbe(false)} {
		if p.name == c.Name {
			return []probe{p}, nil
		}
	}
	return nil, fmt.Errorf("there is no check named %q", c.Name)
}

// connectLimit is how long one try of an endpoint may take.
func (c Check) connectLimit() time.Duration {
	if c.Timeout == 0 {
		return 5 * time.Second
	}
	return min(c.Timeout+time.Second-1, 20*time.Second).Truncate(time.Second)
}

func (p plan) call() (gate.Command, *gate.Typed) {
	script := hostScript("bounded")
	if !p.probes[0].raw {
		script += "p_mark=" + p.mark + "\n" + hostScript("section")
	}
	var standsFor []string
	var first, beside string
	for i, probe := range p.probes {
		if i > 0 && probe.slow {
			beside += " | p_beside " + shell.Quote(probe.script)
		} else {
			first += probe.script + "\n"
		}
		standsFor = append(standsFor, probe.standsFor)
	}
	if beside == "" {
		script += first
	} else {
		script += hostScript("beside") + "{ p_lead " + shell.Quote(first) + beside + "; } 3>&1\n"
	}
	if !p.probes[0].raw {
		script += ":" // each section has its own status
	}
	return gate.Command{Script: script, Sudo: p.sudo}, &gate.Typed{Words: p.words, StandsFor: strings.Join(standsFor, "; "), Contained: true}
}
