package link

import (
	"fmt"
	"io"
	"net"
	"os"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
)

func TestJumpChains(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	second := w.newKey("second")
	a, b, c := w.start(&server{}), w.start(&server{authorized: second.PublicKey()}), w.start(&server{})
	w.sshConfig(`Host a
 HostName 127.0.0.1
 Port %d
Host b nested-b
 HostName b.internal
 Port %d
 IdentityFile %s
Host nested-b
 ProxyJump a
Host chained
 ProxyJump ssh://me@a,b
Host nested
 ProxyJump nested-b
Host chained nested
 HostName c.internal
 Port %d
Host loop
 ProxyJump loop2
Host loop2
 ProxyJump loop
Host *
 IdentityFile %s
`, a.port, b.port, second.path, c.port, w.key.path)
	w.load(`requireTailnet: false
servers: {chained: host: "chained", nested: host: "nested", loop: host: "loop", first: %s,
	listed: {host: "c.internal", port: %d, jump: "first, b"}, barred: {host: "forbidden", jump: "first"}}`, w.entry(a.port, ""), c.port)

	for _, name := range []string{"chained", "nested", "listed"} {
		hops := w.connect(name).Hops()
		for i, s := range []*server{a, b, c} {
			if len(hops) != 3 || !strings.HasPrefix(hops[i].HostKey, describeKey(s.hostKey())) {
				t.Fatalf("%s: %+v", name, hops)
			}
		}
	}
	if slices.ContainsFunc(w.seen(), func(event string) bool { return event != fmt.Sprintf("dial 127.0.0.1:%d", a.port) }) {
		t.Errorf("more than the first hop was reached from here: %q", w.seen())
	}
	wantFailure(t, w.failure("loop"), PhaseConfig, "through itself")
	wantFailure(t, w.failure("barred"), PhaseDial, "barred (", "jump host first", "AllowTcpForwarding")

	w.restart(Options{})
	w.write("known_hosts", strings.Replace(w.read("known_hosts"), line(b.hostKey()), line(newSigner().PublicKey()), 1))
	wantFailure(t, w.failure("chained"), PhaseHostKey, "jump host b (b.internal:", "has changed")
}

func TestHostsShareTheirBastion(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	bastion, inner := w.start(&server{maxStartups: 1}), w.start(&server{maxStartups: 3})
	w.sshConfig("IdentityFile %s\n", w.key.path)
	w.load("limits: connectSeconds: 30\n%s", aliases(40, w.entry(inner.port, fmt.Sprintf(`jump: "127.0.0.1:%d"`, bastion.port))))
	w.connectAll()
	if len(w.seen()) != 1 || inner.count(&inner.accepted) != 40 {
		t.Errorf("%d logins, after %q", inner.count(&inner.accepted), w.seen())
	}
}

func TestEveryHopIsAdmittedForEveryCall(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	bastion, inner := w.start(&server{}), w.start(&server{})
	w.sshConfig("Host far\n HostName 192.0.2.1\nHost *\n IdentityFile %s\n ProxyCommand none\n", w.key.path)
	w.load(`servers: {
	gate: %s
	outside: {host: "far", jump: "gate"}
	proxied: {host: "far", proxyCommand: %q}
	lenient: {host: "100.64.0.1", port: %[3]d, jump: "127.0.0.1:%[4]d", allowNonTailnet: true}
	strict: {host: "100.64.0.1", port: %[3]d, jump: "127.0.0.1:%[4]d"}
	vouched: {host: "100.64.0.1", port: %[3]d, jump: "gate"}
}`, w.entry(bastion.port, ""), w.proxyScript(), inner.port, bastion.port)

	wantRefusal(t, w.failure("outside"), "outside (192.0.2.1:22)")
	wantRefusal(t, w.failure("proxied"), "proxied (192.0.2.1:22)")
	wantRefusal(t, w.failure("strict"), "jump host 127.0.0.1")
	if w.wantEvents(); w.exists("proxy.pid") {
		t.Error("the proxy command ran")
	}
	w.connect("lenient")
	wantRefusal(t, w.failure("strict"), "jump host 127.0.0.1") // although the bastion is connected now
	if n := len(bastion.list(&bastion.forwarded)); n != 1 {
		t.Errorf("%d tunnels", n)
	}
	w.connect("vouched")
}

