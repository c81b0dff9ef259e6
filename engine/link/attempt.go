package link

import (
	"cmp"
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"time"
)

// heldLoginLife is how long a login stays open for a person to approve it.
const heldLoginLife = 5 * time.Minute

// attempt is one try at a connection, under one deadline. Any number of calls
// may wait for it.
type attempt struct {
	ctx      context.Context
	cancel   context.CancelCauseFunc
	deadline *time.Timer
	timeout  time.Duration

	done chan struct{} // closed once conn or err is set
	conn *Conn
	err  error

	held    chan struct{}           // closed once the server waits for a person
	bastion atomic.Pointer[attempt] // the attempt that this one waits for

	mu     sync.Mutex
	hop    string
	phase  Phase
	banner string
	isHeld bool
}

func newAttempt(parent context.Context, server string, timeout time.Duration) *attempt {
	a := &attempt{timeout: timeout, done: make(chan struct{}), held: make(chan struct{}), hop: server, phase: PhaseConfig}
	a.ctx, a.cancel = context.WithCancelCause(parent)
	a.deadline = time.AfterFunc(timeout, func() { a.cancel(noAnswer(timeout)) })
	return a
}

// noAnswer is not context.DeadlineExceeded, which would read as the end of the
// call's own time.
func noAnswer(timeout time.Duration) error { return fmt.Errorf("no answer within %v", timeout) }

func (a *attempt) finish(conn *Conn, err error) {
	a.deadline.Stop()
	a.conn, a.err = conn, err
	close(a.done)
	a.cancel(nil)
}

func (a *attempt) enter(h *hop, phase Phase) {
	a.bastion.Store(nil)
	a.mu.Lock()
	defer a.mu.Unlock()
	a.hop, a.phase = h.label, phase
}

// hear adds to the server's banner, and returns all of it.
func (a *attempt) hear(banner string) string {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.banner = oneLine(a.banner + " " + banner)
	return a.banner
}

// hold tells the waiting calls what the banner says, and keeps the login open:
// the link in the banner belongs to it.
func (a *attempt) hold() {
	a.mu.Lock()
	defer a.mu.Unlock()
	if !a.isHeld && a.deadline.Stop() {
		a.isHeld = true
		a.deadline.Reset(heldLoginLife)
		close(a.held)
	}
}

func (a *attempt) wait(ctx context.Context) (*Conn, error) {
	select {
	case <-a.done:
		return a.conn, a.err
	case <-ctx.Done():
		return nil, a.stalled(context.Cause(ctx))
	case <-a.held: // the approval may be on its way
	case <-a.ctx.Done(): // its own error should follow, unless it is stuck on a file
	}
	select {
	case <-a.done:
		return a.conn, a.err
	case <-ctx.Done():
	case <-time.After(heldAfter):
	}
	return nil, a.stalled(cmp.Or(context.Cause(ctx), context.Cause(a.ctx)))
}

// stalled says how far the attempt had come when cause ended the wait.
func (a *attempt) stalled(cause error) *Error {
	if bastion := a.bastion.Load(); bastion != nil {
		return bastion.stalled(cause)
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	e := &Error{Hop: a.hop, Phase: a.phase, Err: cause}
	switch {
	case a.isHeld:
		e.Err = fmt.Errorf("the server holds the login and says %q", a.banner)
		e.Remedy = "ask the operator to open that link, then call again"
	case a.phase == PhaseAddress:
		e.Remedy = "check this machine's DNS"
	case a.phase == PhaseDial:
		e.Remedy = "check that the host is up and reachable from here (VPN, firewall), or raise limits.connectSeconds"
	case a.phase == PhaseHandshake:
		e.Remedy = "check that a working SSH server listens on that port, or raise limits.connectSeconds"
	case a.phase == PhaseHostKey:
		e.Remedy = "check that no stopped process holds the lock beside known_hosts"
	case a.phase == PhaseLogin:
		e.Remedy = "check whether ssh-agent waits for a touch or confirmation, or raise limits.connectSeconds"
		if a.banner != "" {
			e.Err = fmt.Errorf("%w, after the server said %q", cause, a.banner)
		}
	}
	return e
}
