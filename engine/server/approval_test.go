package server_test

import (
	"context"
	"fmt"
	"log/slog"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"postern/engine"
	"postern/engine/audit"
	"postern/engine/server"
	"postern/engine/testagent"
	"postern/engine/tools"
)

const oneBox = `servers: box: HOST(` + asking + `)`

func TestOneAcceptCoversAFanOutOnce(t *testing.T) {
	eachRevision(t, `servers: {"web-1": HOST(`+asking+`), "web-2": HOST(`+asking+`)}`, func(s *site, agent *testagent.Agent) {
		var prompts []string
		call := args{"server": "web-*", "command": "cat >>count", "stdin": "ran\n", "env": []string{"A=b"}, "cwd": "~", "reason": "tidy up"}
		s.says(agent.Converse("exec", call, always("accept", &prompts)).Text, "exit=0", "web-1,web-2")
		if s.ran(2); len(prompts) != 1 {
			s.Fatalf("%d prompts", len(prompts))
		}
		s.says(prompts[0], "on: web-1,web-2 (tier prod, effect change, in ~)", "| cat >>count", "stdin:\n      | ran", "| A=b", "rule ask-before", "agent's own words", "| tidy up")

		s.waiting(agent.Converse("exec", call, always("cancel", &prompts)), "dismissed")
		s.ran(2)
		var story []string
		for r, err := range s.store.Records(s.Context(), audit.Filter{Server: "web-2", Skip: audit.KindOutcome}, 0) {
			if s.must(err); r.Approval != nil {
				story = append(story, r.Approval.Event)
			} else {
				story = append(story, r.Decision.Verdicts[1].Verdict+" "+r.Decision.Verdicts[1].Approver)
			}
		}
		if got, want := strings.Join(story, ","), "ask ,accepted,allow "+engine.LocalCaller("test")+",ask ,dismissed,pending"; got != want {
			s.Errorf("the trail has %q, want %q", got, want)
		}
	})
}

func TestOnlyASlowDeclineIsAPersonsRefusal(t *testing.T) {
	eachRevision(t, oneBox, func(s *site, agent *testagent.Agent) {
		instant := agent.Converse("exec", count("box"), func(string) string { return "decline" })
		if s.waiting(instant, "unseen"); strings.Contains(instant.Text, "user declined") || !instant.IsError {
			s.Errorf("got %+v", instant)
		}
		s.says(agent.Converse("exec", count("box"), func(string) string {
			time.Sleep(1100 * time.Millisecond)
			return "decline"
		}).Text, "status=denied", "approval-declined: the user declined")
		if ids, _ := s.store.Waiting(time.Now()); len(ids) > 0 || s.host.Sim.Connections() > 0 {
			s.Errorf("requests %v are left, after %d connections", ids, s.host.Sim.Connections())
		}
	})
}

func TestALateAcceptRunsNothing(t *testing.T) {
	eachRevision(t, oneBox+"\nlimits: callSeconds: 2", func(s *site, agent *testagent.Agent) {
		agent.Call("exec", args{"command": "true", "dry_run": true}) // so that loading takes none of the call's time
		s.waiting(agent.Converse("exec", count("box"), func(string) string {
			testagent.Eventually(s, "the call gives up", func() bool {
				ids, _ := s.store.Waiting(time.Now())
				return len(ids) > 0
			})
			return "accept"
		}), "unanswered")
		if s.must(agent.Close()); s.host.Sim.Connections() > 0 {
			s.Error("the host was dialled")
		}
	})
}

func TestNothingRunsAfterTheCallIsCancelled(t *testing.T) {
	s := newSite(t, oneBox)
	agent := testagent.StartPrompting(t, s.options, testagent.OldRevision)
	id, wait := agent.Begin("exec", count("box"))
	respond := agent.AwaitPrompt()
	agent.Notify("notifications/cancelled", args{"requestId": id})
	wait()
	respond("accept")
	if s.must(agent.Close()); s.host.Sim.Connections() > 0 {
		t.Error("the host was dialled")
	}
}