func TestProxyCommands(t *testing.T) {
	w := newWorld(t)
	s, proxy := w.start(&server{}), w.proxyScript()
	t.Setenv(proxyVariable, proxy+" %h %p environment")
	w.sshConfig("Host configured listed\n ProxyCommand %s '%%h' \"%%p\" %%r-100%%%%\nHost hostile\n User \"$(touch %s)\"\n", proxy, w.path("ran"))
	w.load(`requireTailnet: false
servers: [string]: {port: %d, identityFile: %q}
servers: {configured: {host: "configured", user: "app"}, listed: {host: "listed", proxyCommand: %q}, plain: host: "plain",
	hostile: {host: "hostile", proxyCommand: "echo %%r"}, direct: {host: "127.0.0.1", proxyCommand: "none"}}`, s.port, w.key.path, proxy+" %h %p registry")

	for name, last := range map[string]string{"configured": "app-100%", "listed": "registry", "plain": "environment"} {
		w.connect(name)
		if got, want := w.read("proxy.args"), fmt.Sprintf("%s\n%d\n%s\n", name, s.port, last); got != want {
			t.Errorf("%s: arguments %q, want %q", name, got, want)
		}
	}
	if wantFailure(t, w.failure("hostile"), PhaseConfig); w.exists("ran") {
		t.Error("a user name ran as a command")
	}
	w.wantEvents()
	if w.connect("direct"); len(w.seen()) != 1 {
		t.Error(`proxyCommand: "none" was not dialled directly`)
	}
	w.pool.Close()
	w.wantProxyGone()
}

func (w *world) wantProxyGone() {
	process := must(os.FindProcess(must(strconv.Atoi(strings.TrimSpace(w.read("proxy.pid"))))))
	eventually(w.t, "the proxy command is gone", func() bool { return process.Signal(syscall.Signal(0)) != nil })
}

func TestFailingProxyCommands(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.load("limits: connectSeconds: 2\nservers: {fails: %s, hangs: %s}",
		w.entry(1, fmt.Sprintf("proxyCommand: %q", w.write("fails", "#!/bin/sh\nprintf 'token\\nexpired' >&2; exit 7"))),
		w.entry(1, fmt.Sprintf("proxyCommand: %q", w.write("hangs", "#!/bin/sh\ntrap '' TERM; echo $$ >"+w.path("proxy.pid")+"; echo sign in >&2; sleep 60"))))
	wantFailure(t, w.failure("fails"), PhaseDial, "exit status 7", `"token expired"`)
	wantFailure(t, w.failure("hangs"), PhaseHandshake, "no answer within 2s", `"sign in"`)
	w.wantProxyGone()
}

func TestTokensMustBePlainText(t *testing.T) {
	t.Parallel()
	for _, value := range []string{"a b", "a;b", "$(a)", "`a`", "a'", `a"`, "a\n", "-oX", "~", "*", "a|b", `a\`, "a=b", "%x%"} {
		if checkPlainText(value) == nil {
			t.Errorf("%q passed", value)
		}
	}
	for _, value := range []string{"web-1.example", "fd7a::1", "jo@corp", "i-0abc_1", "rené"} {
		check(t, checkPlainText(value))
	}
}

func TestSocks(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	socks := w.startSocks()
	w.load(`servers: [string]: {host: "box.tail1.ts.net", port: %d, identityFile: %q}
servers: {box: socks5: "127.0.0.1:%d", broken: socks5: "127.0.0.1:%d"}`,
		w.start(&server{}).port, w.key.path, socks, servePort(t, func(conn net.Conn) { _, _ = io.WriteString(conn, "HTTP/1.1 400\r\n") }))
	w.connect("box")
	w.wantEvents(fmt.Sprintf("dial 127.0.0.1:%d", socks), "socks box.tail1.ts.net")
	wantFailure(t, w.failure("broken"), PhaseDial, "SOCKS5 proxy at")
}

func TestIPv6(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	s := w.start(&server{listen: "[::1]:0"})
	w.sshConfig("IdentityFile %s\n", w.key.path)
	w.load(`servers: box: {host: "::1", port: %d, jump: "[::1]:%d", allowNonTailnet: true}`, w.start(&server{}).port, s.port)
	w.connect("box")
	if want := fmt.Sprintf("[::1]:%d %s\n", s.port, line(s.hostKey())); !strings.HasPrefix(w.read("known_hosts"), want) {
		t.Errorf("known_hosts has %q", w.read("known_hosts"))
	}
}

func TestParseJump(t *testing.T) {
	t.Parallel()
	for spec, want := range map[string]settings{
		"h": {host: "h"}, "u@h:2": {user: "u", host: "h", port: 2}, "ssh://a@b@[::1]:2": {user: "a@b", host: "::1", port: 2},
		"[::1]": {host: "::1"}, "::1": {host: "::1"}, "": {}, "h:0": {}, "h:x": {}, "u@": {},
	} {
		if got, err := parseJump(spec); (err != nil) != (want == settings{}) || err == nil && got != want {
			t.Errorf("%q: got %+v, %v", spec, got, err)
		}
	}
}
