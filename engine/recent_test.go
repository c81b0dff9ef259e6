package engine_test

import (
	"fmt"
	"strings"
	"testing"

	"postern/engine/testagent"
	"postern/engine/testbed"
)

func TestAHintIsGivenThreeTimesThenRarelyAndAlwaysOnARefusal(t *testing.T) {
	t.Parallel()
	_, agent := box(t, `policy: "restricted", allow: ["cd /tmp", "cd /usr", "pwd"]`)
	hinted := func(tool, command string) bool {
		return strings.Contains(agent.Call(tool, args{"command": command}).Text, "--- postern hints ---")
	}
	var given []int
	for call := 1; call <= 60; call++ {
		if hinted("inspect", "cd /tmp && pwd") {
			given = append(given, call)
		}
	}
	if got := fmt.Sprint(given); got != "[1 2 3 54]" {
		t.Errorf("hinted at calls %s", got)
	}
	if !hinted("inspect", "cd /usr 2>/dev/null && pwd") {
		t.Error("a refusal lacks the hint whose call is allowed")
	}
	if hinted("inspect", "cd /etc && pwd") {
		t.Error("hinted at a call that is refused too")
	}
}

func TestHostAfterHostIsPointedToOneCall(t *testing.T) {
	t.Parallel()
	host := testbed.Sim(t)
	agent := testagent.Start(t, testbed.Registry(t, fmt.Sprintf("servers: {a: %s, b: %[1]s, c: %[1]s}", host.Entry(dev))))
	for _, step := range [][2]string{{"a", "uname"}, {"a", "uname"}, {"c", "id"}, {"b", "uname"}} {
		if hints := agent.JSON("inspect", args{"server": step[0], "command": step[1]}).Hints; len(hints) > 0 {
			t.Errorf("%v: %v", step, hints)
		}
	}
	mentions(t, agent.Call("inspect", args{"server": "c", "command": "uname"}).Text, `inspect({"server":"a,b,c","command":"uname"})`)

	job := agent.One("exec", args{"server": "a", "command": "touch made", "detach": true}).Job
	mentions(t, agent.Call("inspect", args{"server": "a", "command": "sleep 0; ls"}).Text, `job({"server":"a","action":"wait","id":"`+job+`"})`)
	agent.One("job", args{"id": job})
	if text := agent.Call("inspect", args{"server": "a", "command": "sleep 0; ls"}).Text; strings.Contains(text, job) {
		t.Errorf("pointed to a job that was seen to end:\n%s", text)
	}
}
