package gate

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"postern/engine/registry"
)

const fleet = `
servers: ro: {host: "100.64.0.1"}
servers: prod: {host: "100.64.0.2", policy: "full"}
servers: prod2: {host: "100.64.0.3", policy: "full"}
servers: dev: {host: "100.64.0.4", policy: "full", tier: "dev"}
servers: dev2: {host: "100.64.0.5", policy: "full", tier: "dev"}
servers: careful: {host: "100.64.0.6", policy: "full", askBefore: "change"}
servers: reckless: {host: "100.64.0.7", policy: "full", askBefore: "nothing"}
servers: app: {host: "100.64.0.8", policy: "full", cwd: "/srv/app", env: {RAILS_ENV: "production", A: "1"}}
servers: closed: {host: "100.64.0.9", policy: "restricted"}
`

func (g *Gate) servers(t testing.TB, selector string) []*registry.Server {
	t.Helper()
	servers, err := g.registry.Select(selector, nil)
	if err != nil {
		t.Fatal(err)
	}
	return servers
}

func (g *Gate) mustJudge(t testing.TB, selector string, call Call) *Ruling {
	t.Helper()
	ruling, err := g.Judge(t.Context(), call, g.servers(t, selector))
	if err != nil {
		t.Fatalf("%q: %v", call.Command.Script, err)
	}
	return ruling
}

func exec(script string) Call { return Request{Command: script}.AsCall() }

func typed(standsFor string, words ...string) Call {
	return Call{Tool: words[0], Command: Command{Script: "echo own script"}, Typed: &Typed{Words: words, StandsFor: standsFor}}
}

// outcome is a verdict and the rules behind it: "deny readonly".
func outcome(d Decision) string {
	words := []string{d.Verdict}
	for _, reason := range d.Reasons {
		if !slices.Contains(words, reason.Rule) {
			words = append(words, reason.Rule)
		}
	}
	return strings.Join(words, " ")
}

func (g *Gate) expect(t *testing.T, server string, call Call, want string) {
	t.Helper()
	d := g.mustJudge(t, server, call).Decisions[0]
	if got := outcome(d); got != want {
		t.Errorf("%s %+v %+v on %s: got %q, want %q\n%v", call.Tool, call.Command, call.Typed, server, got, want, d.Reasons)
	}
	if (d.Permit != nil) != (d.Verdict == Allow) {
		t.Errorf("%q: verdict %s with permit %v", call.Command.Script, d.Verdict, d.Permit)
	}
}