func TestAnAcceptCountsOnlyForItsOwnOpenPrompt(t *testing.T) {
	s := newSite(t, oneBox)
	agent := testagent.StartPrompting(t, s.options, testagent.NewRevision)
	refused := func(call args, state string) {
		t.Helper()
		reply, _, _ := agent.Round("exec", call, state, "accept")
		s.says(reply.Text, "no open prompt")
	}
	refused(count("box"), "")
	refused(count("box"), "made-up")
	_, _, state := agent.Round("exec", count("box"), "", "")
	refused(args{"server": "box", "command": "echo other >>count"}, state)
	s.ran(0)
	reply, _, _ := agent.Round("exec", count("box"), state, "accept")
	s.says(reply.Text, "exit=0")
	refused(count("box"), state)

	// A prompt that is still open does not hold up the end of the session.
	agent.Round("exec", count("box"), "", "")
	s.must(agent.Close())
	s.ran(1)
	if ids, _ := s.store.Waiting(time.Now()); len(ids) != 1 {
		t.Errorf("the open call did not finish its records; requests: %v", ids)
	}
}

func TestTheSDKsOwnClientCanApprove(t *testing.T) {
	s := newSite(t, oneBox)
	s.options.Log = slog.New(slog.DiscardHandler)
	e := engine.New(s.options)
	defer e.Close()
	serverEnd, clientEnd := mcp.NewInMemoryTransports()
	_, err := server.New(e, tools.All(), s.options.Log).Connect(t.Context(), serverEnd, nil)
	s.must(err)
	session, err := mcp.NewClient(&mcp.Implementation{Name: "sdk"}, &mcp.ClientOptions{
		ElicitationHandler: func(_ context.Context, request *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
			if schema := fmt.Sprint(request.Params.RequestedSchema); schema != "map[properties:map[] type:object]" {
				t.Errorf("the form has fields: %s", schema)
			}
			return &mcp.ElicitResult{Action: "accept"}, nil
		},
	}).Connect(t.Context(), clientEnd, nil)
	s.must(err)
	defer session.Close()
	_, err = session.CallTool(t.Context(), &mcp.CallToolParams{Name: "exec", Arguments: count("box")})
	s.must(err)
	s.ran(1)
}

func TestWhatApprovalCannotHelpIsNeverAsked(t *testing.T) {
	s := newSite(t, `servers: {box: HOST(`+asking+`, deny: ["touch ..."]), box2: HOST(`+asking+`), ro: HOST()}`)
	agent := testagent.StartPrompting(t, s.options, testagent.OldRevision)
	for want, call := range map[string]args{
		"status=denied":    {"server": "box", "command": "touch made"},
		"nobody was asked": count("box,ro"),
		"verdict=ask":      {"server": "box", "command": "echo ran >>count", "dry_run": true},
		"leave detach out": {"server": "box,box2", "command": "echo ran >>count", "detach": true},
		"mask":             {"server": "box", "command": "echo [REDACTED:password] >count"},
	} {
		s.says(agent.Converse("exec", call, s.neverAsked).Text, want)
	}
	for _, command := range []string{
		"grep -c shutdown app.log", "ls reboot-notes", "cd /tmp && grep -i warn app.log 2>/dev/null | sort | tail -n 5",
		"# look\nLC_ALL=C grep -E 'warn|fatal' app.log", `find . -name '*.log' -exec wc -l {} \;`,
	} {
		s.says(agent.Converse("exec", args{"server": "box,ro", "command": command}, s.neverAsked).Text, "exit=", "(2 servers)")
	}
	if ids, _ := s.store.Waiting(time.Now()); len(ids) > 0 {
		t.Errorf("requests %v were left", ids)
	}
}

func TestAnEditWhileThePromptIsOpenVoidsTheAnswer(t *testing.T) {
	s := newSite(t, oneBox)
	agent := testagent.StartPrompting(t, s.options, testagent.OldRevision)
	reply := agent.Converse("exec", count("box"), func(string) string {
		s.editRegistry()
		return "accept"
	})
	s.says(reply.Text, "status=needs_approval", "approval-outdated", "Repeat the call")
	if s.ran(0); strings.Contains(reply.Text, "postern approve") {
		t.Errorf("a request under the old policy could never be used:\n%s", reply.Text)
	}
}

