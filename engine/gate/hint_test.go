package gate

import (
	"os"
	"strings"
	"testing"

	"postern/hints"
)

func TestBuiltinHintsFitTheSchemaAndTheirExamples(t *testing.T) {
	t.Parallel()
	files, err := embedded(hints.Files, "*.yaml")
	if err != nil || len(files) == 0 {
		t.Fatal(files, err)
	}
	for _, file := range files {
		if _, err := readHints(file, false); err != nil {
			t.Error(err)
		}
	}
	tryAllHints(t, load(t, fleet))
}

func tryAllHints(t *testing.T, g *Gate) {
	t.Helper()
	for _, rule := range g.HintRules() {
		if err := g.TryHint(t.Context(), rule); err != nil {
			t.Errorf("%s: %v", rule.Name, err)
		}
	}
}

func withOperatorHints(t *testing.T, servers string) *Gate {
	t.Helper()
	text, err := os.ReadFile("testdata/hints.yaml")
	if err != nil {
		t.Fatal(err)
	}
	return load(t, servers+`policyDirs: ["site"]`, "site/hints/ours.yaml", string(text))
}

func TestEveryKindOfConditionAndValue(t *testing.T) {
	t.Parallel()
	tryAllHints(t, withOperatorHints(t, fleet))
}

func (g *Gate) expectHints(t *testing.T, servers string, call Call, want string) {
	t.Helper()
	var examples []string
	for _, hint := range g.mustJudge(t, servers, call).Hints {
		examples = append(examples, hint.Example)
	}
	if got := strings.Join(examples, " "); got != want {
		t.Errorf("%.80q on %s:\n got %s\nwant %s", call.Command.Script, servers, got, want)
	}
}

func TestAReadIsPointedToInspect(t *testing.T) {
	t.Parallel()
	g := load(t, withSite, "site/a.rego", `package site
		deny contains "no" if { input.tool == "inspect"; input.server.name == "dev2" }`)
	g.expectHints(t, "ro", Request{Command: "echo \"<a>\" &&\n\tid", Cwd: "/x", Sudo: true, Container: "db"}.AsCall(),
		`inspect({"server":"ro","command":"echo \"<a>\" &&\n\tid","container":"db","cwd":"/x","sudo":true})`)
	g.expectHints(t, "prod,ro", exec("sudo id"),
		`exec({"server":"prod,ro","command":"id","sudo":true}) inspect({"server":"prod,ro","command":"sudo id"})`)

	selected := exec("id")
	selected.Selector, selected.Tags = "prod*", []string{"eu"}
	g.expectHints(t, "prod*", selected, `inspect({"server":"prod*","tags":["eu"],"command":"id"})`)

	g.expectHints(t, "closed", exec("id"), "")
	g.expectHints(t, "dev,dev2", exec("id"), "")
	g.expectHints(t, "prod", exec("head -c 9 /etc/shadow | wc"), "")
	g.expectHints(t, "ro", exec("echo "+strings.Repeat("x", 2000)), "")
	g.expectHints(t, "ro", Call{Tool: "exec", Command: Command{Script: "id", PTY: true}}, "")
	g.expectHints(t, "ro", typed("id", "health", "ping"), "")
}

func TestARefusalCarriesAHintOnlyToAToolThatWouldPass(t *testing.T) {
	t.Parallel()
	g := withOperatorHints(t, fleet+`servers: ops: {host: "100.64.1.1", policy: "restricted", allow: ["tool:service restart nginx"]}
	`)
	g.expect(t, "ops", exec("systemctl restart nginx"), "deny restricted")
	g.expectHints(t, "ops", exec("systemctl restart nginx"), `service({"server":"ops","action":"restart","target":"nginx"})`)
	g.expectHints(t, "ops", exec("sudo systemctl restart nginx"), "")
	g.expectHints(t, "ops", exec("systemctl restart app"), "")
	g.expectHints(t, "ro", exec("systemctl restart nginx"), "")
	g.expectHints(t, "ro", exec("tail -n 9 /var/log/a.log"),
		`logs({"server":"ro","kind":"file","lines":9,"target":"/var/log/a.log"}) inspect({"server":"ro","command":"tail -n 9 /var/log/a.log"})`)
}