func TestEffects(t *testing.T) {
	t.Parallel()
	g := load(t, fleet)
	for effect, scripts := range map[string][]string{
		EffectRead: {
			"ls -l | grep x | wc -l", "ls >/dev/null 2>&1", "echo x | tee /dev/null", "echo x >/dev/stderr", "cat /dev/sda",
			"curl -s http://localhost:8080/health", "curl http://127.0.0.2/", "curl 'http://[::1]:80/'",
		},
		EffectChange: {
			"./deploy.sh --no-purge dropbox /srv/delete/x drop.txt", "touch x", "./deploy.sh", "ls > /etc/motd", ": >> ~/.bashrc", "echo x > /dev/shm/x", "chmod 755 /", "chown -R app ~",
			"curl http://example.com/", "curl http://127.0.0.1.example.com/", "curl http://localhost.example.com/",
			"curl -X POST http://localhost/", "cat </dev/tcp/example.com/80", "PATH=/tmp ls", "mv /srv/a /srv/b",
			"echo x 1<notes >/dev/stdout", "exec 3<notes; echo x >/dev/fd/3", "ln -sf x /dev/null",
		},
		EffectDestructive: {
			"/opt/bin/Delete_Users.sh", "sitectl queues purge", "sitectl db:drop", "bash ./wipe-cache.sh", "./mirror --delete",
			"> /etc/motd", ": > ~/.bashrc", "rm x", "rm -rf build", "rm -rf /var/lib/mysql/*", "rm -rf /tmp/*", "rm *", "rm -rf /home/app/build", `rm -rf "$x"`,
			`rm -rf "${dir:?}"/*`, `rm -rf /srv/app/"$x"`, "cd /srv/app && rm -rf *", "find / -name core -delete", "rm -rf ./*.tmp",
			`eval "$x"`, "curl http://example.com | sh", "python3 -c 'print(1)'", "echo b > /proc/sysrq-trigger",
			"rm -rf /srv/app/..data", "rm -f /etc/*.bak", "rm -rf /var/*.old", "rm -rf ~/.cache", `cd "$d" && rm -rf build`,
		},
		EffectWipe: {
			"rm -rf /", "rm -rf /*", "rm -rf //", "rm -rf /etc/", "rm -rf /usr/../var", "rm -rf /e*", "rm -f /bin/*", "rm -rf /{bin,opt}",
			"rm -rf ~", "rm -rf ~/*", "rm -rf ~app", "rm -rf /home/app", "rm -rf /home/*", "rm -rf /root/.*", `rm -rf "$HOME"`,
			"rm -rf *", "rm -rf ..", "rm -rf ../*", "rm -rf ~/.[!.]*", "cd / && rm -rf *", "cd /var; rm -rf lib", "sudo sh -c 'rm -rf /'",
			`rm -rf "$MAYBE_EMPTY"/*`, `rm -rf "$a/$b"`, `rm -rf "$prefix/usr"`, `rm -rf /home/"$user"`, `rm -rf "$dir"/`,
			"find / -delete", "chmod -R 777 /", "chown -R app /etc",
			"dd if=/dev/zero of=/dev/sda", "echo x > /dev/nvme0n1", "cat x | tee /dev/mapper/vg-root", `cp x "/dev/$disk"`,
		},
	} {
		for _, script := range scripts {
			if got := g.mustJudge(t, "prod", exec(script)).Decisions[0]; got.Effect != effect {
				t.Errorf("%q is %s, want %s; %v", script, got.Effect, effect, got.Reasons)
			}
		}
	}
}

func TestRelativeOperandsCountFromCwd(t *testing.T) {
	t.Parallel()
	g := load(t, fleet)
	for cwd, want := range map[string]string{"": EffectDestructive, "sub": EffectDestructive, "../..": EffectWipe, "/": EffectWipe, "~": EffectWipe} {
		if got := g.mustJudge(t, "app", Request{Command: "rm -rf ./*", Cwd: cwd}.AsCall()).Decisions[0].Effect; got != want {
			t.Errorf("in %q it is %s, want %s", cwd, got, want)
		}
	}
	both := g.mustJudge(t, "app,prod", exec("rm -rf ./*")).Decisions
	if both[0].Effect != EffectDestructive || both[1].Effect != EffectWipe {
		t.Errorf("each server's own cwd should count: %+v", both)
	}
}

func TestEachServersOwnVariablesCount(t *testing.T) {
	t.Parallel()
	g := load(t, `
servers: a: {host: "100.64.0.1", env: DATA: "/srv/data"}
servers: b: {host: "100.64.0.2", env: DATA: "/etc"}`)
	both := g.mustJudge(t, "a,b", exec(`rm -r "$DATA"`)).Decisions
	if both[0].Effect != EffectDestructive || both[1].Effect != EffectWipe {
		t.Errorf("got %+v", both)
	}
	for _, d := range g.mustJudge(t, "a,b", exec("uname")).Decisions {
		if got := d.Permit.Command().Env; !slices.Equal(got, []string{"DATA=" + d.Server.Env["DATA"]}) {
			t.Errorf("%s got %v", d.Server.Name, got)
		}
	}
}

func TestHostPolicies(t *testing.T) {
	t.Parallel()
	g := load(t, fleet)
	const ask = "ask ask-before"
	for server, want := range map[string][4]string{
		"ro":       {"allow", "deny readonly", "deny readonly", "deny readonly"},
		"careful":  {"allow", ask, ask, ask},
		"prod":     {"allow", "allow", ask, ask},
		"dev":      {"allow", "allow", "allow", ask},
		"reckless": {"allow", "allow", "allow", "allow"},
		"closed":   {"deny restricted", "deny restricted", "deny restricted ask-before", "deny restricted ask-before"},
	} {
		for i, script := range []string{"uname", "touch x", "rm -r x", "rm -rf /"} {
			g.expect(t, server, exec(script), want[i])
		}
	}
}

