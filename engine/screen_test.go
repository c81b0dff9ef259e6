package engine_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"postern/engine/result"
	"postern/engine/testagent"
	"postern/engine/testbed"
)

const envFile = "DB_HOST=db\nDB_PASSWORD=hunter2-hunter2\n"

func withEnvFile(t *testing.T, settings string) (*testbed.Host, *testagent.Agent) {
	t.Helper()
	host := testbed.Sim(t)
	if err := os.WriteFile(filepath.Join(host.Sim.Home, "app.env"), []byte(envFile), 0o600); err != nil {
		t.Fatal(err)
	}
	return host, testagent.Start(t, testbed.Registry(t, settings+"servers: box: "+host.Entry(dev)))
}

func TestASecretReachesNoResultProgressOrStateFile(t *testing.T) {
	t.Parallel()
	host, agent := withEnvFile(t, "")
	// The secret is split between two writes, and the output is long enough to be stored.
	_, wait := agent.Begin("exec", args{"env": []string{"API_TOKEN=hunter2-hunter2"}, "command": `
		head -c 26 app.env; sleep 0.3; tail -c +27 app.env; until test -e go -o ! -d ~; do sleep 0.05; done; seq 9000; cat app.env >&2`})
	testagent.Eventually(t, "progress shows the line", func() bool {
		return slices.ContainsFunc(agent.Progress(), func(m string) bool { return strings.Contains(m, "DB_PASSWORD=[REDACTED:password]\n") })
	})
	release(t, host)
	text := wait().Text
	mentions(t, text, "DB_HOST=db\nDB_PASSWORD=[REDACTED:password]\n1\n", "[postern] redacted:", "[postern] cut")
	if err := agent.Close(); err != nil {
		t.Fatal(err)
	}

	seen := map[string]string{"the result": text, "progress": strings.Join(agent.Progress(), "")}
	err := filepath.WalkDir(agent.StateDir, func(path string, _ fs.DirEntry, err error) error {
		content, _ := os.ReadFile(path)
		seen[path] = string(content)
		return err
	})
	for place, content := range seen {
		if err != nil || strings.Contains(content, "hunter2") {
			t.Errorf("%s holds the secret (%v)", place, err)
		}
	}
}

func TestASecretSplitBetweenPollsIsMasked(t *testing.T) {
	t.Parallel()
	host, agent := withEnvFile(t, "")
	job := agent.One("exec", args{"detach": true, "command": "head -c 26 app.env; touch half; until test -e go -o ! -d ~; do sleep 0.05; done; tail -c +27 app.env"})
	shown := job.Stdout
	testagent.Eventually(t, "a poll has the first line", func() bool {
		job = agent.One("job", args{"action": "poll", "id": job.Job, "cursor": job.Cursor})
		shown += job.Stdout
		return shown != ""
	})
	release(t, host)
	if shown += finish(agent, job).Stdout; shown != "DB_HOST=db\nDB_PASSWORD=[REDACTED:password]\n" {
		t.Errorf("got %q", shown)
	}
}

func TestAMaskIsNeverWrittenBack(t *testing.T) {
	t.Parallel()
	host, agent := withEnvFile(t, "")
	shown := agent.One("inspect", args{"command": "cat app.env"}).Stdout
	for _, arguments := range []args{
		{"command": "cat >app.env", "stdin": shown},
		{"command": "cat >app.env <<'EOF'\n" + shown + "EOF"},
		{"command": "printf %s >app.env", "args": []string{shown}},
		{"command": `echo "$new" >app.env`, "env": []string{"new=" + shown}},
	} {
		mentions(t, agent.Call("exec", arguments).Text, "error: nothing ran", "mask")
	}
	if content, _ := os.ReadFile(filepath.Join(host.Sim.Home, "app.env")); string(content) != envFile {
		t.Errorf("the file is now %q", content)
	}
	if got := agent.One("inspect", args{"command": "grep -cF '[REDACTED:password]' app.env"}); got.Status != result.Failed || got.Stdout != "0\n" {
		t.Errorf("a read may look for a mask; got %+v", got)
	}
}

func TestTheOperatorCanTurnRedactionOff(t *testing.T) {
	t.Parallel()
	_, agent := withEnvFile(t, "redact: false\n")
	if got := agent.One("inspect", args{"command": "cat app.env"}); got.Stdout != envFile {
		t.Errorf("got %+v", got)
	}
}
