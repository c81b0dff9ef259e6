# METADATA
# description: |
#   Gives the tests shell text as the real parser reads it. A Go test finds each literal that is passed to these
#   functions and keeps testdata/facts.json current: UPDATE_GOLDEN=1 go test ./engine/gate -run TestRegoFixtures
package postern.fixture_test

import data.postern.effects

actions(text) := {"shell": {"actions": data.testdata.actions[text]}}

script(text) := {"call": call, "shell": data.testdata.script[text]}

allow(text) := data.testdata.allow[text]

deny(text) := data.testdata.deny[text]

call := {
	"typed": [], "cwd": "", "container": "", "env": [],
	"stdin": false, "sudo": false, "pty": false, "detach": false,
}

# The input of the host rules.
on(settings, facts) := object.union_n([{"tool": "exec", "host": host}, facts, summary]) if {
	host := object.union({"policy": "full", "ask_before": "nothing", "allow": [], "deny": []}, settings)
	summary := effects.summary with input as facts
}
