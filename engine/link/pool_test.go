package link

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"slices"
	"sync"
	"testing"
	"time"

	"postern/engine/gate"
	"postern/engine/testbed"
)

func wantRefusal(t *testing.T, err error, hop string) {
	t.Helper()
	wantFailure(t, err, PhaseAddress, hop)
	if _, ok := errors.AsType[*gate.Refusal](err); !ok {
		t.Errorf("%v is not a refusal", err)
	}
}

func (w *world) wantEvents(want ...string) {
	w.t.Helper()
	if got := w.seen(); !slices.Equal(got, want) {
		w.t.Errorf("the network saw %q, want %q", got, want)
	}
}

func TestNothingHappensBeforeThePermit(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.sshConfig("Match exec \"touch %s\"\n Port 2\n", w.path("ran"))
	w.load(`servers: box: host: "box.example"`)
	ruling := must(w.gate.Judge(t.Context(), gate.Call{Tool: "exec", Command: gate.Command{Script: "touch x"}}, w.reg.Sorted()))
	for _, permit := range []*gate.Permit{nil, {}, ruling.Decisions[0].Permit} {
		if _, err := w.pool.Get(t.Context(), permit); !errors.Is(err, ErrNoPermit) {
			t.Errorf("got %v", err)
		}
	}
	w.pool.Retain(w.reg)
	if state := w.pool.State("box"); state != "idle" || w.exists("ran") {
		t.Errorf("state %q; Match exec ran: %v", state, w.exists("ran"))
	}
	w.wantEvents()

	wantFailure(t, w.failure("box"), PhaseAddress, "box (box.example:2)", "no such host")
	if !w.exists("ran") {
		t.Error("Match exec did not run under a permit either")
	}
}

func TestOnlyAdmittedAddressesAreDialled(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	s := w.start(&server{})
	w.names = map[string][]string{
		"mixed.example":   {"192.0.2.1", "fd7a:115c:a1e0::1", "::ffff:100.64.0.1"},
		"outside.example": {"192.0.2.1"},
	}
	w.as = map[string]string{"100.64.0.1:22": fmt.Sprintf("127.0.0.1:%d", s.port)}
	w.load(`servers: {mixed: {host: "mixed.example", identityFile: %q}, outside: host: "outside.example"}`, w.key.path)

	if addr := w.connect("mixed").Hops()[0].Addr.String(); addr != "100.64.0.1" {
		t.Errorf("connected to %s", addr)
	}
	wantRefusal(t, w.failure("outside"), "outside")
	w.wantEvents("lookup mixed.example", "dial [fd7a:115c:a1e0::1]:22", "dial 100.64.0.1:22", "lookup outside.example")
}

func TestAKeptConnectionIsAdmittedAgain(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	s := w.start(&server{})
	w.names = map[string][]string{"box.example": {"127.0.0.1"}}
	const body = `servers: box: {host: "box.example", port: %d, identityFile: %q, allowNonTailnet: %v}`
	w.load(body, s.port, w.key.path, true)
	w.connect("box")
	w.load(body, s.port, w.key.path, false)
	wantRefusal(t, w.failure("box"), "box")
}

