package engine

import (
	"log/slog"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"postern/engine/identity"
)

// seated is the one token's handle on an engine with no servers, and a function that takes its seat.
func seated(t *testing.T) (*Engine, func() *seat) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "registry.cue")
	if err := os.WriteFile(path, []byte(`sshConfig: "none"`), 0o600); err != nil {
		t.Fatal(err)
	}
	e := New(Options{Registry: path, StateDir: t.TempDir(), Log: slog.New(slog.DiscardHandler)})
	t.Cleanup(func() { e.Close() })
	if err := e.Prepare(); err != nil {
		t.Fatal(err)
	}
	handle, err := e.For(identity.User{Subject: identity.TokenSubject, Static: true})
	if err != nil {
		t.Fatal(err)
	}
	return handle, func() *seat {
		s, err := handle.takeSeat(&e.config.last().registry.Gateway, time.Now())
		if err != nil {
			t.Fatal(err)
		}
		return s
	}
}

func TestASessionEndsAtAThousandServers(t *testing.T) {
	t.Parallel()
	_, take := seated(t)
	first := take()
	for i := range 1000 {
		if take() != first {
			t.Fatalf("it ended after %d", i)
		}
		first.hold(strconv.Itoa(i), false, func(error) {})()
	}
	if take() == first {
		t.Error("it goes on")
	}
}

func TestWorkIsBoundedOverAllOfACallersSessions(t *testing.T) {
	t.Parallel()
	handle, take := seated(t)
	var last *seat
	for i := range 1000 { // which ends the session, whose work counts all the same
		last = take()
		last.hold(strconv.Itoa(i), false, func(error) {})
	}
	take().release()
	refused := func() bool {
		_, err := handle.Run(t.Context(), Call{Tool: "exec"}, Request{Server: "nowhere"})
		return strings.Contains(err.Error(), "2000 commands in progress")
	}
	if !refused() {
		t.Error("a call began at the limit")
	}
	if last.release(); refused() {
		t.Error("a call was refused below the limit")
	}
}