func TestTheOperatorsApprovalIsBoundAndUsedOnce(t *testing.T) {
	s := newSite(t, `servers: {box: HOST(`+asking+`), box2: HOST(`+asking+`)}`)
	agent := s.plainAgent()
	request := s.waiting(agent.Call("exec", count("box")), "cannot-ask")
	if again := agent.One("exec", count("box")); again.Approval != request.ID {
		t.Errorf("a repeat got %+v, want request %s", again, request.ID)
	}
	s.approve(request)

	for _, change := range []args{
		{"server": "box2"}, {"server": "box,box2"}, {"command": "echo ran >>count "}, {"stdin": "x"}, {"env": []string{"A=b"}},
		{"cwd": "~"}, {"sudo": true}, {"timeout": 9}, {"pty": true}, {"reason": "other"},
	} {
		call := count("box")
		maps.Copy(call, change)
		s.waiting(agent.Call("exec", call), "cannot-ask")
	}
	s.ran(0)

	var racing sync.WaitGroup
	for _, other := range []*testagent.Agent{agent, s.plainAgent(), s.plainAgent()} {
		racing.Go(func() { other.One("exec", count("box")) }) // with json, which need not match
	}
	racing.Wait()
	s.ran(1)

	s.approve(s.waiting(agent.Call("exec", count("box")), "cannot-ask"))
	s.editRegistry()
	request = s.waiting(agent.Call("exec", count("box")), "cannot-ask")
	s.must(s.store.Answer(request, audit.Refused, "operator", time.Now()))
	s.says(agent.Call("exec", count("box")).Text, "status=denied", "the operator refused")
	s.ran(1)
}

func TestSomeCallsGoOnlyToTheTerminal(t *testing.T) {
	s := newSite(t, `approveAtTerminal: ["prod"], servers: {box: HOST(`+asking+`), dev: HOST(`+asking+`, tier: "dev")}`)
	agent := testagent.StartPrompting(t, s.options, testagent.OldRevision)
	s.approve(s.waiting(agent.Converse("exec", count("box,dev"), s.neverAsked), "terminal"))
	s.says(agent.Converse("exec", count("box,dev"), s.neverAsked).Text, "exit=0")
	s.ran(2)

	long := args{"server": "dev", "command": "cat >notes", "stdin": strings.Repeat("line\n", 5000) + "the very end"}
	request := s.waiting(agent.Converse("exec", long, s.neverAsked), "too-long")
	s.says(request.Prompt, "| the very end")
	s.approve(request)
	s.says(agent.Converse("exec", long, s.neverAsked).Text, "exit=0")
}

// In these, writing is allowed and the validation asks, because it deletes.
const twoDirs = `servers: {a: HOST(policy: "full", cwd: "~/a"), b: HOST(policy: "full", cwd: "~/b")}`

func validated(s *site) args {
	s.must(os.Mkdir(s.path("a"), 0o700))
	s.must(os.Mkdir(s.path("b"), 0o700))
	return args{"server": "a,b", "path": "conf", "content": "new\n", "validate": "rm -rf cache; echo ran >>~/count"}
}

func TestAFurtherStepIsAskedOnceAndRunsOnce(t *testing.T) {
	eachRevision(t, twoDirs, func(s *site, agent *testagent.Agent) {
		var prompts []string
		s.says(agent.Converse("write", validated(s), always("accept", &prompts)).Text, "exit=0")
		if s.ran(2); len(prompts) != 1 {
			s.Fatalf("prompts: %q", prompts)
		}
		s.says(prompts[0], "content:\n      | new", "further step", "| rm -rf cache")
	})
}

func TestTheOperatorsApprovalOfAStepCoversTheCallBeforeIt(t *testing.T) {
	s := newSite(t, strings.ReplaceAll(twoDirs, `policy: "full"`, asking))
	agent, call := s.plainAgent(), validated(s)
	s.approve(s.waiting(agent.Call("write", call), "cannot-ask"))
	request := s.waiting(agent.Call("write", call), "cannot-ask")
	s.says(request.Prompt, "further step")
	s.ran(0)
	s.approve(request)
	s.says(agent.Call("write", call).Text, "exit=0")
	s.ran(2)
}

