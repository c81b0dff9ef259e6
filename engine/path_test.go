package engine_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"postern/engine"
	"postern/engine/audit"
	"postern/engine/result"
	"postern/engine/testagent"
	"postern/engine/testbed"
)

type args = testagent.Args

const (
	dev  = `policy: "full", tier: "dev"`
	prod = `policy: "full"`
)

func box(t *testing.T, fields string) (*testbed.Host, *testagent.Agent) {
	t.Helper()
	host := testbed.Sim(t)
	return host, testagent.Start(t, testbed.Registry(t, "servers: box: "+host.Entry(fields)))
}

func exists(host *testbed.Host, name string) bool {
	_, err := os.Stat(filepath.Join(host.Sim.Home, name))
	return err == nil
}

func mentions(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("want %q in:\n%.2000s", part, text)
		}
	}
}

func trail(t *testing.T, stateDir string) (records []audit.Record) {
	t.Helper()
	store, err := audit.Open(stateDir, "")
	if err != nil {
		t.Fatal(err)
	}
	defer store.Close()
	for record, err := range store.Records(t.Context(), audit.Filter{}, 0) {
		if err != nil {
			t.Fatal(err)
		}
		records = append(records, record)
	}
	return records
}

func TestArgumentsReachTheCommand(t *testing.T) {
	t.Parallel()
	host, agent := box(t, dev)
	if err := os.Mkdir(filepath.Join(host.Sim.Home, "two words"), 0o700); err != nil {
		t.Fatal(err)
	}
	got := agent.One("exec", args{
		"command": `basename "$PWD"; echo "$A"; cat; echo warning >&2; printf '[%s]'`, "args": []string{"it's", "$(id)", ""},
		"cwd": "~/two words", "env": []string{"A=b c"}, "stdin": "in\n",
	})
	if want := "two words\nb c\nin\n[it's][$(id)][]"; got.Status != result.OK || got.Stdout != want || got.Stderr != "warning\n" {
		t.Errorf("got %+v, want stdout %q", got, want)
	}
	if reply := agent.Call("exec", args{"command": "exit 7"}); reply.IsError || !strings.HasPrefix(reply.Text, "exit=7  ") {
		t.Errorf("a command's own failure is an ordinary result; got %+v", reply)
	}
}

func TestWhatIsNotAllowedNeverDials(t *testing.T) {
	t.Parallel()
	host := testbed.Sim(t)
	agent := testagent.Start(t, testbed.Registry(t, fmt.Sprintf("servers: {ro: %s, prod: %s}", host.Entry(""), host.Entry(prod))))
	for _, c := range []struct {
		tool  string
		args  args
		error bool
		says  []string
	}{
		{"exec", args{"server": "ro", "command": "touch made"}, true, []string{"status=denied", "touch"}},
		{"inspect", args{"server": "prod", "command": "touch made"}, true, []string{"status=denied", "exec"}},
		{"exec", args{"server": "prod", "command": "rm -rf build"}, true, []string{"status=needs_approval", "nothing ran"}},
		{"exec", args{"server": "*", "command": "touch made"}, true, []string{"status=denied", "status=skipped", "all-or-none"}},
		{"exec", args{"server": "prod", "command": "touch made", "dry_run": "true"}, false, []string{"verdict=allow effect=change"}},
		{"exec", args{"server": "prod", "command": "touch made", "dryrun": true}, true, []string{`no argument "dryrun"`, "dry_run"}},
		{"exec", args{"command": "uptime"}, true, []string{"server"}},
		{"exec", args{"server": "prodd", "command": "uptime"}, true, []string{"prodd", `"prod"`}},
		{"exec", args{"server": "prod"}, true, []string{"exec needs command"}},
		{"exec", nil, true, []string{"exec needs command"}},
		{"exec", args{"server": "prod", "command": "echo 'open"}, true, []string{"quote"}},
		{"exec", args{"server": "prod", "command": "echo " + strings.Repeat("x", 1<<20)}, true, []string{"the command is over", "stdin"}},
		{"exec", args{"server": "prod", "command": strings.Repeat("( ", 100000)}, true, []string{"nest"}},
		{"exec", args{"server": "prod", "command": "ls", "env": []string{"oops"}}, true, []string{"NAME=value"}},
	} {
		reply := agent.Call(c.tool, c.args)
		if mentions(t, reply.Text, c.says...); reply.IsError != c.error || len(reply.Text) > result.DefaultBytes {
			t.Errorf("isError %v in %d bytes:\n%.500s", reply.IsError, len(reply.Text), reply.Text)
		}
	}
	if n := host.Sim.Connections(); n != 0 {
		t.Errorf("%d connections, want none", n)
	}
}

