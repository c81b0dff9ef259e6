package link

import (
	"bytes"
	"context"
	"fmt"
	"net/netip"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/crypto/ssh"
)

const (
	// probeAfter is how long a connection may stay silent after use before it is tested.
	probeAfter = time.Second
	// doubtAfter is how overdue an answer may be before new calls avoid a connection.
	doubtAfter = 2 * time.Second
	// retireGrace lets a call that has just got a connection open its channel.
	retireGrace = time.Second
	// nudgeAfter is when a packet follows the first request on a connection. sshd holds its answer back until the host
	// keys that it announces are acknowledged, which a bastion or proxy with nothing to send puts off for 40 ms.
	nudgeAfter = 4 * time.Millisecond

	// loginRoundTrips is the fewest that a login takes.
	loginRoundTrips = 4

	keepAliveRequest = "keepalive@openssh.com"
)

// Hop describes one login on the way to a server.
type Hop struct {
	Name    string     // as in Error.Hop
	Addr    netip.Addr // invalid when a bastion or proxy opened the socket
	Via     string     // "", "jump" or "proxy"
	HostKey string     // its type and fingerprint, and why it is trusted
	User    string
	Login   string // the key that was accepted
}

// Conn is a logged-in connection. It is safe for concurrent use.
type Conn struct {
	pool     *Pool
	key      poolKey // guarded by pool.mu until the connection is handed out
	client   *ssh.Client
	wire     *wire
	route    *route
	path     path
	addr     netip.Addr    // at which the route's first hop was dialled, if from here
	timeout  time.Duration // for any answer from the server
	facts    Hop
	solitary bool // sessions must not overlap; see carrier

	life    context.Context // its cause is Err
	end     context.CancelCauseFunc
	retired chan struct{}
	used    chan struct{} // asks watch to see that the server answers
	asked   atomic.Int64  // when the unanswered keepalive was sent, or 0

	secondTurn chan struct{} // held to use second
	second     *Conn

	mu        sync.Mutex
	roundTrip time.Duration
	touched   time.Time
	busy      int
	held      int // channels that callers have yet to close, on second too
	isRetired bool
	slots     slots
	vacant    []*Conn // if solitary: c and its siblings, while they carry no session
}

func newConn(p *Pool, client *ssh.Client, w *wire, way path, addr netip.Addr, timeout time.Duration, facts Hop) *Conn {
	c := &Conn{
		pool: p, client: client, wire: w, path: way, addr: addr, timeout: timeout, facts: facts,
		retired: make(chan struct{}), used: make(chan struct{}, 1), secondTurn: make(chan struct{}, 1),
		roundTrip: time.Since(w.opened) / loginRoundTrips, touched: time.Now(), slots: slots{limit: stockSessions},
	}
	if c.solitary = crashesOnOverlap(string(client.ServerVersion())); c.solitary {
		c.vacant = []*Conn{c}
	}
	c.life, c.end = context.WithCancelCause(context.Background())
	go func() { c.lose(foreign{client.Wait()}) }()
	if bytes.Contains(client.ServerVersion(), []byte("OpenSSH")) {
		time.AfterFunc(nudgeAfter, func() { _, _, _ = client.SendRequest(keepAliveRequest, false, nil) })
	}
	return c
}

// Hops describes the bastions in order, and then the server.
func (c *Conn) Hops() []Hop {
	if c.path.bastion == nil {
		return []Hop{c.facts}
	}
	return append(c.path.bastion.Hops(), c.facts)
}

// RoundTrip is the least time that the server has been seen to take for an answer.
func (c *Conn) RoundTrip() time.Duration {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.roundTrip
}

// Done is closed when the connection has ended.
func (c *Conn) Done() <-chan struct{} { return c.life.Done() }

// Err says why the connection has ended, and is nil until then. It wraps ErrClosed.
func (c *Conn) Err() error { return context.Cause(c.life) }

