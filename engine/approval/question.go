// Package approval words what a person is asked, and what an agent is told of the answer.
package approval

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"postern/engine/gate"
	"postern/engine/result"
)

// What a client's dialog can be trusted to show whole.
const (
	maxPromptBytes = 3000
	maxPromptLines = 50
)

// Question is a call that needs approval.
type Question struct {
	Caller, Tool string
	Subject      string // of a gateway's caller
	Arguments    map[string]any
	Steps        []Step   // the call itself, then the further steps that need approval
	Done         []string // servers that the call has already changed, and will leave out
}

// Step is a command with the policy's decisions on it.
type Step struct {
	Call      gate.Call
	Decisions []gate.Decision
}

// Fits reports whether a client can show a prompt whole.
func Fits(prompt string) bool {
	return len(prompt) <= maxPromptBytes && strings.Count(prompt, "\n") < maxPromptLines
}

// Prompt shows all of the question. It is indented, so that a client that renders Markdown shows it as it is, and
// each line of the caller's text starts with a bar, so that none can pass for postern's.
func (q Question) Prompt() string {
	var p prompt
	fmt.Fprintf(&p, "Allow this %s call, once?\n\n", q.Tool)
	p.line("caller: %s", Visible(q.Caller))
	p.step(q.Steps[0])
	for _, name := range slices.Sorted(maps.Keys(q.Arguments)) {
		if !q.Steps[0].shows(name) && name != "reason" {
			p.argument(name, q.Arguments[name])
		}
	}
	p.reasons(q.Steps[0])
	for _, step := range q.Steps[1:] {
		p.line("and this further step:")
		p.step(step)
		p.reasons(step)
	}
	if len(q.Done) > 0 {
		p.line("already run, and now left out: %s", result.Ranges(q.Done))
	}
	if reason, given := q.Arguments["reason"]; given {
		p.argument("the agent's own words, which postern has not checked", reason)
	}
	return strings.TrimSuffix(p.String(), "\n")
}

// shows reports whether the step's own lines have an argument of the call.
func (s Step) shows(argument string) bool {
	switch argument {
	case "command", "args":
		return s.Call.Typed == nil
	case "sudo":
		return s.Call.Command.Sudo
	case "container":
		return s.Call.Command.Container != ""
	}
	return argument == "server" || argument == "tags"
}

type prompt struct{ strings.Builder }

func (p *prompt) line(format string, args ...any) { fmt.Fprintf(p, "    "+format+"\n", args...) }

func (p *prompt) quote(label, text string) {
	p.line("%s:", label)
	for line := range strings.SplitSeq(text, "\n") {
		p.line("  | %s", Visible(line))
	}
}

func (p *prompt) argument(name string, value any) {
	switch value := value.(type) {
	case string:
		p.quote(name, value)
	case []string:
		p.line("%s:", name)
		for _, item := range value {
			p.line("  | %s", Visible(item))
		}
	default:
		p.line("%s: %v", name, value)
	}
}

func (p *prompt) step(step Step) {
	var kinds []string
	servers := map[string][]string{}
	for _, d := range step.Decisions {
		kind := fmt.Sprintf("tier %s, effect %s", d.Server.Tier, d.Effect)
		if dir := step.Call.Command.Dir(d.Server); dir != "" {
			kind += ", in " + Visible(dir)
		}
		if d.Verdict == gate.Deny {
			kind = "denied, whatever you answer"
		}
		if servers[kind] == nil {
			kinds = append(kinds, kind)
		}
		servers[kind] = append(servers[kind], d.Server.Name)
	}
	for _, kind := range kinds {
		p.line("on: %s (%s)", result.Ranges(servers[kind]), kind)
	}
	if step.Call.Typed == nil {
		p.quote("command", step.Call.Command.Script)
	} else {
		p.quote("stands for", step.Call.Typed.StandsFor)
		if other := step.Call.Typed.Otherwise; other != "" {
			p.quote("or, depending on what the target is", other)
		}
	}
	// A typed tool may take these from the registry rather than its arguments.
	if container := step.Call.Command.Container; container != "" {
		p.line("container: %s", Visible(container))
	}
	if step.Call.Command.Sudo {
		p.line("sudo: true")
	}
}

func (p *prompt) reasons(step Step) {
	seen := map[string]bool{}
	for _, d := range step.Decisions {
		for _, reason := range d.Reasons {
			if text := reason.Rule + ": " + reason.Message; d.Verdict != gate.Deny && !seen[text] {
				seen[text] = true
				p.line("rule %s", Visible(text))
			}
		}
	}
}
