package gate

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"postern/engine/identity"
)

const team = fleet + `
networks: lab: {cidr: "100.64.9.0/24", policy: "full", tier: "dev"}
networks: vault: {cidr: "100.64.9.128/25", policy: "full", tier: "dev"}
databases: shop: {server: "prod", engine: "postgres"}
roles: viewer: {groups: ["all"], tools: ["inspect", "exec"], servers: ["prod", "ro", "dev"]}
roles: builder: {groups: ["dev"], tools: ["exec", "logs"], servers: ["dev*", "lab"], effect: "destructive"}
roles: restarter: {groups: ["ops"], tools: ["service"], servers: ["prod"], effect: "change"}
roles: admin: {groups: ["admin"], tools: ["*"], servers: ["*"], effect: "wipe"}
`

func by(call Call, groups ...string) Call {
	call.User = &identity.User{Subject: "u1", Groups: groups, SignedIn: time.Now()}
	return call
}

// The cases share a gate and are run in both orders, so an answer that was kept under too short a key would show.
func TestRoles(t *testing.T) {
	t.Parallel()
	g := load(t, team)
	restart := typed("systemctl restart app", "service", "restart", "app")
	stale := by(exec("touch x"), "admin")
	stale.User.SignedIn = time.Now().Add(-time.Hour)
	farOff := by(exec("touch x"), "admin")
	farOff.User.SignedIn = time.Now().Add(1 << 62).Add(1 << 62).Add(1 << 62).Add(1 << 62) // now, if nanoseconds wrap
	type roleCase struct {
		server string
		call   Call
		want   string
	}
	cases := []roleCase{
		{"prod", exec("touch x"), "allow"},
		{"prod", by(exec("uptime")), "deny role"},
		{"prod", by(exec("uptime"), "all"), "allow"},
		{"prod", by(exec("uptime"), "a", "ll"), "deny role"},
		{"prod2", by(exec("uptime"), "all"), "deny role"},
		{"dev", by(exec("touch x"), "all", "dev", "ops"), "allow"},
		{"prod", by(exec("touch x"), "all", "dev", "ops"), "deny role"},
		{"prod", by(restart, "all", "dev", "ops"), "allow"},
		{"dev", by(restart, "all", "dev", "ops"), "deny role"},
		{"dev", by(exec("rm -rf /"), "dev"), "deny role ask-before"},
		{"100.64.9.1", by(exec("touch x"), "dev"), "allow"},
		{"100.64.9.200", by(exec("touch x"), "dev"), "deny role"},
		{"ro", by(exec("touch x"), "admin"), "deny readonly"},
		{"prod", by(exec("rm -r x"), "admin"), "ask ask-before"},
		{"prod", by(exec("touch x"), "admin"), "allow"},
		{"prod", stale, "deny step-up"},
		{"prod", farOff, "deny step-up"},
		{"dev", stale, "allow"},
		{"ro", stale, "deny readonly"},
	}
	for range 2 {
		for _, c := range cases {
			g.expect(t, c.server, c.call, c.want)
		}
		slices.Reverse(cases)
	}
}

func TestApprovalDoesNotWidenARole(t *testing.T) {
	t.Parallel()
	call := by(exec("rm -r x"), "all")
	call.Approved = map[string]Route{"prod": RouteTerminal}
	load(t, team).expect(t, "prod", call, "deny role ask-before")
}