func TestTheDecisionIsRecordedBeforeTheCommandRunsAndTheOutcomeAfter(t *testing.T) {
	t.Parallel()
	host, agent := box(t, dev)
	_, wait := agent.Begin("exec", args{"command": "touch started; until test -e go -o ! -d ~; do sleep 0.02; done; exit 3", "reason": "why not"})
	testagent.Eventually(t, "the command starts", func() bool { return exists(host, "started") })
	records := trail(t, agent.StateDir)
	if len(records) != 1 || records[0].Decision.Verdicts[0].Verdict != "allow" || records[0].Decision.Revision == "" {
		t.Fatalf("while it runs: %+v", records)
	}
	mentions(t, string(records[0].Decision.Arguments), "touch started", "why not")
	mentions(t, records[0].Caller, "/test")

	agent.Call("exec", args{"command": "touch go"})
	wait()
	agent.Call("inspect", args{"command": "touch refused"})
	if err := agent.Close(); err != nil {
		t.Fatal(err)
	}
	outcomes := map[string]string{}
	records = trail(t, agent.StateDir)
	for _, record := range records {
		for _, outcome := range record.Outcomes {
			outcomes[record.Call] = fmt.Sprint(outcome.Server, " ", outcome.Status, " ", outcome.ExitCode)
		}
	}
	var got []string
	for _, record := range records {
		if record.Decision != nil {
			got = append(got, record.Decision.Verdicts[0].Verdict+" "+outcomes[record.Call])
		}
	}
	if want := []string{"allow box failed 3", "allow box ok 0", "deny box denied -1"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestNothingRunsWithoutAnAuditRecord(t *testing.T) {
	t.Parallel()
	host, state := testbed.Sim(t), t.TempDir()
	inTheWay := filepath.Join(state, audit.FileName)
	if err := os.Mkdir(inTheWay, 0o700); err != nil {
		t.Fatal(err)
	}
	agent := testagent.StartWith(t, engine.Options{Registry: testbed.Registry(t, "servers: box: "+host.Entry("")), StateDir: state})
	reply := agent.Call("inspect", args{"command": "uname"})
	if mentions(t, reply.Text, "nothing ran", "POSTERN_STATE_DIR"); !reply.IsError || host.Sim.Connections() != 0 {
		t.Errorf("isError %v after %d connections", reply.IsError, host.Sim.Connections())
	}
	os.Remove(inTheWay)
	mentions(t, agent.Call("inspect", args{"command": "uname"}).Text, "exit=0")
}

func TestTimeoutKeepsPartialOutput(t *testing.T) {
	t.Parallel()
	_, agent := box(t, dev)
	agent.Call("inspect", args{"command": "true"})
	got := agent.One("inspect", args{"command": "echo early; sleep 60; echo late", "timeout": "1.5"})
	if got.Status != result.TimedOut || !got.TimedOut || got.ExitCode != -1 || got.Stdout != "early\n" {
		t.Errorf("got %+v", got)
	}
}

func TestProgressShowsLiveOutputAndCancellationStopsTheCommand(t *testing.T) {
	t.Parallel()
	host, agent := box(t, dev)
	id, _ := agent.Begin("exec", args{"command": "trap 'touch terminated; exit' TERM; echo early; sleep 60 & wait"})
	testagent.Eventually(t, "progress arrives", func() bool { return slices.Contains(agent.Progress(), "early\n") })
	agent.Notify("notifications/cancelled", args{"requestId": id})
	testagent.Eventually(t, "the command gets TERM", func() bool { return exists(host, "terminated") })
}

func TestExecOfAReadHintsAtACallThatWorks(t *testing.T) {
	t.Parallel()
	_, agent := box(t, dev)
	reply := agent.Call("exec", args{"server": "box", "command": `echo "a b"`})
	mentions(t, reply.Text, "--- postern hints ---", `inspect({"server":"box","command":"echo \"a b\""})`)
}

func TestOnlyAndCwdNarrowTheServer(t *testing.T) {
	t.Parallel()
	host := testbed.Sim(t)
	registry := testbed.Registry(t, fmt.Sprintf("servers: {mine: %s, other: %[1]s}", host.Entry("")))
	agent := testagent.StartWith(t, engine.Options{Registry: registry, StateDir: t.TempDir(), Only: "mine", Cwd: "/usr"})
	if got := agent.One("inspect", args{"command": "pwd"}); got.Stdout != "/usr\n" || got.Servers[0] != "mine" {
		t.Errorf("got %+v", got)
	}
	if reply := agent.Call("inspect", args{"server": "other", "command": "pwd"}); !reply.IsError {
		t.Errorf("reached a server outside --only: %s", reply.Text)
	}
	if text := agent.Call("servers", nil).Text; strings.Contains(text, "other") || !strings.Contains(text, "mine  connected") {
		t.Errorf("servers lists:\n%s", text)
	}
}
