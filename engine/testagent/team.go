package testagent

import (
	"fmt"
	"log/slog"
	"testing"
	"time"

	"postern/engine"
	"postern/engine/audit"
	"postern/engine/identity"
	"postern/engine/testbed"
)

// Team is a gateway with two callers, deployer and tester, who have static tokens and may do everything.
type Team struct {
	*Gateway
	Registry string

	Beside *engine.Engine // another process on the same state
}

// StartTeam serves a registry with the given body.
func StartTeam(t testing.TB, body string) *Team {
	t.Helper()
	team := &Team{}
	for _, name := range []string{"deployer", "tester"} {
		body += fmt.Sprintf("\ngateway: tokens: %s: {token: command: [\"echo\", %q], groups: [\"all\"]}", name, team.Token(name))
	}
	team.Registry = testbed.Registry(t, body+`
		roles: all: {groups: ["all"], tools: ["*"], servers: ["*"], effect: "wipe", approve: true, lock: true}`)
	options := engine.Options{Registry: team.Registry, StateDir: t.TempDir(), Log: slog.New(slog.DiscardHandler)}
	team.Gateway, team.Beside = StartGateway(t, options), engine.New(options)
	team.Beside.ServedAt(team.URL)
	t.Cleanup(func() { team.Beside.Close() })
	return team
}

// Token is a caller's.
func (*Team) Token(name string) string { return Token + "-for-" + name }

// As connects as a caller.
func (team *Team) As(name string) *Agent { return team.Connect(team.Token(name), "2025-06-18") }

// Handle is the engine as a caller who has just signed in to the page has it.
func (team *Team) Handle(name string) *engine.Engine {
	team.t.Helper()
	handle, err := team.Beside.For(identity.User{Subject: name, Groups: []string{"all"}, SignedIn: time.Now()})
	if err != nil {
		team.t.Fatal(err)
	}
	return handle
}

// Lock locks a caller's token.
func (team *Team) Lock(name string) {
	team.t.Helper()
	if _, err := team.Handle("operator").Lock(team.t.Context(), audit.Lock{User: "token:" + name, Reason: "a test"}); err != nil {
		team.t.Fatal(err)
	}
}
