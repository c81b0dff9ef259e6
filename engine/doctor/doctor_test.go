package doctor

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/crypto/ssh"

	"postern/engine/ca"
	"postern/engine/gate"
	"postern/engine/link"
	"postern/engine/registry"
	"postern/engine/testbed"
)

// check returns the report on each server of a registry, by name.
func check(t *testing.T, format string, args ...any) map[string]Report {
	t.Helper()
	return checkWith(t, link.Options{}, format, args...)
}

func checkWith(t *testing.T, options link.Options, format string, args ...any) map[string]Report {
	t.Helper()
	reg, err := registry.Load(testbed.Registry(t, fmt.Sprintf(format, args...)))
	if err != nil {
		t.Fatal(err)
	}
	g, err := gate.Load(reg)
	if err != nil {
		t.Fatal(err)
	}
	reports, err := Check(t.Context(), reg, g, reg.Sorted(), options)
	if err != nil {
		t.Fatal(err)
	}
	byName := map[string]Report{}
	for _, report := range reports {
		byName[report.Server] = report
	}
	return byName
}

// want checks the status of each step, and some of the words.
func want(t *testing.T, report Report, statuses string, parts ...string) {
	t.Helper()
	var got []string
	for _, step := range report.Steps {
		got = append(got, string(step.Status))
	}
	text := Text([]Report{report})
	if strings.Join(got, " ") != statuses || report.OK == strings.Contains(statuses, "failed") {
		t.Errorf("want %s, got\n%s", statuses, text)
	}
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from\n%s", part, text)
		}
	}
}

// withProfile starts a host with that login profile.
func withProfile(t *testing.T, profile string) *testbed.Host {
	h := testbed.Sim(t)
	if err := os.WriteFile(filepath.Join(h.Sim.Home, ".bash_profile"), []byte(profile), 0o600); err != nil {
		t.Fatal(err)
	}
	return h
}

// No host here gets as far as sudo, which would be this machine's.
func TestEachFailureIsPlacedAndHasAFix(t *testing.T) {
	t.Setenv("SSH_AUTH_SOCK", "")
	h, other := testbed.Sim(t), testbed.Sim(t)
	closed, stranger := *h, *h
	closed.Port, stranger.KeyFile = testbed.FreePort(t), other.KeyFile
	reports := check(t, `servers: {outside: {host: "127.0.0.1", port: %d}, closed: %s, changed: %s, stranger: %s, broken: %s, router: %s}`,
		closed.Port, closed.Entry(""), h.Entry(fmt.Sprintf("hostKey: %q", ssh.FingerprintSHA256(other.HostKey))), stranger.Entry(""),
		withProfile(t, "exit 3\n").Entry(""), h.Entry(`shell: "none", policy: "restricted"`))

	want(t, reports["outside"], "failed skipped skipped skipped skipped skipped skipped skipped", "allowNonTailnet")
	want(t, reports["closed"], "ok failed skipped skipped skipped skipped skipped skipped", "refused", "fix:", "0 of 1 servers ready; failed: closed")
	want(t, reports["changed"], "ok ok failed skipped skipped skipped skipped skipped", "the registry pins", "update hostKey")
	want(t, reports["stranger"], "ok ok ok failed skipped skipped skipped skipped", "offered "+other.KeyFile, "authorized_keys")
	want(t, reports["broken"], "ok ok ok ok failed skipped skipped skipped", "login profile")
	want(t, reports["router"], "ok ok ok ok skipped skipped skipped note", `unconfined, as the server has shell: "none"`, "direct", ssh.FingerprintSHA256(h.HostKey), "1 of 1 servers ready")
}

func TestTrustInTheCA(t *testing.T) {
	path := filepath.Join(t.TempDir(), ca.FileName)
	authority, err := ca.Create(path)
	if err != nil {
		t.Fatal(err)
	}
	trusting, stranger := testbed.Sim(t), testbed.Sim(t)
	trusting.Sim.TrustOnly(authority)
	reports := checkWith(t, link.Options{Caller: "postern/doctor"}, `gateway: ca: key: %q, servers: {trusting: %s, stranger: %s}`,
		path, trusting.Entry(`shell: "none"`), stranger.Entry(`shell: "none"`))
	want(t, reports["trusting"], "ok ok ok ok skipped skipped skipped note", "a certificate for postern/doctor from the CA "+ssh.FingerprintSHA256(authority))
	want(t, reports["stranger"], "ok ok ok failed skipped skipped skipped skipped", "`postern ca` prints the lines")
	if callers := trusting.Sim.Callers(); len(callers) != 1 || callers[0] != "postern/doctor" {
		t.Errorf("the host saw %q", callers)
	}
}
