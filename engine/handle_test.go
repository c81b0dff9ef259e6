package engine_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"postern/engine"
	"postern/engine/audit"
	"postern/engine/gate"
	"postern/engine/identity"
	"postern/engine/registry"
	"postern/engine/result"
	"postern/engine/review"
	"postern/engine/testbed"
)

func TestOtherServersAreAsIfTheyDidNotExist(t *testing.T) {
	t.Parallel()
	host := testbed.Sim(t)
	body := fmt.Sprintf(`servers: {web: %s, vault: %s}
		databases: ledger: {server: "vault", engine: "postgres"}
		roles: web: {groups: ["web"], tools: ["*"], servers: ["web"]}`, host.Entry(dev), host.Entry(dev+`, tags: ["crown"]`))
	m := newTeam(t, body)
	deployer, nobody := m.as(person("deployer", "web")), m.as(person("outsider"))
	store, _ := m.Store()
	if err := store.Lock(audit.Lock{ID: "l1", Selector: "vault"}, time.Now()); err != nil {
		t.Fatal(err)
	}
	mentions(t, deployer.text("servers", nil), "servers: 1", "roles=web", "your role web: every tool up to read")
	mentions(t, nobody.text("servers", nil), "hold no role")
	rewrite(t, m.registry, body+"\nservers: vault: polcy: 1")
	locks, err := deployer.Locks(t.Context())
	for _, text := range []string{
		deployer.text("servers", nil), deployer.text("inspect", args{"server": "vaul", "command": "true"}), deployer.text("db", nil),
		deployer.text("inspect", args{"tags": []string{"crow"}, "command": "true"}), nobody.text("inspect", args{"server": "*", "command": "true"}),
		fmt.Sprint(locks, err),
	} {
		if regexp.MustCompile("vault|ledger|crown|registry.cue").MatchString(text) {
			t.Errorf("it tells of what is not granted:\n%s", text)
		}
	}
	mentions(t, deployer.text("inspect", args{"server": "vault", "command": "true"}), "unknown server", "postern vet")
	if n := host.Sim.Connections(); n != 0 {
		t.Errorf("%d connections, want none", n)
	}
}

func TestEachActionIsAuthorizedAfresh(t *testing.T) {
	t.Parallel()
	host := testbed.Sim(t)
	servers := "servers: box: " + host.Entry(dev) + "\n"
	m := newTeam(t, servers+everything)
	deployer := m.as(person("deployer", "ops"))
	deployer.expect(result.OK, "exec", args{"command": "touch first"})
	// The same subject with a token that lacks the group shares the seat, and not the role.
	mentions(t, m.as(person("deployer")).text("exec", args{"server": "box", "command": "touch made"}), "hold no role")

	rewrite(t, m.registry, servers+strings.Replace(everything, "wipe", "read", 1))
	deployer.expect(result.Denied, "exec", args{"command": "touch made"}, "role")

	rewrite(t, m.registry, servers+`roles: ops: {groups: ["ops"], tools: ["write", "inspect"], servers: ["*"], effect: "change"}`)
	mentions(t, deployer.text("exec", args{"command": "touch made"}), "no role of yours grants exec")
	deployer.expect(result.Denied, "write", args{"path": "~/conf", "content": "a\n", "validate": "touch made"}, "role", "validate")
	deployer.expect(result.OK, "write", args{"path": "~/conf", "content": "a\n", "validate": "test -s ~/conf"}, "no-diff")
	deployer.expect(result.Denied, "write", args{"path": "~/conf", "old": "a", "new": "b"}, "role", "read")
	if exists(host, "made") {
		t.Error("a refused command ran")
	}

	brief := person("deployer", "ops")
	brief.Expires = time.Now().Add(time.Second)
	kept := m.as(brief)
	time.Sleep(time.Until(brief.Expires))
	if _, err := kept.call("servers", nil); !errors.Is(err, engine.ErrSessionEnded) {
		t.Errorf("an expired handle: %v", err)
	}
}

func TestJobsAndOutputsAreTheirOwners(t *testing.T) {
	t.Parallel()
	host := testbed.Sim(t)
	m := newTeam(t, "servers: box: "+host.Entry(dev)+"\n"+everything)
	deployer, namesake := m.as(person("deployer", "ops")), person("deployer", "ops")
	namesake.Subject = "sub-outsider"
	outsider := m.as(namesake)

	id := regexp.MustCompile(`"(o[a-z2-7]{10})"`).FindStringSubmatch(deployer.text("inspect", args{"command": "seq 9000"}))[1]
	mentions(t, deployer.text("logs", args{"kind": "output", "target": id, "grep": "^4321$"}), "4321")
	mentions(t, outsider.text("logs", args{"kind": "output", "target": id}), "no stored output")
	if deployer.Connection("box") != "connected" || outsider.Connection("box") != "idle" {
		t.Errorf("deployer is %s and outsider %s", deployer.Connection("box"), outsider.Connection("box"))
	}

	job := deployer.expect(result.Running, "exec", args{"command": "touch made; " + gated, "detach": true}).Job
	mentions(t, outsider.text("job", nil), "no jobs")
	for _, action := range []string{"poll", "stop"} {
		outsider.expect(result.Skipped, "job", args{"action": action, "id": job}, "no-such-job")
	}
	records, _ := filepath.Glob(filepath.Join(host.Sim.Home, ".postern/jobs/*.job"))
	if err := os.Symlink(records[0], filepath.Join(host.Sim.Home, "link")); err != nil {
		t.Fatal(err)
	}
	outsider.expect(result.Denied, "files", args{"path": "~/link"}, "job-files")
	outsider.expect(result.Denied, "logs", args{"kind": "file", "target": records[0]}, "job-files")
	outsider.expect(result.Denied, "write", args{"path": records[0], "content": "x"}, "job-files")
	if n := host.Sim.Connections(); n != 2 {
		t.Errorf("%d connections, want one each", n)
	}

	mentions(t, member{Engine: m.Engine, t: t}.text("job", nil), job) // the operator sees all
	release(t, host)
	if got := m.replica().as(person("deployer", "ops")).expect(result.Failed, "job", args{"id": job}); got.Stdout != "early\nlate\n" {
		t.Errorf("on another replica: %+v", got)
	}
}