func TestBadHintsDoNotLoad(t *testing.T) {
	t.Parallel()
	const good = `hints:
  mine:
    tool: logs
    why: better
    when: {program: [tail]}
    call: {target: {operand: 0}}
    match: [{command: tail x, call: {target: x}}]
    noMatch: [{command: ls}]
`
	for _, c := range [][3]string{
		{"program:", "progam:", `did you mean "program"`},
		{"tool: logs", "tool: log", `did you mean "logs"`},
		{"program: [tail]", "inLoop: true", "say which commands"},
		{"{operand: 0}", "{operand: 0, word: 1}", "call.target needs one of"},
		{"program: [tail]", `program: [tail], operands: ["[a-"]`, "is not valid"},
		{"program: [tail]", `program: [tail], eachOperand: ["![a-"]`, "is not valid"},
		{"program: [tail]", `program: [tail], options: {-n: ["[a-"]}`, "is not valid"},
		{"[{command: ls}]", "[]", "at least one example"},
		{"why: better", "why: better\n    judgedAs: [kind]", "judgedAs names kind"},
	} {
		_, err := tryLoad(t, withSite, "site/hints/a.yaml", strings.Replace(good, c[0], c[1], 1))
		if err == nil || !strings.Contains(err.Error(), c[2]) || !strings.Contains(err.Error(), "a.yaml:") {
			t.Errorf("%s: got %v, want %q", c[1], err, c[2])
		}
	}
	if _, err := tryLoad(t, withSite, "site/hints/a.yaml", good, "site/hints/b.yml", good); err == nil || !strings.Contains(err.Error(), "keep one") {
		t.Errorf("got %v", err)
	}
}

func TestAHintIsJudgedAsTheCallThatItSuggests(t *testing.T) {
	t.Parallel()
	g := load(t, fleet+`servers: ops: {host: "100.64.1.1", policy: "restricted", allow: ["tool:logs compose web", "cd /srv/app"]}
		servers: quiet: {host: "100.64.1.2", policy: "full", deny: ["tail ..."]}
		servers: quiet2: {host: "100.64.1.3", policy: "full"}
		servers: switch: {host: "100.64.1.4", shell: "none"}
	`)
	g.expectHints(t, "ops", exec("cd /srv/app && docker compose logs web"), `logs({"server":"ops","cwd":"/srv/app","kind":"compose","target":"web"})`)
	g.expectHints(t, "ops", exec("cd /srv/other && docker compose logs web"), "")
	g.expectHints(t, "ops", exec("until curl -sf localhost/up; do sleep 1; done"), `health({"server":"ops","check":"http","target":"localhost/up","timeout":40})`)
	g.expectHints(t, "ro", exec("docker logs api; touch seen"), `logs({"server":"ro","kind":"container","target":"api"})`)
	g.expectHints(t, "ro", exec("nohup make &"), "")
	g.expectHints(t, "quiet", Request{Tool: "inspect", Command: "zcat /var/log/a.gz | grep x"}.AsCall(), "")

	g.expectHints(t, "quiet2", exec("nohup make &"), `exec({"server":"quiet2","command":"make","detach":true})`)
	g.expectHints(t, "quiet,quiet2", exec("nohup make &"), "")
	g.expectHints(t, "switch", Request{Tool: "inspect", Command: "tail a.log"}.AsCall(), "")

	// What passed for one command is not taken on trust for the next.
	g.expectHints(t, "ro", Request{Tool: "inspect", Command: "tail a.log"}.AsCall(), `logs({"server":"ro","kind":"file","target":"a.log"})`)
	g.expectHints(t, "ro", Request{Tool: "inspect", Command: "tail ~/.ssh/a.log"}.AsCall(), "")
}