func TestAStepThatAsksOnOneServerHoldsTheOthersBack(t *testing.T) {
	s := newSite(t, strings.Replace(twoDirs, `cwd: "~/a"`, `cwd: "~/a", askBefore: "nothing"`, 1))
	agent, call := s.plainAgent(), validated(s)
	request := s.waiting(agent.Call("write", call), "cannot-ask")
	s.ran(0)
	s.approve(request)
	s.says(agent.Call("write", call).Text, "exit=0")
	s.ran(2)
}

func TestARepeatLeavesOutTheServersThatFinished(t *testing.T) {
	s := newSite(t, strings.Replace(twoDirs, `cwd: "~/a"`, `cwd: "~/a", deny: ["cat *.key"]`, 1))
	agent, call := s.plainAgent(), validated(s)
	// Only the host can tell that on b the edit would read a key, so a has finished by then.
	s.must(os.WriteFile(s.path("a/conf"), []byte("old"), 0o600))
	s.must(os.WriteFile(s.path("b/site.key"), []byte("old"), 0o600))
	s.must(os.Symlink("site.key", s.path("b/conf")))
	call["content"], call["old"], call["new"], call["validate"] = "", "old", "new", "echo ran >>~/count"
	request := s.waiting(agent.Call("write", call), "cannot-ask")
	s.says(request.Prompt, "already run, and now left out: a")
	if early := s.waiting(agent.Call("write", call), "cannot-ask"); early.ID != request.ID {
		t.Errorf("an early repeat got request %s, want %s", early.ID, request.ID)
	}
	s.ran(1)
	s.approve(request)
	s.says(agent.Call("write", call).Text, "exit=0", "status=skipped on a\n[postern] already-run")
	s.ran(2)
}

func TestALinkToKeyMaterialIsApprovedAsItsTarget(t *testing.T) {
	eachRevision(t, `servers: box: HOST(policy: "full")`, func(s *site, agent *testagent.Agent) {
		s.must(os.Mkdir(s.path(".ssh"), 0o700))
		s.must(os.WriteFile(s.path(".ssh/id_ed25519"), []byte("not really a key\n"), 0o600))
		s.must(os.Symlink(".ssh/id_ed25519", s.path("notes")))
		var prompts []string
		call := args{"action": "read", "path": "~/notes"}
		s.says(agent.Converse("files", call, always("accept", &prompts)).Text, "not really a key")
		s.says(strings.Join(prompts, ""), "further step", ".ssh/id_ed25519", "rule key-material")
		s.approve(s.waiting(agent.Converse("files", call, always("cancel", &prompts)), "dismissed"))
		s.says(agent.Converse("files", call, s.neverAsked).Text, "not really a key")
	})
}

func TestTypedToolsCanBeApprovedAtTheTerminal(t *testing.T) {
	local := t.TempDir()
	s := newSite(t, fmt.Sprintf("%s\nlocalRoots: [%q]", oneBox, local))
	s.must(os.WriteFile(filepath.Join(local, "build"), []byte("x"), 0o600))
	agent := s.plainAgent()
	job := args{"command": "touch made; sleep 600", "detach": true}
	s.approve(s.waiting(agent.Call("exec", job), "cannot-ask"))
	for tool, call := range map[string]args{
		"job":      {"action": "stop", "id": agent.One("exec", job).Job},
		"write":    {"path": "conf", "content": "x"},
		"transfer": {"direction": "up", "local": filepath.Join(local, "build"), "remote": "build"},
	} {
		s.approve(s.waiting(agent.Call(tool, call), "cannot-ask"))
		if text := agent.Call(tool, call).Text; !strings.HasPrefix(text, "exit=0") && !strings.HasPrefix(text, "status=ok") {
			t.Errorf("%s, once approved:\n%s", tool, text)
		}
	}
}
