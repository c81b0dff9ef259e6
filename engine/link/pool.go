// Package link turns a gate.Permit into an open SSH channel. It works out the
// route to a server, has every hop's address admitted, checks host keys, logs
// in, and keeps the connection for later calls. Without a permit it looks up no
// name, starts no process and opens no socket.
package link

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"postern/engine/gate"
	"postern/engine/registry"
	"postern/engine/sshconfig"
)

const (
	// defaultKeepAlive is below the 20 s after which some NAT gateways forget a flow.
	defaultKeepAlive   = 15 * time.Second
	defaultIdleTimeout = 10 * time.Minute
	// configCheckEvery keeps file system calls off the path of most calls.
	configCheckEvery = time.Second
)

// Options configure a Pool. The zero value is a good choice.
type Options struct {
	Log         *slog.Logger
	Network     Network       // nil: the system's
	KeepAlive   time.Duration // how often a connection is tested
	IdleTimeout time.Duration // how long an unused connection is kept
	// Caller, from ca.KeyID, is whom the pool logs in for, with certificates if the registry has a CA.
	Caller string
	Beside *Pool // another pool, with which logins take turns; they share no connection
}

// Pool keeps one connection to each server and one to each bastion. It is safe
// for concurrent use.
type Pool struct {
	options Options
	*surroundings
	certifier certifier
	census    census

	ctx  context.Context // ends with Close, and with it every attempt
	stop context.CancelCauseFunc

	mu       sync.Mutex
	attempts map[poolKey]*attempt // under way, or ended in a connection that is on offer
	conns    map[*Conn]bool       // every open connection, retired ones included
}

// surroundings is what pools in one process have in common: this machine's files, and each sshd's patience with logins.
type surroundings struct {
	config     sshconfig.Cache
	knownHosts knownHosts
	keyFiles   fileCache[*keyFile]
	throttles  throttles
}

// poolKey names a server's connection or a bastion's.
type poolKey struct {
	server   string
	settings settings
	bastion  string
}

// NewPool returns an empty pool.
func NewPool(o Options) *Pool {
	o.Log = cmp.Or(o.Log, slog.New(slog.DiscardHandler))
	o.KeepAlive = cmp.Or(o.KeepAlive, defaultKeepAlive)
	o.IdleTimeout = cmp.Or(o.IdleTimeout, defaultIdleTimeout)
	if o.Network == nil {
		o.Network = &systemNetwork{}
	}
	p := &Pool{options: o, certifier: newCertifier(), attempts: map[poolKey]*attempt{}, conns: map[*Conn]bool{}}
	if p.surroundings = new(surroundings); o.Beside != nil {
		p.surroundings = o.Beside.surroundings
	}
	p.ctx, p.stop = context.WithCancelCause(context.Background())
	return p
}

// Get returns the connection to the permit's server, dialling once however many
// calls ask. Every call must come through here, even for a connection that it
// already knows: this is where its permit admits the addresses in use.
//
// A failure to connect is an *Error, which may wrap a *gate.Refusal.
func (p *Pool) Get(ctx context.Context, permit *gate.Permit) (*Conn, error) {
	if permit == nil || permit.Server() == nil {
		return nil, ErrNoPermit
	}
	return reportingStalls(ctx, func() (*Conn, error) { return p.get(ctx, permit) })
}

func (p *Pool) get(ctx context.Context, permit *gate.Permit) (*Conn, error) {
	server := permit.Server()
	if server.Network != "" {
		if err := p.admitInNetwork(ctx, permit); err != nil {
			return nil, err
		}
	}
	key := poolKey{server: server.Name, settings: settingsOf(permit.Registry(), server)}
	for {
		conn, dialled, err := p.share(ctx, permit, key, nil, func(a *attempt) (*Conn, error) {
			r, err := p.plan(a.ctx, permit)
			if err != nil {
				return nil, err
			}
			return p.connect(a, permit, r, r.target)
		})
		if err != nil {
			return nil, err
		}
		if !dialled {
			if !p.stillLeadsTo(ctx, conn, permit) {
				p.Retire(conn)
				continue
			}
			if err := admitRoute(ctx, permit, conn.route.target, conn.addr); err != nil {
				return nil, err
			}
		}
		conn.Touch()
		return conn, nil
	}
}

