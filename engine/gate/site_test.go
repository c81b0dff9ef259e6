package gate

import (
	"slices"
	"strings"
	"testing"
	"time"

	"postern/hints"
	"postern/policy"
	"postern/schema"
)

const withSite = fleet + `policyDirs: ["site"]`

func TestSiteRulesTighten(t *testing.T) {
	t.Parallel()
	g := load(t, withSite,
		"site/rules.rego", "\ufeffpackage site.rules\r\nimport data.lib\r\n"+`
			deny contains "not for bots" if { input.caller == "bot"; input.time.weekday == "Friday"; input.time.hour == 9 }
			ask contains {"rule": "look-first", "message": input.server.name} if lib.runs("id")
			allow := true`,
		"site/deep/lib.rego", `package lib
			runs(program) if { some command in input.shell.commands; command.program == program }`,
		"site/rules_test.rego", "only for opa test",
		"site/.git/broken.rego", "not policy")

	g.expect(t, "prod", exec("uname"), "allow")
	g.expect(t, "prod", exec("timeout 1 id"), "ask look-first")
	g.expect(t, "ro", exec("id; touch x"), "deny readonly look-first")

	call := exec("uname")
	call.Caller, call.Time = "bot", time.Date(2027, 1, 8, 10, 0, 0, 0, time.FixedZone("", 3600))
	g.expect(t, "prod", call, "deny site.rules")

	for _, d := range g.mustJudge(t, "prod,prod2", exec("id")).Decisions {
		if d.Reasons[0].Message != d.Server.Name {
			t.Errorf("%s got another server's answer: %v", d.Server.Name, d.Reasons)
		}
	}
}

func TestSiteRulesThatCannotWorkDoNotLoad(t *testing.T) {
	t.Parallel()
	const deny = "package site\ndeny contains \"no\" if "
	for rego, want := range map[string]string{
		deny + "input.typo":                                   "undefined ref: input.typo",
		deny + `input.server.teir == "prod"`:                  "undefined ref: input.server.teir",
		deny + "{ some c in input.shell.commands; c.progam }": "progam",
		deny + "input.time.hour == \"9\"":                     "match error",
		deny + `http.send({"url": "x"})`:                      "undefined function http.send",
		deny + "time.now_ns() > 0":                            "undefined function time.now_ns",
		deny + "opa.runtime().env.HOME":                       "undefined function opa.runtime",
		deny + "data.freeze.on":                               "data.freeze.on is no rule",
		deny + "data.postern.effects.effect":                  "is no rule",
		deny + "{":                                            "rego_parse_error",
		"package postern.host\ndeny := set()":                 "built in and cannot be changed",
		"package postern\nask contains \"x\" if true":         "built in and cannot be changed",
		"package site\ndeny if true":                          "must be a set of messages",
		"package site\ndeny[why] if why := \"no\"":            "must be a set of messages",
		"package site\nallow := true":                         "can only tighten",
		"package site\ndenny contains \"no\" if true":         "no deny or ask rule",
	} {
		_, err := tryLoad(t, withSite, "site/a.rego", rego)
		if err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "a.rego:") {
			t.Errorf("%q: got %v, want %q with its place", rego, err, want)
		}
	}
}

func TestSiteFaultsFailClosed(t *testing.T) {
	t.Parallel()
	for _, rules := range []string{
		`deny contains "no" if to_number(input.tool) > 1`,
		`deny contains 42 if true`,
		`ask contains {"msg": "no"} if true`,
		"x := 1 if input.tool\nx := 2 if input.tool\ndeny contains \"no\" if x == 3",
	} {
		g := load(t, withSite, "site/a.rego", "package site\n"+rules)
		ruling, err := g.Judge(t.Context(), exec("uname"), g.servers(t, "reckless"))
		if ruling != nil || err == nil || !strings.Contains(err.Error(), "nothing runs") {
			t.Errorf("%q: got %v, %v", rules, ruling, err)
		}
	}
}

func TestBuiltinFaultsFailClosed(t *testing.T) {
	t.Parallel()
	rules, _ := embedded(policy.Files, "*.rego")
	matcher, _ := embedded(hints.Files, "*.rego")
	for file, broken := range map[string]string{
		"ruling.rego":  "package postern.ruling\noutcome := {\"verdicts\": [\"yes\"], \"withheld\": false, \"batch\": 0}",
		"host.rego":    "package postern.host\nobjections := {\"deny\": set(), \"ask\": set()} if input.never",
		"address.rego": "package postern.address\nobjections := {\"deny\": false, \"ask\": set()}",
		"effects.rego": "package postern.effects\nsummary := {\"effect\": \"read\"}\nby_command := {}\nloopback(_) := false",
	} {
		sources := slices.Concat(rules, matcher)
		sources[slices.IndexFunc(sources, func(s source) bool { return s.name == file })].text = []byte(broken)
		g := load(t, fleet)
		var err error
		if g.rules, err = compileRules(sources); err != nil {
			t.Fatal(err)
		}
		if ruling, err := g.Judge(t.Context(), exec("uname"), g.servers(t, "ro")); ruling != nil || err == nil {
			t.Errorf("%s: got %v, %v", file, ruling, err)
		}
	}
}

func TestInputFitsItsSchema(t *testing.T) {
	t.Parallel()
	g := load(t, fleet)
	for _, call := range []Call{
		Request{Command: `A=1 sudo tail -n 5 "$f" 2>/dev/null | tee -a x & rm -rf /`, Env: []string{"PATH=/x"}, Cwd: "log"}.AsCall(),
		{Tool: "exec", Command: Command{Script: "cat", Stdin: "x", PTY: true}},
		typed("cat /etc/hosts", "files", "read", "/etc/hosts"),
	} {
		input, err := g.Input(t.Context(), call, g.registry.Servers["app"])
		if err != nil {
			t.Fatal(err)
		}
		var decoded map[string]any
		document, err := schema.Check("input.json", input, schema.Definition{File: "input.cue", Name: "#Input"}, &decoded)
		if err != nil || document.Err() != nil {
			t.Errorf("%v %v\n%s", err, document, input)
		}
	}
}