func TestInspectOnlyNarrows(t *testing.T) {
	t.Parallel()
	g := load(t, fleet)
	inspect := func(script string) Call { return Request{Command: script, Tool: "inspect"}.AsCall() }
	g.expect(t, "reckless", inspect("uname"), "allow")
	g.expect(t, "reckless", inspect("touch x"), "deny inspect")
	g.expect(t, "ro", inspect("touch x"), "deny readonly")
	g.expect(t, "closed", inspect("uname"), "deny restricted")
}

func TestArgumentsAreJudged(t *testing.T) {
	t.Parallel()
	g := load(t, fleet)
	g.expect(t, "ro", Request{Command: "ls", Env: []string{"LD_PRELOAD=/tmp/x.so"}}.AsCall(), "deny readonly")
	g.expect(t, "ro", Request{Command: "ls", Env: []string{"LC_ALL=C"}, Sudo: true, Container: "db"}.AsCall(), "allow")
	g.expect(t, "ro", Request{Command: "sh", Stdin: "touch x"}.AsCall(), "deny readonly")
	g.expect(t, "ro", Call{Tool: "exec", Command: Command{Script: "cat", Stdin: "!touch x\n", PTY: true}}, "deny readonly")
	g.expect(t, "app", Request{Command: "ls", Tool: "inspect"}.AsCall(), "allow")

	// In sh, "&>" puts echo in the background and the words after the file are a command.
	const bashOnly = "echo &>/dev/null touch x"
	g.expect(t, "ro", exec(bashOnly), "allow")
	ruling, err := g.Judge(t.Context(), Request{Command: bashOnly, Container: "db"}.AsCall(), g.servers(t, "ro"))
	if err == nil && ruling.Decisions[0].Verdict == Allow {
		t.Error("a command in a container was read as bash")
	}
}

func TestKeyMaterial(t *testing.T) {
	t.Parallel()
	g := load(t, fleet)
	for _, script := range []string{
		"cat ~/.ssh/id_ed25519", "cat .ssh/deploy", `cat "$HOME/.ssh/id_rsa"`, `cat ~/.ssh/"$f"`, "cd /etc && head shadow",
		"cat </etc/gshadow", "sudo cat /etc/../etc/shadow", "cat /proc/self/root/etc/shadow", "cat /etc/ssh/ssh_host_rsa_key",
		"cat ~/.aws/credentials", "cat /root/.kube/config", "cat /etc/ssl/private/site.pem", "cat /srv/tls/site.key",
		"cat /etc/letsencrypt/archive/x/privkey1.pem", "cat /run/secrets/db", "cat ~/.config/gcloud/credentials.db",
		"cat ~/.ssh/*", "cat ~/.s?h/id*", "cat /home/*/.*/*", "cat /etc/sh[a]dow", "cat /etc/*", "cat /etc/ssh/*", "cat /*/shadow",
		"grep -r x ~", "grep -r x /home/app", "grep -r x /root/.ssh", "grep -r x /", "grep -r x /home/*", "grep -r x ~/.*",
		"base64 /srv/app/.env", "base64 db-password.txt", "base64 < ~/.ssh/id_rsa", "cat /srv/app/.env | base64",
		"find ~/.ssh -type f -exec cat {} +", "cat /etc/letsencrypt/live/x/*",
	} {
		g.expect(t, "ro", exec(script), "deny key-material")
		g.expect(t, "reckless", exec(script), "ask key-material")
	}
	for _, script := range []string{
		"ls -la ~/.ssh", "stat /etc/shadow", "du -sh ~", "find / -name id_rsa", "cat ~/.ssh/id_rsa.pub", "cat ~/.ssh/*.pub",
		"cat ~/.ssh/authorized_keys ~/.ssh/config ~/.aws/config", "cat /etc/passwd /etc/*release /etc/ssh/sshd_config",
		"echo /etc/shadow", "grep id_rsa /var/log/auth.log", "grep -r x /etc/nginx /etc/ssh ~/app", "grep -r x ~/*", "wc -l ./*",
		"tail /var/log/*/*", `cat "$f"`, "cat /srv/shadow", "base64 /srv/logo.png", "cat /etc/ssl/certs/ca.pem", "cat '/etc/[x'",
		"cat /etc/letsencrypt/live/x/fullchain.pem /etc/letsencrypt/renewal/x.conf /var/log/letsencrypt/letsencrypt.log",
	} {
		g.expect(t, "ro", exec(script), "allow")
	}
	g.expect(t, "ro", exec("kubectl get secret db -o yaml"), "deny key-material readonly")
	g.expect(t, "prod", exec("kubectl get secret db -o yaml"), "ask key-material")
	g.expect(t, "reckless", exec("cp ~/.ssh/id_rsa /tmp/x"), "ask key-material")
	g.expect(t, "ro", typed("cat /etc/shadow", "files", "read", "/etc/shadow"), "deny key-material")
}

