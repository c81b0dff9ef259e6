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
	ann, nobody := m.as(person("ann", "web")), m.as(person("eve"))
	store, _ := m.Store()
	if err := store.Lock(audit.Lock{ID: "l1", Selector: "vault"}, time.Now()); err != nil {
		t.Fatal(err)
	}
	mentions(t, ann.text("servers", nil), "servers: 1", "roles=web", "your role web: every tool up to read")
	mentions(t, nobody.text("servers", nil), "hold no role")
	rewrite(t, m.registry, body+"\nservers: vault: polcy: 1")
	locks, err := ann.Locks(t.Context())
	for _, text := range []string{
		ann.text("servers", nil), ann.text("inspect", args{"server": "vaul", "command": "true"}), ann.text("db", nil),
		ann.text("inspect", args{"tags": []string{"crow"}, "command": "true"}), nobody.text("inspect", args{"server": "*", "command": "true"}),
		fmt.Sprint(locks, err),
	} {
		if regexp.MustCompile("vault|ledger|crown|registry.cue").MatchString(text) {
			t.Errorf("it tells of what is not granted:\n%s", text)
		}
	}
	mentions(t, ann.text("inspect", args{"server": "vault", "command": "true"}), "unknown server", "postern vet")
	if n := host.Sim.Connections(); n != 0 {
		t.Errorf("%d connections, want none", n)
	}
}

func TestEachActionIsAuthorizedAfresh(t *testing.T) {
	t.Parallel()
	host := testbed.Sim(t)
	servers := "servers: box: " + host.Entry(dev) + "\n"
	m := newTeam(t, servers+everything)
	ann := m.as(person("ann", "ops"))
	ann.expect(result.OK, "exec", args{"command": "touch first"})
	// The same subject with a token that lacks the group shares the seat, and not the role.
	mentions(t, m.as(person("ann")).text("exec", args{"server": "box", "command": "touch made"}), "hold no role")

	rewrite(t, m.registry, servers+strings.Replace(everything, "wipe", "read", 1))
	ann.expect(result.Denied, "exec", args{"command": "touch made"}, "role")

	rewrite(t, m.registry, servers+`roles: ops: {groups: ["ops"], tools: ["write", "inspect"], servers: ["*"], effect: "change"}`)
	mentions(t, ann.text("exec", args{"command": "touch made"}), "no role of yours grants exec")
	ann.expect(result.Denied, "write", args{"path": "~/conf", "content": "a\n", "validate": "touch made"}, "role", "validate")
	ann.expect(result.OK, "write", args{"path": "~/conf", "content": "a\n", "validate": "test -s ~/conf"}, "no-diff")
	ann.expect(result.Denied, "write", args{"path": "~/conf", "old": "a", "new": "b"}, "role", "read")
	if exists(host, "made") {
		t.Error("a refused command ran")
	}

	brief := person("ann", "ops")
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
	ann, namesake := m.as(person("ann", "ops")), person("ann", "ops")
	namesake.Subject = "sub-eve"
	eve := m.as(namesake)

	id := regexp.MustCompile(`"(o[a-z2-7]{10})"`).FindStringSubmatch(ann.text("inspect", args{"command": "seq 9000"}))[1]
	mentions(t, ann.text("logs", args{"kind": "output", "target": id, "grep": "^4321$"}), "4321")
	mentions(t, eve.text("logs", args{"kind": "output", "target": id}), "no stored output")
	if ann.Connection("box") != "connected" || eve.Connection("box") != "idle" {
		t.Errorf("ann is %s and eve %s", ann.Connection("box"), eve.Connection("box"))
	}

	job := ann.expect(result.Running, "exec", args{"command": "touch made; " + gated, "detach": true}).Job
	mentions(t, eve.text("job", nil), "no jobs")
	for _, action := range []string{"poll", "stop"} {
		eve.expect(result.Skipped, "job", args{"action": action, "id": job}, "no-such-job")
	}
	records, _ := filepath.Glob(filepath.Join(host.Sim.Home, ".postern/jobs/*.job"))
	if err := os.Symlink(records[0], filepath.Join(host.Sim.Home, "link")); err != nil {
		t.Fatal(err)
	}
	eve.expect(result.Denied, "files", args{"path": "~/link"}, "job-files")
	eve.expect(result.Denied, "logs", args{"kind": "file", "target": records[0]}, "job-files")
	eve.expect(result.Denied, "write", args{"path": records[0], "content": "x"}, "job-files")
	if n := host.Sim.Connections(); n != 2 {
		t.Errorf("%d connections, want one each", n)
	}

	mentions(t, member{Engine: m.Engine, t: t}.text("job", nil), job) // the operator sees all
	release(t, host)
	if got := m.replica().as(person("ann", "ops")).expect(result.Failed, "job", args{"id": job}); got.Stdout != "early\nlate\n" {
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
		user := person("ann", "ops")
		user.SignedIn, user.ACR = time.Now().Add(-age), acr
		ann := m.as(user)
		ann.client.StepUp = func(c identity.Challenge) { challenges = append(challenges, c) }
		ann.expect(want, "exec", given, rules...)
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
	ann := m.as(person("ann", "ops"))
	ann.text("servers", nil)
	ann.text("exec", args{"server": "nowhere", "command": "true"})
	ann.text("logs", args{"kind": "output", "target": "oaaaaaaaaaa"})
	m.as(person("eve")).text("exec", args{"command": strings.Repeat("x ", 1<<18)})
	ann.expect(result.OK, "exec", args{"command": "touch made"})

	var got []string
	for _, r := range trail(t, m.state) {
		if d := r.Decision; d != nil && len(d.Arguments) < 8<<10 && d.Judged.User.Subject == r.Subject {
			got = append(got, fmt.Sprint(r.Caller, " ", r.Tool, " ", d.Error != "", " ", len(d.Verdicts)))
		}
	}
	want := []string{"ann (sub-ann) servers false 0", "ann (sub-ann) exec true 0", "ann (sub-ann) logs true 0", "eve (sub-eve) exec true 0", "ann (sub-ann) exec false 1"}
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
	ann := m.as(person("ann", "ops"))
	ids := map[string]string{}
	for _, server := range []string{"box", "bay"} {
		ids[server] = ann.one("inspect", args{"server": server, "command": "seq 9000"}).StdoutID
	}
	rewrite(t, m.registry, servers+strings.Replace(everything, `servers: ["*"]`, `servers: ["bay"]`, 1))
	mentions(t, ann.text("logs", args{"kind": "output", "target": ids["bay"], "grep": "^9000$"}), "\n9000")
	mentions(t, ann.text("logs", args{"kind": "output", "target": ids["box"]}), "no stored output")
}
