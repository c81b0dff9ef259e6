package engine_test

import (
	"encoding/json"
	"log/slog"
	"slices"
	"testing"
	"time"

	"postern/engine"
	"postern/engine/identity"
	"postern/engine/result"
	"postern/engine/testbed"
	"postern/engine/tools"
)

// everything is a role for the group "ops".
const everything = `roles: ops: {groups: ["ops"], tools: ["*"], servers: ["*"], effect: "wipe"}` + "\n"

// team is an engine that a gateway would wrap.
type team struct {
	*engine.Engine
	t               *testing.T
	registry, state string
}

func newTeam(t *testing.T, body string) *team {
	t.Helper()
	return (&team{t: t, registry: testbed.Registry(t, body), state: t.TempDir()}).replica()
}

// replica is another process with the same registry and state.
func (m *team) replica() *team {
	other := *m
	other.Engine = engine.New(engine.Options{Registry: m.registry, StateDir: m.state, Log: slog.New(slog.DiscardHandler)})
	m.t.Cleanup(func() { other.Close() })
	return &other
}

func person(name string, groups ...string) identity.User {
	return identity.User{Subject: "sub-" + name, Name: name, Groups: groups, SignedIn: time.Now(), Expires: time.Now().Add(time.Hour)}
}

// member is a caller, with what their client offers.
type member struct {
	*engine.Engine
	t      *testing.T
	client engine.Call
}

func (m *team) as(user identity.User) member {
	m.t.Helper()
	handle, err := m.For(user)
	if err != nil {
		m.t.Fatal(err)
	}
	return member{Engine: handle, t: m.t}
}

func (m member) call(name string, given args) (tools.Result, error) {
	all := tools.All()
	tool := all[slices.IndexFunc(all, func(tool tools.Tool) bool { return tool.Name == name })]
	values, err := tool.Parse(result.Encode(given))
	if err != nil {
		return nil, err
	}
	return tool.Call(m.t.Context(), m.Engine, m.client, values)
}

// text is the result, or the error.
func (m member) text(tool string, given args) string {
	answer, err := m.call(tool, given)
	if err != nil {
		return err.Error()
	}
	return answer.Text()
}

func (m member) one(tool string, given args) result.Entry {
	m.t.Helper()
	var envelope result.Envelope
	answer, err := m.call(tool, given)
	if err == nil {
		err = json.Unmarshal(answer.JSON(), &envelope)
	}
	if err != nil || len(envelope.Results) != 1 {
		m.t.Errorf("%s %v: got %+v, %v", tool, given, envelope, err)
		return result.Entry{}
	}
	return envelope.Results[0]
}

// expect checks a call's status, and the rules among its reasons.
func (m member) expect(status result.Status, tool string, given args, rules ...string) result.Entry {
	m.t.Helper()
	got := m.one(tool, given)
	if got.Status != status || slices.ContainsFunc(rules, func(rule string) bool {
		return !slices.ContainsFunc(got.Reasons, func(r result.Reason) bool { return r.Rule == rule })
	}) {
		m.t.Errorf("%s %v: got %+v, want %s by %v", tool, given, got, status, rules)
	}
	return got
}
