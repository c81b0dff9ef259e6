package faults

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"postern/engine/result"
	"postern/engine/testagent"
	"postern/engine/testbed"
)

const dev = `policy: "full", tier: "dev"`

func simulated(t *testing.T, fields string) (home string, agent *testagent.Agent) {
	host := testbed.Sim(t)
	return host.Sim.Home, testagent.Start(t, testbed.Registry(t, "servers: box: "+host.Entry(fields)))
}

func put(t *testing.T, path, content string) {
	must(t, os.MkdirAll(filepath.Dir(path), 0o700))
	must(t, os.WriteFile(path, []byte(content), 0o700))
}

func TestAStoppedCommandNeverTakesItsNextStep(t *testing.T) {
	t.Parallel()
	home, agent := simulated(t, dev)
	// The step waits for the test, so that it would surely be taken if anything were left to take it.
	const command = "touch %[1]s.began; (until test -e go -o ! -d ~; do sleep 0.05; done; date >%[1]s.after); true"
	exists := func(name string) bool {
		_, err := os.Stat(filepath.Join(home, name))
		return err == nil
	}
	_, control := agent.Begin("exec", args{"command": fmt.Sprintf(command, "control")})
	id, cancelled := agent.Begin("exec", args{"command": fmt.Sprintf(command, "cancelled")})
	testagent.Eventually(t, "it has begun", func() bool { return exists("cancelled.began") })
	agent.Notify("notifications/cancelled", args{"requestId": id})
	testagent.Expect(t, cancelled().Text, "confirmed gone")
	var timed string
	testagent.Eventually(t, "it gets a channel within its timeout", func() bool {
		timed = agent.Call("exec", args{"command": fmt.Sprintf(command, "timed"), "timeout": 1}).Text
		return !strings.HasPrefix(timed, "status=unreachable")
	})
	testagent.Expect(t, timed, "confirmed gone")

	put(t, filepath.Join(home, "go"), "")
	control()
	time.Sleep(300 * time.Millisecond)
	if !exists("control.after") || exists("cancelled.after") || exists("timed.after") {
		t.Errorf("control %v, cancelled %v, timed out %v", exists("control.after"), exists("cancelled.after"), exists("timed.after"))
	}
}

func TestThePathComesFromTheProfileAndNotFromBelowBashrcsGuard(t *testing.T) {
	t.Parallel()
	home, agent := simulated(t, dev)
	for _, name := range []string{"early", "late"} {
		put(t, filepath.Join(home, name, name+"-tool"), "#!/bin/sh\necho found\n")
	}
	put(t, filepath.Join(home, ".profile"), "PATH=$PATH:$HOME/early\n. ~/.bashrc\n")
	put(t, filepath.Join(home, ".bashrc"), "case $- in *i*) ;; *) return ;; esac\nPATH=$PATH:$HOME/late\n")
	testagent.Expect(t, agent.Call("exec", args{"command": "early-tool"}).Text, "exit=0", "found")
	testagent.Expect(t, agent.Call("exec", args{"command": "late-tool"}).Text, "exit=127", home+"/early", ".bashrc")
}

func TestEveryToolMarkedReadOnlyWorksOnAReadOnlyHost(t *testing.T) {
	t.Parallel()
	home, agent := simulated(t, "")
	put(t, filepath.Join(home, "app.log"), "started\n")
	calls := map[string]args{
		"servers": {}, "inspect": {"command": "cat app.log"}, "files": {"path": "app.log"}, "logs": {"target": "app.log"}, "health": {"check": "ping"},
	}
	var list struct {
		Tools []struct {
			Name, Description string
			Annotations       struct{ ReadOnlyHint bool }
		}
	}
	must(t, json.Unmarshal(agent.Request("tools/list", nil).Result, &list))
	for _, tool := range list.Tools {
		// These are the strictest bounds that clients are known to set.
		if !regexp.MustCompile(`^[a-z_]{1,32}$`).MatchString(tool.Name) || tool.Description == "" || len(tool.Description) > 1024 {
			t.Errorf("a client may reject %+v", tool)
		}
		call, expected := calls[tool.Name]
		if expected != tool.Annotations.ReadOnlyHint {
			t.Errorf("%s has readOnlyHint %v", tool.Name, !expected)
		} else if expected {
			if reply := agent.Call(tool.Name, call); reply.IsError || tool.Name != "servers" && !strings.HasPrefix(reply.Text, "exit=0") {
				t.Errorf("%s: %s", tool.Name, reply.Text)
			}
		}
	}
}

