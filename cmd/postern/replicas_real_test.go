//go:build real

package main

import (
	"fmt"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"postern/engine/audit"
	"postern/engine/result"
	"postern/engine/testagent"
	"postern/engine/testbed"
)

// replicas is two gateway processes that share PostgreSQL and nothing else.
type replicas struct {
	*testing.T
	database          *testbed.Store // its container is also the server "box"
	program, registry string
	url               string
	gateways          [2]*testagent.Gateway
	store             *audit.Store
}

func startReplicas(t *testing.T, program string) *replicas {
	t.Helper()
	r := &replicas{T: t, database: testbed.NewStore(t), program: program}
	r.url = r.database.URL(r.database.DatabasePort)
	r.registry = testbed.Registry(t, fmt.Sprintf(`limits: callSeconds: 8
		servers: box: %s
		roles: agents: {users: ["token"], tools: ["*"], servers: ["*"], effect: "destructive"}
		gateway: tokens: deployer: {token: command: ["echo", %q], groups: ["ops"], person: true}
		roles: approvers: {groups: ["ops"], servers: ["*"], approve: true}`, r.database.Entry(`policy: "full", tier: "dev", askBefore: "destructive"`), approverToken))
	for i := range r.gateways {
		r.gateways[i] = testagent.SpawnGateway(t, program, r.registry, t.TempDir(), "--store", r.url)
	}
	var err error
	r.store, err = audit.Open("", r.url)
	must(t, err)
	t.Cleanup(func() { r.store.Close() })
	return r
}

// connect uses the older revision, in which a call that looks like another is never taken for its re-issue.
func (r *replicas) connect(i int) *testagent.Agent {
	return r.gateways[i].Connect(testagent.Token, testagent.OldRevision)
}

// postern runs an operator's command, on a machine that has nothing but the store's URL.
func (r *replicas) postern(args ...string) string {
	r.Helper()
	cmd := testagent.Command(r.program, r.registry, r.TempDir(), args...)
	cmd.Env = append(cmd.Env, "POSTERN_STORE="+r.url)
	output, err := cmd.CombinedOutput()
	if err != nil {
		r.Fatalf("%v\n%s", err, output)
	}
	return string(output)
}

const approverToken = "token-of-the-person-who-approves"

// approve uses the page of the first replica.
func (r *replicas) approve(id string) {
	r.Helper()
	jar, err := cookiejar.New(nil)
	must(r.T, err)
	browser := &http.Client{Jar: jar}
	post := func(path string, form url.Values) string {
		response, err := browser.PostForm(r.gateways[0].URL+path, form)
		must(r.T, err)
		defer response.Body.Close()
		page, err := io.ReadAll(response.Body)
		if must(r.T, err); response.StatusCode != http.StatusOK {
			r.Fatalf("%s: %s\n%s", path, response.Status, page)
		}
		return string(page)
	}
	csrf := regexp.MustCompile(`name="csrf" value="([^"]*)"`).FindStringSubmatch(post("/sign-in", url.Values{"token": {approverToken}}))
	post("/approvals/"+id, url.Values{"answer": {"approve"}, "csrf": csrf[1:]})
}

func TestRealReplicas(t *testing.T) {
	t.Parallel()
	program := testagent.Build(t)
	for name, test := range map[string]func(*replicas){
		"use an approval once":             useAnApprovalOnce,
		"lose nothing when one is killed":  loseNothingToAKill,
		"run nothing without the database": runNothingWithoutTheDatabase,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(startReplicas(t, program))
		})
	}
}

func useAnApprovalOnce(r *replicas) {
	agents := []*testagent.Agent{r.connect(1), r.connect(0), r.connect(1), r.connect(0)}
	call := func(agent *testagent.Agent) result.Entry {
		return agent.One("exec", testagent.Args{"command": "rm -rf build; echo ran >>runs"})
	}
	const rounds = 8
	for round := range rounds {
		asked := call(agents[1])
		if asked.Status != result.NeedsApproval {
			r.Fatalf("round %d: %+v", round, asked)
		}
		r.approve(asked.Approval)
		racers := agents
		if round == 0 {
			racers = agents[:1] // the replica that has seen neither the request nor its approval
		}
		var ran atomic.Int32
		var racing sync.WaitGroup
		for _, agent := range racers {
			racing.Go(func() {
				if got := call(agent); got.Status == result.OK {
					ran.Add(1)
				} else if got.Status != result.NeedsApproval {
					r.Errorf("round %d: %+v", round, got)
				}
			})
		}
		if racing.Wait(); ran.Load() != 1 {
			r.Fatalf("round %d: %d calls ran", round, ran.Load())
		}
	}
	if runs := r.database.Root(r, "cat ~tester/runs"); runs != strings.Repeat("ran\n", rounds) {
		r.Errorf("the host has %q", runs)
	}

	forgetful, _ := testagent.Command(r.program, r.registry, r.gateways[0].StateDir, "lock").CombinedOutput()
	testagent.Expect(r, string(forgetful), "would not see this; set POSTERN_STORE")
	r.postern("lock", "--reason", "freeze")
	for _, agent := range agents[:2] {
		testagent.Expect(r, agent.Call("exec", testagent.Args{"command": "touch x"}).Text, "status=denied", "freeze")
	}
	id := agents[0].One("inspect", testagent.Args{"command": "seq 100000"}).StdoutID
	testagent.Expect(r, agents[1].Call("logs", testagent.Args{"kind": "output", "target": id}).Text, "the replica that ran its command")
}