func TestOneConnectionHoweverManyAsk(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	s := w.start(&server{})
	w.load("servers: box: %s", w.entry(s.port, ""))
	permit := w.permit("box")
	var group sync.WaitGroup
	for range 20 {
		group.Go(func() {
			if _, err := w.pool.Get(t.Context(), permit); err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
	if n, state := s.count(&s.accepted), w.pool.State("box"); n != 1 || state != "connected" {
		t.Errorf("%d connections, state %q", n, state)
	}
	w.pool.Close()
	eventually(t, "the server sees the end", func() bool { return s.count(&s.live) == 0 })
	if err := w.failure("box"); !errors.Is(err, ErrClosed) {
		t.Errorf("after Close: %v", err)
	}
}

func TestDeadLinksAreReplaced(t *testing.T) {
	t.Parallel()
	for _, route := range []string{"", `jump: "gate"`} {
		for name, end := range map[string]func(*testbed.Relay){"cut": (*testbed.Relay).Cut, "frozen": (*testbed.Relay).Freeze} {
			t.Run(name+route, func(t *testing.T) {
				t.Parallel()
				w := newWorld(t)
				relay := testbed.NewRelay(t, w.start(&server{}).port, 0)
				w.load("limits: connectSeconds: 5\nservers: {box: %s, gate: %s}", w.entry(relay.Port, route), w.entry(relay.Port, ""))
				first := w.connect("box")
				channel := must(first.Open(t.Context()))
				end(relay)
				first.Touch()
				if _, _ = io.ReadAll(channel); !ends(first) {
					t.Fatalf("got %v", first.Err())
				}
				if _, err := first.Open(t.Context()); !errors.Is(err, ErrClosed) {
					t.Errorf("Open: %v", err)
				}
				if w.connect("box") == first {
					t.Error("the dead connection was handed out")
				}
			})
		}
	}
}

// ends waits for the connection to end.
func ends(c *Conn) bool {
	select {
	case <-c.Done():
	case <-time.After(20 * time.Second):
	}
	return errors.Is(c.Err(), ErrClosed)
}

func TestKeepalivesAndExpiry(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.restart(Options{KeepAlive: 20 * time.Millisecond, IdleTimeout: 500 * time.Millisecond})
	w.load("servers: {idle: %[1]s, busy: %[1]s}", w.entry(w.start(&server{}).port, ""))
	busy := w.connect("busy")
	release := busy.Busy()
	idle := w.connect("idle")
	must(idle.TryOpen(t.Context())) // a spare does not count as use
	if !ends(idle) || w.pool.State("idle") != "idle" {
		t.Fatal("the idle connection stayed")
	}
	for range 3 {
		heard := busy.wire.heard.Load()
		eventually(t, "a keepalive is answered", func() bool { return busy.wire.heard.Load() != heard })
	}
	check(t, busy.Err())
	if release(); !ends(busy) {
		t.Error("the released connection stayed")
	}
}

func TestALinkThatSleptIsNotTrusted(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.load("servers: box: %s", w.entry(w.start(&server{}).port, ""))
	first := must(w.get("box"))
	first.wire.heard.Add(-int64(time.Hour))
	if w.connect("box") == first {
		t.Error("a connection that was silent for an hour was handed out")
	}
}

func TestRetireWaitsForChannels(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.load("servers: box: %s", w.entry(w.start(&server{}).port, ""))
	old := w.connect("box")
	channel := must(old.Open(t.Context()))
	w.pool.Retire(old)
	<-old.Retired()
	if w.connect("box") == old {
		t.Fatal("the retired connection was handed out")
	}
	time.Sleep(retireGrace + 100*time.Millisecond)
	_, err := channel.SendRequest("still-there", true, nil)
	check(t, err)
	if channel.Close(); !ends(old) || w.pool.State("box") != "connected" {
		t.Errorf("old: %v; state %q", old.Err(), w.pool.State("box"))
	}
}

func TestChangedSettingsRetireConnections(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	a, b := w.start(&server{}), w.start(&server{})
	const body = "servers: {same: %s, moved: %s, behind: %s}\n%s"
	w.load(body, w.entry(a.port, ""), w.entry(a.port, ""), w.entry(a.port, `jump: "moved"`), "servers: gone: "+w.entry(a.port, ""))
	w.connectAll()
	w.load(body, w.entry(a.port, `tags: ["new"]`), w.entry(b.port, ""), w.entry(a.port, `jump: "moved"`), "")
	w.pool.Retain(w.reg)
	for name, want := range map[string]string{"same": "connected", "moved": "idle", "behind": "idle", "gone": "idle"} {
		if got := w.pool.State(name); got != want {
			t.Errorf("%s is %s", name, got)
		}
	}
	if w.connect("behind"); len(b.list(&b.forwarded)) != 1 {
		t.Error("the old bastion was used")
	}
}

func TestAChangedSSHConfigApplies(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	a, b := w.start(&server{}), w.start(&server{})
	const config = "Host box\n HostName 127.0.0.1\n Port %d\n IdentityFile %s\n%s"
	w.sshConfig(config, a.port, w.key.path, "")
	w.load(`servers: box: {host: "box", allowNonTailnet: true}`)
	first := w.connect("box")
	for _, rest := range []string{"Host other\n Port 1\n", "Misspelt yes\n"} {
		w.sshConfig(config, a.port, w.key.path, rest)
		if first.route.configChecked = (time.Time{}); w.connect("box") != first {
			t.Errorf("%q cost a connection", rest)
		}
	}
	w.sshConfig(config, b.port, w.key.path, "")
	first.route.configChecked = time.Time{}
	if w.connect("box"); b.count(&b.accepted) != 1 {
		t.Error("the new port was not used")
	}
}

func TestAStalledServerFailsAloneAndNamesThePhase(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	hungUp := make(chan bool, 3)
	mute := servePort(t, func(conn net.Conn) {
		fmt.Fprint(conn, "SSH-2.0-mute\r\n")
		_, _ = io.Copy(io.Discard, conn)
		hungUp <- true
	})
	w.load("limits: connectSeconds: 5\nservers: {box: %s, mute: %s, behind: %s, beyond: %s, closed: %s}",
		w.entry(w.start(&server{}).port, ""), w.entry(mute, ""), w.entry(mute, `jump: "box"`), w.entry(1, `jump: "mute"`), w.entry(testbed.FreePort(t), ""))
	failures := map[string]chan error{}
	for _, name := range []string{"mute", "behind", "beyond"} {
		failure := make(chan error, 1)
		failures[name] = failure
		go func() { failure <- w.failure(name) }()
	}
	w.connect("box")
	wantFailure(t, w.failure("closed"), PhaseDial, "refused", "sshd listens")

	gaveUp, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	if _, err := w.pool.Get(gaveUp, w.permit("mute")); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("a caller's own deadline: %v", err)
	}
	wantFailure(t, <-failures["mute"], PhaseHandshake, "mute (", "no answer within 5s")
	wantFailure(t, <-failures["behind"], PhaseHandshake, "behind (")
	wantFailure(t, <-failures["beyond"], PhaseHandshake, "jump host mute (")
	for range failures {
		<-hungUp
	}
}

func TestAliasesOfOneServerGetPastMaxStartups(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	s := w.start(&server{maxStartups: 3})
	w.load("limits: connectSeconds: 30\n%s", aliases(40, w.entry(testbed.NewRelay(t, s.port, 2*time.Millisecond).Port, "")))
	w.connectAll()
	if accepted, dropped := s.count(&s.accepted), s.count(&s.dropped); accepted != 40 || dropped > 40 {
		t.Errorf("%d accepted, %d dropped", accepted, dropped)
	}
}

func TestRetriesAreFewAndOnlyBeforeTheGreeting(t *testing.T) {
	t.Parallel()
	for greeting, dials := range map[string]int{"": 1 + loneRetries, "SSH-2.0-brief\r\n": 1} {
		w := newWorld(t)
		w.load("servers: box: %s", w.entry(servePort(t, func(conn net.Conn) {
			_, _ = conn.Read(make([]byte, 256))
			fmt.Fprint(conn, greeting)
		}), ""))
		if wantFailure(t, w.failure("box"), PhaseHandshake); len(w.seen()) != dials {
			t.Errorf("%q: %d dials, want %d", greeting, len(w.seen()), dials)
		}
	}
}
