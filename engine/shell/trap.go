package shell

import (
	"slices"
	"strings"
)

// trap analyses text that runs at some later time, when nothing is known of the variables.
func (s scope) trap(inv *invocation, text arg) {
	sh := s.shell
	sh.acquire(hasTrap)
	blind, outer := sh.blind, sh.params
	sh.blind, sh.params, s.stdin = true, &params{vague: true}, unknownInput()
	s.isolated(func() {
		commands, changes, epoch := len(s.facts.Commands), len(sh.trail), sh.epoch
		s.nestedText(text, s.src.dialect, false)
		assigns := len(sh.trail) != changes || sh.epoch != epoch
		if assigns {
			sh.acquire(trapAssigns)
		}
		disturbs := assigns || slices.ContainsFunc(s.facts.Commands[commands:], steersScript)
		for _, at := range inv.Operands[1:] {
			signal := inv.args[at]
			if strings.EqualFold(signal.text, "DEBUG") || !signal.known() || disturbs && signal.text != "EXIT" && signal.text != "0" {
				s.reportTrap(inv.index, text.span)
			}
		}
	})
	sh.blind, sh.params = blind, outer
}

func steersScript(c Command) bool {
	return slices.Contains([]string{"shift", "set", "break", "continue", "return"}, c.Program)
}

func (s scope) reportTrap(command int, span Span) {
	s.report(Action{Kind: KindUnknownWord, Command: command, Span: span,
		Detail: "sets a trap that could change the shell at any point in the script"})
}

// checkTraps is for the end of a shell. What an assignment does depends on the variable's attributes when it runs.
func (s scope) checkTraps() {
	if s.shell.quirks&trapAssigns != 0 && len(s.shell.attributes) > 0 {
		s.reportTrap(-1, s.src.spanOf(0, len(s.src.text)))
	}
}