func TestStepUp(t *testing.T) {
	t.Parallel()
	host := testbed.Sim(t)
	m := newTeam(t, "gateway: {recentSignInSeconds: 600, strongSignIn: acr: [\"gold\"]}\nservers: box: "+host.Entry(prod)+"\n"+everything)
	var challenges []identity.Challenge
	try := func(age time.Duration, acr string, given args, want result.Status, rules ...string) {
		t.Helper()
		user := person("deployer", "ops")
		user.SignedIn, user.ACR = time.Now().Add(-age), acr
		deployer := m.as(user)
		deployer.client.StepUp = func(c identity.Challenge) { challenges = append(challenges, c) }
		deployer.expect(want, "exec", given, rules...)
	}
	try(time.Hour, "gold", args{"command": "touch made"}, result.Denied, "step-up")
	try(0, "tin", args{"command": "rm -r made"}, result.Denied, "step-up")
	try(time.Hour, "", args{"command": "touch made", "dry_run": true}, result.Denied, "step-up")
	try(time.Hour, "", args{"command": "test ! -e made"}, result.OK)
	try(time.Minute, "gold", args{"command": "touch made"}, result.OK)
	if len(challenges) != 2 || challenges[0].MaxAge != 10*time.Minute || !slices.Equal(challenges[0].ACR, []string{"gold"}) {
		t.Errorf("challenges: %+v", challenges)
	}
}

func TestEveryGatewayCallIsInTheTrailAndReplays(t *testing.T) {
	t.Parallel()
	servers := "servers: box: " + testbed.Sim(t).Entry(prod) + "\n"
	m := newTeam(t, servers+everything)
	deployer := m.as(person("deployer", "ops"))
	deployer.text("servers", nil)
	deployer.text("exec", args{"server": "nowhere", "command": "true"})
	deployer.text("logs", args{"kind": "output", "target": "oaaaaaaaaaa"})
	m.as(person("outsider")).text("exec", args{"command": strings.Repeat("x ", 1<<18)})
	deployer.expect(result.OK, "exec", args{"command": "touch made"})

	var got []string
	for _, r := range trail(t, m.state) {
		if d := r.Decision; d != nil && len(d.Arguments) < 8<<10 && d.Judged.User.Subject == r.Subject {
			got = append(got, fmt.Sprint(r.Caller, " ", r.Tool, " ", d.Error != "", " ", len(d.Verdicts)))
		}
	}
	want := []string{"deployer (sub-deployer) servers false 0", "deployer (sub-deployer) exec true 0", "deployer (sub-deployer) logs true 0", "outsider (sub-outsider) exec true 0", "deployer (sub-deployer) exec false 1"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}

	store, _ := m.Store()
	for effect, changed := range map[string]int{"change": 0, "read": 1} {
		reg, err := registry.Load(testbed.Registry(t, servers+strings.Replace(everything, "wipe", effect, 1)))
		if err != nil {
			t.Fatal(err)
		}
		policy, err := gate.Load(reg)
		if err != nil {
			t.Fatal(err)
		}
		count, err := review.Replayer{Registry: reg, Gate: policy}.Replay(t.Context(), store, audit.Filter{}, func(review.Difference) error { return nil })
		if err != nil || count.Judged != 1 || count.Changed != changed {
			t.Errorf("up to %s: %+v, %v", effect, count, err)
		}
	}
}

func TestStoredOutputGoesWithItsServer(t *testing.T) {
	t.Parallel()
	servers := fmt.Sprintf("servers: {box: %s, bay: %[1]s}\n", testbed.Sim(t).Entry(dev))
	m := newTeam(t, servers+everything)
	deployer := m.as(person("deployer", "ops"))
	ids := map[string]string{}
	for _, server := range []string{"box", "bay"} {
		ids[server] = deployer.one("inspect", args{"server": server, "command": "seq 9000"}).StdoutID
	}
	rewrite(t, m.registry, servers+strings.Replace(everything, `servers: ["*"]`, `servers: ["bay"]`, 1))
	mentions(t, deployer.text("logs", args{"kind": "output", "target": ids["bay"], "grep": "^9000$"}), "\n9000")
	mentions(t, deployer.text("logs", args{"kind": "output", "target": ids["box"]}), "no stored output")
}

func TestAUserWithNoRoleCannotFloodTheTrail(t *testing.T) {
	t.Parallel()
	m := newTeam(t, everything)
	for range 40 {
		mentions(t, m.as(person("outsider")).text("servers", nil), "hold no role")
		m.as(person("deployer", "ops")).text("exec", args{"server": "nowhere", "command": "true"})
	}
	noted := map[string]int{}
	for _, r := range trail(t, m.state) {
		noted[r.Subject]++
	}
	if noted["sub-outsider"] != 30 || noted["sub-deployer"] != 40 {
		t.Errorf("got %v", noted)
	}
}