func TestJobFilesAreClosedToGatewayCallers(t *testing.T) {
	t.Parallel()
	g := load(t, team)
	for closed, scripts := range map[bool][]string{
		true: {
			"cat ~/.postern/jobs/1.job", "cat .postern/jobs/*", "cd ~/.postern && tail jobs/1.1.0", "cat /home/app/.postern/./jobs/x",
			"cat ~/.post*/*/*", "grep -r x ~/.postern", "grep -r x ~", "grep -r x /home", "grep -r x /", "tar cf - ~/.postern | base64",
			"cat /tmp/postern-app/1.job", "cat /tmp/*/*", "cat /tmp/post*-app/*", "cat /tmp/postern*p/*", "grep -r x /var/tmp", "cat /dev/shm/p*/1.job",
			"cp ~/.postern/jobs/1.job /srv/x", "cp -r ~/.postern /srv/x", "sed -i s/a/b/ ~/.postern/jobs/1.job", "rm ~/.postern/jobs/*",
			"cat < ~/.postern/jobs/1.job", `cat "$HOME/.postern/jobs/1.job"`, "cat /t*/postern-app/1.job",
			"mv ~/.postern /srv/x", "cat /tmp/postern-app/7.1.1000000000000000", `cat "/tmp/postern-app/$f"`, "grep -r x /tmp/postern-app",
			"sed -i s/a/b/ ~/.p*/j*/*.job",
		},
		false: {
			"cat /tmp/x.log", "cat /tmp/*.log", "grep -r x /tmp/build", "cat /tmp/build/*", "grep -r x /var/log", "grep -r x ~/app", "cat ~/*/*/*",
			"ls -R ~", "du -sh /tmp", "cat /tmp/b*/x", "cat ~/.profile", "cp -r app /tmp", "rm -r /tmp/build", "cat /tmp/*", "mv x ~",
			"cat /tmp/postern-notes.txt", "cat /tmp/postern-demo/notes", "cat /tmp/postern-demo/home/1.job", "chmod -R go-w ~",
		},
	} {
		for _, script := range scripts {
			if got := outcome(g.mustJudge(t, "reckless", by(exec(script), "admin")).Decisions[0]); strings.Contains(got, "job-files") != closed {
				t.Errorf("%s: got %s", script, got)
			}
		}
	}
	g.expect(t, "reckless", exec("cat ~/.postern/jobs/1.job"), "allow")
}

func TestHintsNameOnlyWhatIsGranted(t *testing.T) {
	t.Parallel()
	g := load(t, team)
	const script = "journalctl -u app -n 5"
	suggests := func(call Call) (tools []string) {
		for _, hint := range g.mustJudge(t, "dev", call).Hints {
			tools = append(tools, hint.Tool)
		}
		return tools
	}
	if got := suggests(by(exec(script), "dev")); !slices.Equal(got, []string{"logs"}) {
		t.Errorf("with logs: %v", got)
	}
	if got := suggests(by(exec(script), "all")); slices.Contains(got, "logs") {
		t.Errorf("without logs: %v", got)
	}
}

func TestAccessShowsOnlyWhatIsGranted(t *testing.T) {
	t.Parallel()
	access, err := load(t, team).Access(t.Context(), by(Call{}, "dev").User)
	if err != nil {
		t.Fatal(err)
	}
	view := access.Registry
	if got := slices.Sorted(maps.Keys(view.Servers)); !slices.Equal(got, []string{"dev", "dev2"}) || len(view.Networks) != 1 || len(view.Databases) != 0 {
		t.Errorf("got %v, %v, %v", got, view.Networks, view.Databases)
	}
	for _, selector := range []string{"prod", "prdo", "100.64.0.2", "100.64.9.200", "vault", "p*"} {
		if _, err := view.Select(selector, nil); err == nil || strings.Contains(strings.Replace(err.Error(), selector, "", 1), "prod") {
			t.Errorf("%s: got %v", selector, err)
		}
	}
}

func TestTheOperatorsRulesSeeTheUser(t *testing.T) {
	t.Parallel()
	g := load(t, team+`policyDirs: ["site"]`, "site/keys.rego", `package site.keys
deny contains "use your key" if {
	"admin" in input.user.roles
	not "hwk" in input.user.amr
}`)
	call := by(exec("uptime"), "admin")
	g.expect(t, "prod", call, "deny site.keys")
	call.User.AMR = []string{"hwk"}
	g.expect(t, "prod", call, "allow")
	g.expect(t, "prod", exec("uptime"), "allow")

	text, err := g.Input(t.Context(), call, g.registry.Servers["prod"])
	var input struct {
		User struct {
			SignedIn int64 `json:"signed_in_ns"`
		}
	}
	if err != nil || json.Unmarshal(text, &input) != nil || input.User.SignedIn != call.User.SignedIn.UnixNano() {
		t.Errorf("%v in %s", err, text)
	}
}

func BenchmarkDecisionOnAGateway(b *testing.B) {
	g := load(b, team)
	for name, script := range map[string]string{"pipeline": pipeline, "file": "tail -n 5 /var/log/app.log", "change": "systemctl restart app"} {
		b.Run(name+"/local", func(b *testing.B) { benchmarkJudge(b, g, "prod", exec(script)) })
		b.Run(name+"/roles", func(b *testing.B) { benchmarkJudge(b, g, "prod", by(exec(script), "all", "dev", "admin")) })
	}
}