func TestOddBytesAreMarkedAndCanBeHadExactly(t *testing.T) {
	t.Parallel()
	home, agent := simulated(t, "")
	content := "\xc4\xe3\xba\xc3\x00\n"
	put(t, filepath.Join(home, "odd"), content)
	put(t, filepath.Join(home, "wide"), strings.Repeat("é€😀", 5000))

	testagent.Expect(t, agent.Call("inspect", args{"command": "cat odd"}).Text, `\xc4`, `\x00`, "not UTF-8", "base64")
	if got := agent.One("inspect", args{"command": "cat odd | base64"}); got.Stdout != base64.StdEncoding.EncodeToString([]byte(content))+"\n" {
		t.Errorf("got %+v", got)
	}
	got := agent.One("inspect", args{"command": "cat wide"})
	if !got.Truncated || strings.ContainsRune(got.Stdout, utf8.RuneError) || strings.Contains(got.Stdout, `\x`) {
		t.Errorf("a character was split: %+v", got)
	}
	if reply := agent.Call("inspect", args{"command": "grep absent wide"}); reply.IsError || !strings.HasPrefix(reply.Text, "exit=1") {
		t.Errorf("a grep without a match is an ordinary result: %+v", reply)
	}
}

func TestEachFormOfAResultIsCompleteByItself(t *testing.T) {
	t.Parallel()
	_, agent := simulated(t, `tags: ["web"]`)
	for _, c := range []struct {
		tool      string
		arguments args
		want      []string
	}{
		{"exec", args{"command": "echo visible"}, []string{"visible", "exit", "inspect"}},
		{"servers", args{}, []string{"box", "prod", "readonly", "web"}},
		{"exec", args{"command": "touch made"}, []string{"denied", "readonly", "touch"}},
		{"exec", args{"server": "bx", "command": "true"}, []string{"bx", "box"}},
	} {
		text := agent.Call(c.tool, c.arguments)
		c.arguments["json"] = true
		both := agent.Call(c.tool, c.arguments)
		if text.Structured != nil {
			t.Errorf("a client might show only %s", text.Structured)
		}
		for _, form := range []string{text.Text, both.Text, string(both.Structured)} {
			testagent.Expect(t, form, c.want...)
		}
	}
}

func TestLongOutputFromAFleetIsTrimmedGroupedAndPaged(t *testing.T) {
	t.Parallel()
	host, body := testbed.Sim(t), "limits: connectSeconds: 60\n"
	for n := 1; n <= 20; n++ {
		body += fmt.Sprintf("servers: \"web-%d\": %s\n", n, host.Entry(fmt.Sprintf(`env: N: "%d"`, n)))
	}
	agent := testagent.Start(t, testbed.Registry(t, "redact: false\n"+body))
	fleet := agent.Call("inspect", args{"server": "web-*", "command": `[ "$N" != 11 ] || exit 3; seq 1 200000`}).Text
	line := agent.Call("inspect", args{"server": "web-1", "command": "seq -s , 300000"}).Text
	if !strings.HasPrefix(fleet, "exit=3") || !strings.Contains(fleet, "(19 servers)") {
		t.Errorf("got %.600s", fleet)
	}
	host.Sim.Close() // so that nothing can be run again
	for text, c := range map[string]struct{ grep, want string }{fleet: {"^123456$", "123456"}, line: {"", "1,2,3,"}} {
		id := regexp.MustCompile(`"target":"(\w+)"`).FindStringSubmatch(text)
		if len(text) > result.DefaultBytes || strings.Count(text, "\n") > 250 || id == nil {
			t.Fatalf("%d bytes: %.600s", len(text), text)
		}
		testagent.Expect(t, agent.Call("logs", args{"target": id[1], "grep": c.grep}).Text, c.want)
	}
}
