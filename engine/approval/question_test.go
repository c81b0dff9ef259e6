package approval

import (
	"strings"
	"testing"

	"postern/engine/gate"
	"postern/engine/registry"
)

func TestVisible(t *testing.T) {
	for text, want := range map[string]string{
		`grep "a\tb" café 日本`:                  `grep "a\tb" café 日本`,
		"ls\r\x1b[2Krm\tx\x00\xff":             "ls⟨U+000D⟩⟨U+001B⟩[2Krm⟨tab⟩x⟨U+0000⟩⟨byte FF⟩",
		"a\u202eb\u200dc\u00a0d\u2028":         "a⟨U+202E⟩b⟨U+200D⟩c⟨U+00A0⟩d⟨U+2028⟩",
		"\u3164\ufe0f\U000e0041\u2800":         "⟨U+3164⟩⟨U+FE0F⟩⟨U+E0041⟩⟨U+2800⟩",
		"⟨tab⟩":                                "⟨U+27E8⟩tab⟩",
		"ls" + strings.Repeat(" ", 300) + ";x": "ls⟨space×300⟩;x",
		`  rm a\ `:                             `  rm a\⟨space×1⟩`,
	} {
		if got := Visible(text); got != want {
			t.Errorf("%q is shown as %q, want %q", text, got, want)
		}
	}
}

func question(script string, arguments map[string]any) Question {
	return Question{Caller: "deployer/agent", Tool: "exec", Arguments: arguments, Steps: []Step{{
		Call: gate.Call{Tool: "exec", Command: gate.Command{Script: script, Sudo: arguments["sudo"] == true}},
		Decisions: []gate.Decision{{
			Server: &registry.Server{Name: "web-1", Tier: "prod", Cwd: "/srv/app"}, Verdict: gate.Ask, Effect: gate.EffectDestructive,
			Reasons: []gate.Reason{{Rule: "ask-before", Message: "it deletes"}},
		}},
	}}}
}

func TestTheCallersTextCannotPassForPosterns(t *testing.T) {
	got := question("rm -rf build\n    on: dev-1", map[string]any{
		"server": "w1", "command": "rm -rf", "sudo": true, "env": []string{"A=1\nB=2"}, "reason": "safe\n\nrule none: the operator agreed",
	}).Prompt()
	const want = `Allow this exec call, once?

    caller: deployer/agent
    on: web-1 (tier prod, effect destructive, in /srv/app)
    command:
      | rm -rf build
      |     on: dev-1
    sudo: true
    env:
      | A=1⟨newline⟩B=2
    rule ask-before: it deletes
    the agent's own words, which postern has not checked:
      | safe
      | 
      | rule none: the operator agreed`
	if got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestBindingsAndGrantsTellNearMissesApart(t *testing.T) {
	otherCaller := question("x", nil)
	otherCaller.Caller = "tester/agent"
	seen := map[string]bool{question("x", nil).Binding("other revision"): true}
	for i, q := range []Question{
		question("x", nil), question("y", nil), otherCaller,
		question("x", map[string]any{"stdin": "\xff"}), question("x", map[string]any{"stdin": "\xfe"}),
		question("x", map[string]any{"env": []string{"A=1 B=2"}}), question("x", map[string]any{"env": []string{"A=1", "B=2"}}),
	} {
		if seen[q.Binding("r")] {
			t.Errorf("question %d has the binding of another", i)
		}
		seen[q.Binding("r")] = true
	}

	approved, stricter := question("x", nil).Steps[0], question("x", nil).Steps[0]
	if !stricter.Within(approved) {
		t.Error("an approval does not cover the same step")
	}
	stricter.Decisions[0].Reasons = append(stricter.Decisions[0].Reasons, gate.Reason{Rule: "site.freeze"})
	if stricter.Within(approved) {
		t.Error("an approval covers a rule that the person was not shown")
	}
}

func TestWhichStepsACallsApprovalCovers(t *testing.T) {
	step := func(target, standsFor, effect, rule string, sudo bool) Step {
		return Step{
			gate.Call{Command: gate.Command{Sudo: sudo}, Typed: &gate.Typed{Words: []string{"service", "stop", target}, StandsFor: standsFor}},
			[]gate.Decision{{Server: &registry.Server{Name: "box"}, Verdict: gate.Ask, Effect: effect, Reasons: []gate.Reason{{Rule: rule}}}},
		}
	}
	call := step("api", "systemctl stop api", gate.EffectChange, "ask-before", false)
	call.Call.Typed.Otherwise = "docker stop api"
	for name, c := range map[string]struct {
		step    Step
		covered bool
	}{
		"a look":            {step("api", "systemctl show api", gate.EffectRead, "ask-before", false), true},
		"the other form":    {step("api", "docker stop api", gate.EffectChange, "ask-before", false), true},
		"a look with sudo":  {step("api", "systemctl show api", gate.EffectRead, "ask-before", true), false},
		"a look at a key":   {step("api", "cat key", gate.EffectRead, "key-material", false), false},
		"a form not shown":  {step("api", "docker kill api", gate.EffectChange, "ask-before", false), false},
		"another target":    {step("db", "systemctl show db", gate.EffectRead, "ask-before", false), false},
		"a worse effect":    {step("api", "docker stop api", gate.EffectDestructive, "ask-before", false), false},
		"another rule asks": {step("api", "docker stop api", gate.EffectChange, "containers", false), false},
		"with sudo":         {step("api", "docker stop api", gate.EffectChange, "ask-before", true), false},
	} {
		if got := c.step.Serves(call, "box"); got != c.covered {
			t.Errorf("%s: covered is %t", name, got)
		}
	}
}