// share returns the connection under key, and whether it was dialled under this
// permit. The dial outlives a caller that gives up, as others may be waiting.
// waiter is the attempt that needs the connection as its bastion, if any.
func (p *Pool) share(ctx context.Context, permit *gate.Permit, key poolKey, waiter *attempt, dial func(*attempt) (*Conn, error)) (*Conn, bool, error) {
	for {
		if err := cmp.Or(context.Cause(p.ctx), context.Cause(ctx)); err != nil {
			return nil, false, err
		}
		p.mu.Lock()
		a, joined := p.attempts[key]
		if !joined {
			a = newAttempt(p.ctx, permit.Server().Name, connectTimeout(permit))
			p.attempts[key] = a
			go p.run(key, a, dial)
		}
		p.mu.Unlock()
		if waiter != nil {
			waiter.bastion.Store(a)
		}

		conn, err := a.wait(ctx)
		_, refused := errors.AsType[*gate.Refusal](err)
		switch {
		case joined && refused: // the verdict on another call
		case joined && err == nil && !conn.dependable():
			p.Retire(conn)
		default:
			return conn, !joined, err
		}
	}
}

func (p *Pool) run(key poolKey, a *attempt, dial func(*attempt) (*Conn, error)) {
	conn, err := dial(a)
	p.mu.Lock()
	defer p.mu.Unlock()
	if err != nil {
		delete(p.attempts, key)
	} else {
		conn.key = key
	}
	a.finish(conn, err)
}

func connectTimeout(permit *gate.Permit) time.Duration {
	return time.Duration(permit.Registry().Limits.ConnectSeconds) * time.Second
}

// stillLeadsTo reports whether dialling anew would take the route that conn took.
func (p *Pool) stillLeadsTo(ctx context.Context, conn *Conn, permit *gate.Permit) bool {
	r := conn.route
	if !r.matches(permit.Registry(), permit.Server()) {
		return false
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if time.Since(r.configChecked) < configCheckEvery {
		return true
	}
	revision, err := p.config.Revision(permit.Registry().SSHConfig)
	if err == nil && revision != r.configRevision {
		ctx, cancel := context.WithTimeout(ctx, connectTimeout(permit))
		defer cancel()
		var now *route
		if now, err = p.plan(ctx, permit); err == nil && now.target.key != r.target.key {
			return false
		}
	}
	if err != nil {
		p.options.Log.Warn("keeping a connection although its ssh_config cannot be read", "server", permit.Server().Name, "error", err)
	} else {
		r.configRevision = revision
	}
	r.configChecked = time.Now()
	return true
}

// Retire makes the next Get log in anew. The connection closes when its
// channels are closed and no call is busy with it.
func (p *Pool) Retire(c *Conn) {
	p.withdraw(c)
	c.retire()
}

func (p *Pool) withdraw(c *Conn) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if a := p.attempts[c.key]; a != nil && a.conn == c {
		delete(p.attempts, c.key)
	}
}

// Retain retires the connections that reg no longer describes.
func (p *Pool) Retain(reg *registry.Registry) {
	for _, c := range p.offered() {
		server := reg.Servers[c.key.server]
		if server == nil { // it may be an address in a network entry
			if found, err := reg.Select(c.key.server, nil); err == nil && len(found) == 1 && found[0].Name == c.key.server {
				server = found[0]
			}
		}
		if server == nil || !c.route.matches(reg, server) {
			p.Retire(c)
		}
	}
}

// State returns "connected" or "idle", without dialling.
func (p *Pool) State(server string) string {
	for _, c := range p.offered() {
		if c.key.server == server && c.Err() == nil {
			return "connected"
		}
	}
	return "idle"
}

// offered returns the servers' connections that Get would hand out.
func (p *Pool) offered() []*Conn {
	p.mu.Lock()
	defer p.mu.Unlock()
	var conns []*Conn
	for key, a := range p.attempts {
		if a.conn != nil && key.server != "" {
			conns = append(conns, a.conn)
		}
	}
	return conns
}

// Close ends every connection and attempt. It does not wait for the servers.
func (p *Pool) Close() {
	p.stop(ErrClosed)
	p.mu.Lock()
	conns, attempts := p.conns, p.attempts
	p.conns, p.attempts = map[*Conn]bool{}, map[poolKey]*attempt{}
	p.mu.Unlock()
	for c := range conns {
		c.close(ErrClosed)
	}
	// An attempt ends its proxy command, which must not outlive this process.
	patience, cancel := context.WithTimeout(context.Background(), 500*time.Millisecond)
	defer cancel()
	for _, a := range attempts {
		select {
		case <-a.done:
		case <-patience.Done():
		}
	}
}

// adopt looks after a new connection until it ends.
func (p *Pool) adopt(c *Conn) {
	p.mu.Lock()
	p.conns[c] = true
	p.mu.Unlock()
	if p.ctx.Err() != nil {
		c.close(ErrClosed)
	}
	go func() {
		c.watch(p.options.KeepAlive, p.options.IdleTimeout)
		p.options.Log.Debug("connection ended", "error", c.Err())
		p.withdraw(c)
		p.mu.Lock()
		defer p.mu.Unlock()
		delete(p.conns, c)
	}()
}