// Retired is closed when the pool stops handing the connection out. Whoever
// keeps spare channels on it should then close them.
func (c *Conn) Retired() <-chan struct{} { return c.retired }

// Touch marks the connection as in use by a call. Idle expiry counts from the
// last Touch, and a server that stays silent after one is tested early.
func (c *Conn) Touch() {
	c.mu.Lock()
	c.touched = time.Now()
	c.mu.Unlock()
	c.expectAnswer()
}

// Busy keeps the connection from expiring, or closing in retirement, until
// release is called.
func (c *Conn) Busy() (release func()) {
	c.expectAnswer()
	c.mu.Lock()
	defer c.mu.Unlock()
	c.busy++
	return sync.OnceFunc(func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.busy--
		c.touched = time.Now()
		c.closeIfDrained()
	})
}

// expectAnswer has the connection tested if it stays silent, and its bastions
// with it, since any of them may be the one that has died.
func (c *Conn) expectAnswer() {
	for ; c != nil; c = c.path.bastion {
		signal(c.used)
	}
}

func (c *Conn) retire() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.isRetired {
		c.isRetired = true
		close(c.retired)
	}
	c.closeIfDrained()
}

// closeIfDrained is called with mu held.
func (c *Conn) closeIfDrained() {
	drained := func() bool { return c.isRetired && c.busy == 0 && c.held == 0 }
	if !drained() {
		return
	}
	time.AfterFunc(retireGrace-time.Since(c.touched), func() {
		c.mu.Lock()
		finished := drained()
		c.mu.Unlock()
		if finished {
			c.close(ErrClosed)
		}
	})
}

func (c *Conn) close(cause error) {
	c.end(cause)
	c.wire.Close()
}

func (c *Conn) lose(cause error) {
	if bastion := c.path.bastion; bastion != nil && bastion.Err() != nil {
		c.close(bastion.Err())
		return
	}
	c.close(fmt.Errorf("%s: %w (%w)", c.facts.Name, ErrClosed, cause))
}

// dependable reports whether a new command can be entrusted to the connection.
// One sent into a dead link is lost, while a new login costs only time.
func (c *Conn) dependable() bool {
	now, heard, asked := time.Now().UnixNano(), c.wire.heard.Load(), c.asked.Load()
	overdue := asked > heard && time.Duration(now-asked) > doubtAfter
	slept := time.Duration(now-heard) > c.pool.options.KeepAlive+probeAfter+2*doubtAfter
	return c.Err() == nil && !overdue && !slept
}

// watch sends keepalives and expires the connection. It returns when the
// connection has ended.
func (c *Conn) watch(keepAlive, idleTimeout time.Duration) {
	for c.Err() == nil {
		select {
		case <-c.Done():
		case <-c.used:
			before := c.wire.heard.Load()
			if pause(c.life, probeAfter); c.wire.heard.Load() == before {
				c.ping()
			}
		case <-time.After(keepAlive):
			c.mu.Lock()
			idle := c.busy == 0 && time.Since(c.touched) >= idleTimeout
			c.mu.Unlock()
			if idle {
				c.close(fmt.Errorf("%w after %v without use", ErrClosed, idleTimeout))
			}
			c.ping()
		}
	}
}

// ping closes the connection unless the server answers. Any bytes count as a
// sign of life, since the answer may queue behind a transfer on a slow link.
func (c *Conn) ping() {
	c.asked.Store(time.Now().UnixNano())
	defer c.asked.Store(0)
	answered := make(chan struct{})
	go func() {
		_, _, _ = c.client.SendRequest(keepAliveRequest, true, nil) // a refusal is an answer too
		close(answered)
	}()
	for {
		before := c.wire.heard.Load()
		select {
		case <-answered:
			return
		case <-c.Done():
			return
		case <-time.After(c.timeout):
			if c.wire.heard.Load() == before {
				c.lose(fmt.Errorf("keepalive: %w", noAnswer(c.timeout)))
			}
		}
	}
}
