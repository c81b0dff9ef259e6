package server_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"postern/engine"
	"postern/engine/audit"
	"postern/engine/testagent"
	"postern/engine/testbed"
)

type args = testagent.Args

// asking is a server on which every change needs approval.
const asking = `policy: "full", askBefore: "change"`

// site is a host, the state that postern shares, and the operator.
type site struct {
	*testing.T
	host    *testbed.Host
	options engine.Options
	store   *audit.Store
}

func newSite(t *testing.T, body string) *site {
	t.Helper()
	t.Parallel()
	return startSite(t, testbed.Sim(t), body)
}

// startSite takes a registry in which each HOST(fields) stands for the one host.
func startSite(t *testing.T, host *testbed.Host, body string) *site {
	t.Helper()
	s := &site{T: t, host: host}
	body = regexp.MustCompile(`HOST\(.*?\)`).ReplaceAllStringFunc(body, func(call string) string { return s.host.Entry(call[len("HOST(") : len(call)-1]) })
	s.options = engine.Options{Registry: testbed.Registry(t, body), StateDir: t.TempDir()}
	var err error
	s.store, err = audit.Open(s.options.StateDir, "")
	s.must(err)
	t.Cleanup(func() { s.store.Close() })
	return s
}

func eachRevision(t *testing.T, body string, test func(*site, *testagent.Agent)) {
	t.Parallel()
	for _, revision := range []string{testagent.OldRevision, testagent.NewRevision} {
		t.Run(revision, func(t *testing.T) {
			s := newSite(t, body)
			test(s, testagent.StartPrompting(t, s.options, revision))
		})
	}
}

// plainAgent starts a postern for a client that cannot prompt.
func (s *site) plainAgent() *testagent.Agent { return testagent.StartWith(s.T, s.options) }

func (s *site) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s *site) path(name string) string { return filepath.Join(s.host.Sim.Home, name) }

func (s *site) read(name string) string {
	content, _ := os.ReadFile(s.path(name))
	return string(content)
}

// ran checks how many lines the commands have added to the host's file "count".
func (s *site) ran(times int) {
	s.Helper()
	if got := s.read("count"); got != strings.Repeat("ran\n", times) {
		s.Errorf("count holds %q, want %d lines", got, times)
	}
}

func (s *site) says(text string, parts ...string) {
	s.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			s.Errorf("want %q in:\n%.3000s", part, text)
		}
	}
}

// waiting returns the request that a reply names.
func (s *site) waiting(reply testagent.Reply, rule string) *audit.Request {
	s.Helper()
	match := regexp.MustCompile(`status=needs_approval.* approval=(\w+)`).FindStringSubmatch(reply.Text)
	if match == nil {
		s.Fatalf("no request in:\n%s", reply.Text)
	}
	s.says(reply.Text, "[postern] approval-"+rule+":", "`postern approve "+match[1]+"`")
	request, err := s.store.Pending(match[1], time.Now())
	s.must(err)
	return request
}

func (s *site) approve(request *audit.Request) {
	s.Helper()
	s.must(s.store.Answer(request, audit.Approved, "operator", time.Now()))
}

func (s *site) lock(selector string) {
	s.Helper()
	s.must(s.store.Lock(audit.Lock{ID: audit.NewID(), Selector: selector, Reason: "incident 7", By: "operator"}, time.Now()))
}

func (s *site) unlock() {
	s.Helper()
	_, err := s.store.Unlock("", "operator", time.Now())
	s.must(err)
}

func (s *site) editRegistry() {
	s.Helper()
	body, err := os.ReadFile(s.options.Registry)
	s.must(err)
	s.must(os.WriteFile(s.options.Registry, append(body, "\nlimits: maxHosts: 77\n"...), 0o600))
}

func (s *site) neverAsked(prompt string) string {
	s.Errorf("the user was asked:\n%s", prompt)
	return "accept"
}

// always answers every prompt alike, and keeps them.
func always(action string, prompts *[]string) func(string) string {
	return func(prompt string) string {
		*prompts = append(*prompts, prompt)
		return action
	}
}

// count is a change that shows how often it ran.
func count(server string) args { return args{"server": server, "command": "echo ran >>count"} }
