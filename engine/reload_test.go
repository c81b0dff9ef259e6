package engine_test

import (
	"os"
	"strings"
	"testing"

	"postern/engine/result"
	"postern/engine/testagent"
	"postern/engine/testbed"
)

func rewrite(t *testing.T, registry, body string) {
	t.Helper()
	text, err := os.ReadFile(testbed.Registry(t, body))
	if err == nil {
		err = os.WriteFile(registry, text, 0o600)
	}
	if err != nil {
		t.Fatal(err)
	}
}

func TestEditsApplyAtOnceAndABrokenOneKeepsTheLastGood(t *testing.T) {
	t.Parallel()
	first, second := testbed.Sim(t), testbed.Sim(t)
	registry := testbed.Registry(t, "servers: box: "+first.Entry(dev))
	agent := testagent.Start(t, registry)
	home := func() string { return agent.Call("inspect", args{"server": "box", "command": "pwd"}).Text }
	mentions(t, home(), first.Sim.Home)

	rewrite(t, registry, "servers: box: "+second.Entry("")+"\nservers: added: "+first.Entry(""))
	mentions(t, home(), second.Sim.Home)
	mentions(t, agent.Call("servers", nil).Text, "added")
	if got := agent.One("exec", args{"server": "box", "command": "touch made"}); got.Status != result.Denied {
		t.Errorf("the tighter policy does not apply: %+v", got)
	}

	rewrite(t, registry, "servers: box: "+first.Entry(`polcy: "full"`))
	for range 2 {
		mentions(t, home(), second.Sim.Home, "last good", "polcy")
	}
	mentions(t, agent.Call("servers", nil).Text, "last good")
	mentions(t, agent.Call("inspect", args{"server": "new", "command": "pwd"}).Text, "last good")

	rewrite(t, registry, "servers: box: "+first.Entry(""))
	if text := home(); !strings.Contains(text, first.Sim.Home) || strings.Contains(text, "last good") {
		t.Errorf("after mending:\n%s", text)
	}
}

func TestARegistryThatIsBrokenFromTheStartIsReportedUntilMended(t *testing.T) {
	t.Parallel()
	host := testbed.Sim(t)
	registry := testbed.Registry(t, "servers: box: "+host.Entry(`teir: "dev"`))
	agent := testagent.Start(t, registry)
	reply := agent.Call("inspect", args{"command": "uname"})
	if mentions(t, reply.Text, "registry.cue:3", "teir", "tier"); !reply.IsError {
		t.Error("want isError")
	}
	rewrite(t, registry, "servers: box: "+host.Entry(""))
	mentions(t, agent.Call("inspect", args{"command": "uname"}).Text, "exit=0")
}