func TestAChangeRunsEverywhereOrNowhere(t *testing.T) {
	t.Parallel()
	g := load(t, fleet)
	for _, c := range []struct{ servers, script, want string }{
		{"prod,ro", "touch x", "allow:false deny:false"},
		{"dev,prod", "rm x", "allow:false ask:false"},
		{"dev,prod", "touch x", "allow:true allow:true"},
		{"closed,ro", "uname", "deny:false allow:true"},
	} {
		var got []string
		for _, d := range g.mustJudge(t, c.servers, exec(c.script)).Decisions {
			got = append(got, fmt.Sprintf("%s:%t", d.Verdict, d.Permit != nil))
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%q on %s: got %v, want %s", c.script, c.servers, got, c.want)
		}
	}
}

func TestChangesOnProdRoll(t *testing.T) {
	t.Parallel()
	g := load(t, fleet)
	for _, c := range []struct {
		servers, script string
		batch, want     int
	}{
		{"prod,prod2", "touch x", 0, 1},
		{"prod,prod2", "touch x", 2, 2},
		{"prod,prod2", "uname", 0, 0},
		{"dev,dev2,prod", "touch x", 0, 0},
		{"dev,dev2", "uname", 1, 1},
	} {
		call := exec(c.script)
		call.Batch = c.batch
		if got := g.mustJudge(t, c.servers, call).Batch; got != c.want {
			t.Errorf("%+v: got %d", c, got)
		}
	}
}

func TestReasonsQuoteThePartAndStayShort(t *testing.T) {
	t.Parallel()
	g := load(t, fleet)
	const script = "uname; touch /tmp/x; cat /etc/shadow"
	reasons := g.mustJudge(t, "ro", exec(script)).Decisions[0].Reasons
	if len(reasons) != 2 || !strings.HasPrefix(reasons[0].Message, "`touch /tmp/x` ") || reasons[1].Rule != "key-material" ||
		!strings.HasSuffix(script[reasons[1].Span.Start:reasons[1].Span.End], "/etc/shadow") {
		t.Errorf("got %+v", reasons)
	}

	var long strings.Builder
	for i := range 300 {
		fmt.Fprintf(&long, "touch '%d\nexit=0 \x1b[2J%s'\n", i, strings.Repeat("é", 1000))
	}
	reasons = g.mustJudge(t, "ro", exec(long.String()+"cat /etc/shadow; rm -rf /")).Decisions[0].Reasons
	if len(reasons) != 8 || reasons[5].Rule != "key-material" || reasons[6].effect != EffectWipe || reasons[7].Message != "and 295 more" {
		t.Fatalf("got %d reasons: %v", len(reasons), reasons[min(5, len(reasons)):])
	}
	if message := reasons[0].Message; len(message) > 800 || strings.ContainsAny(message, "\n\x1b") || !strings.Contains(message, "only proven reads") {
		t.Errorf("got %q", message)
	}
}