func loseNothingToAKill(r *replicas) {
	const gate = "echo early; until test -e go; do sleep 0.1; done; echo late"
	doomed, survivor := r.connect(0), r.connect(1)
	onHost := doomed.One("exec", testagent.Args{"command": "touch a; " + gate, "detach": true})
	inReplica := doomed.One("inspect", testagent.Args{"command": gate})
	doomed.Begin("exec", testagent.Args{"command": "touch unanswered; " + gate})
	r.database.Root(r, "for _ in $(seq 300); do test -e ~tester/unanswered && exit; sleep 0.1; done; exit 1")

	answered := killAmidTraffic(r)

	testagent.Expect(r, r.postern("audit", "verify"), "ok: ")
	recorded := map[string]int{}
	for record, err := range r.store.Records(r.Context(), audit.Filter{Text: ">>traffic"}, 0) {
		must(r.T, err)
		recorded[record.Kind()+" "+strings.Fields(record.Summary)[1]]++
	}
	ran := map[string]int{}
	for _, name := range strings.Fields(r.database.Root(r, "cat ~tester/traffic")) {
		if ran[name]++; ran[name] != 1 || recorded["decision "+name] != 1 {
			r.Errorf("%s ran %d times, with %d decisions", name, ran[name], recorded["decision "+name])
		}
	}
	for _, name := range answered {
		if ran[name] != 1 || recorded["outcome "+name] != 1 {
			r.Errorf("%s was answered, ran %d times, and has %d outcomes", name, ran[name], recorded["outcome "+name])
		}
	}

	follow := func(id string) (text string) {
		testagent.Eventually(r, "job "+id+" ends", func() bool {
			text = survivor.Call("job", testagent.Args{"id": id}).Text
			return !strings.Contains(text, "status=running")
		})
		return text
	}
	testagent.Expect(r, follow(inReplica.Job), "status=lost", "has gone silent", "early")
	list := survivor.Call("job", nil).Text
	testagent.Expect(r, list, onHost.Job+"  running", inReplica.Job+"  lost")
	unanswered := regexp.MustCompile(`(\w+)  running .*touch unanswered`).FindStringSubmatch(list)
	if unanswered == nil {
		r.Fatalf("the change that was under way is not listed:\n%s", list)
	}
	r.database.Root(r, "touch ~tester/go")
	for _, id := range []string{onHost.Job, unanswered[1]} {
		testagent.Expect(r, follow(id), "exit=0", "early\nlate")
	}
}

// killAmidTraffic kills the first replica while both make changes, and returns those that were answered.
func killAmidTraffic(r *replicas) (answered []string) {
	var mu sync.Mutex
	var counts [2]atomic.Int32
	var over atomic.Bool
	var callers sync.WaitGroup
	for caller := range 8 {
		replica := caller % 2
		agent := r.gateways[replica].Connect(testagent.Token, []string{testagent.OldRevision, testagent.NewRevision}[caller/4])
		callers.Go(func() {
			for n := 0; !over.Load(); n++ {
				name := fmt.Sprintf("c%d-%d", caller, n)
				response := agent.Request("tools/call", testagent.Args{"name": "exec", "arguments": testagent.Args{"command": "echo " + name + " >>traffic"}})
				if !strings.Contains(string(response.Result), "exit=0") {
					if replica == 1 {
						r.Errorf("the survivor answered %s, %+v", response.Result, response.Error)
					}
					return
				}
				mu.Lock()
				answered = append(answered, name)
				mu.Unlock()
				counts[replica].Add(1)
			}
		})
	}
	defer callers.Wait()
	defer over.Store(true)
	testagent.Eventually(r, "both replicas answer", func() bool { return min(counts[0].Load(), counts[1].Load()) >= 30 })
	r.gateways[0].Kill()
	before := counts[1].Load()
	testagent.Eventually(r, "the survivor goes on", func() bool { return counts[1].Load() >= before+30 })
	over.Store(true)
	callers.Wait()
	return answered
}

func runNothingWithoutTheDatabase(r *replicas) {
	agent := r.connect(0)
	job := agent.One("exec", testagent.Args{"command": "touch a; sleep 60", "detach": true})
	restart := r.database.Crash(r)
	response := agent.Request("tools/call", testagent.Args{"name": "exec", "arguments": testagent.Args{"command": "touch unrecorded"}})
	restart()
	refusal := fmt.Sprintf("%s %+v", response.Result, response.Error)
	testagent.Expect(r, refusal, "nothing ran")
	testagent.Expect(r, agent.Call("exec", testagent.Args{"command": "test ! -e unrecorded"}).Text, "exit=0")
	testagent.Expect(r, r.connect(1).Call("job", testagent.Args{"action": "stop", "id": job.Job}).Text, "confirmed gone")
	if told := refusal + r.gateways[0].Logged() + r.gateways[1].Logged(); strings.Contains(told, testbed.StorePassword) {
		r.Errorf("the password is in:\n%s", told)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