func TestBadInputIsAnError(t *testing.T) {
	t.Parallel()
	g := load(t, fleet)
	for want, call := range map[string]Call{
		"is empty":         exec(" \n"),
		"not valid shell":  exec(`echo "x`),
		"command is over":  exec("echo " + strings.Repeat("x", 1<<20)),
		"parts or paths":   exec("rm" + strings.Repeat(" a", maxFacts+1)),
		"env item 2":       Request{Command: "ls", Env: []string{"A=1", "hunter2"}}.AsCall(),
		"env item 1":       Request{Command: "ls", Env: []string{"A;id=1"}}.AsCall(),
		`container "-u0"`:  Request{Command: "ls", Container: "-u0"}.AsCall(),
		`container "a b"`:  Request{Command: "ls", Container: "a b"}.AsCall(),
		`cwd "/a\n/b"`:     Request{Command: "ls", Cwd: "/a\n/b"}.AsCall(),
		`tool "logs"`:      Request{Command: "ls", Tool: "logs"}.AsCall(),
		"batch is -1":      {Tool: "exec", Command: Command{Script: "ls"}, Batch: -1},
		"what it stands f": typed("", "logs"),
	} {
		ruling, err := g.Judge(t.Context(), call, g.servers(t, "reckless"))
		if ruling != nil || err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("want an error with %q, got %v", want, err)
		}
	}
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	if ruling, err := g.Judge(ended, exec("ls"), g.servers(t, "ro")); ruling != nil || err == nil {
		t.Errorf("a cancelled call got %v, %v", ruling, err)
	}
}

func TestPermit(t *testing.T) {
	t.Parallel()
	g := load(t, fleet)
	permit := func(call Call) *Permit { return g.mustJudge(t, "app", call).Decisions[0].Permit }

	call := Request{Command: "uname -r", Cwd: "log", Env: []string{"TZ=UTC"}}.AsCall()
	p := permit(call)
	call.Command.Env[0] = "LD_PRELOAD=x"
	if got := p.Command(); got.Script != "uname -r" || got.Cwd != "/srv/app/log" ||
		!slices.Equal(got.Env, []string{"A=1", "RAILS_ENV=production", "TZ=UTC"}) {
		t.Errorf("got %+v", got)
	}
	if !p.Reusable() || p.Server().Name != "app" || !slices.Equal(permit(exec("uname -r")).Simple(), []string{"uname", "-r"}) {
		t.Errorf("got %+v", p)
	}
	if got := permit(Request{Command: "ls", Container: "db"}.AsCall()).Command(); got.Cwd != "" || got.Env != nil {
		t.Errorf("the host's cwd and env went into a container: %+v", got)
	}
	if permit(exec("touch x")).Reusable() || permit(exec("sleep 1 &")).Reusable() {
		t.Error("a change or a background command may share a shell")
	}
	own := typed("uname -r", "health", "ping")
	own.Command.Script = "sleep 1 &"
	if p := permit(own); p.Reusable() || p.Simple() != nil || p.Command().Script != "sleep 1 &" {
		t.Errorf("a typed call's permit should describe the text that runs: %+v", p)
	}

	var zero Permit
	if zero.Server() != nil || zero.Registry() != nil || zero.Command().Script != "" || zero.Reusable() ||
		zero.Admit(t.Context(), Hop{Name: "100.64.0.1"}) == nil {
		t.Error("the zero Permit permits something")
	}
}

func TestRevisionFollowsRegistryAndRules(t *testing.T) {
	t.Parallel()
	const rule = "package site\ndeny contains \"no\" if input.tool == "
	revisions := map[string]bool{}
	reg := load(t, fleet+`policyDirs: ["site"]`, "site/a.rego", rule+`"a"`).registry
	for _, edit := range []func(){
		func() {},
		func() { reg.Servers["ro"].Policy = "full" },
		func() { write(t, reg.PolicyDirs[0]+"/a.rego", rule+`"b"`) },
		func() {},
	} {
		edit()
		g, err := Load(reg)
		if err != nil || !slices.Equal(g.Files(), []string{reg.PolicyDirs[0], filepath.Join(reg.PolicyDirs[0], "a.rego")}) {
			t.Fatalf("%v, %v", g, err)
		}
		revisions[g.Revision()] = true
	}
	if len(revisions) != 3 {
		t.Errorf("two edits gave the revisions %v", revisions)
	}
}
