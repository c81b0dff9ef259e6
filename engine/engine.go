// Package engine is the one path that every call takes: select servers, judge,
// record, run, and report.
package engine

import (
	"context"
	"log/slog"
	"sync"
	"sync/atomic"

	"postern/engine/audit"
	"postern/engine/gate"
	"postern/engine/identity"
	"postern/engine/output"
	"postern/engine/parcel"
	"postern/engine/redact"
	"postern/engine/registry"
)

// Options configure an engine.
type Options struct {
	Registry string // the registry's file
	StateDir string
	Store    string // a PostgreSQL URL, or "" for the store in the state folder
	Only     string // a selector that narrows the registry, or ""
	Cwd      string // replaces each server's cwd, unless ""
	OneShot  bool   // the process makes one call, so keep no shells waiting
	Log      *slog.Logger
}

// Engine carries out calls, for the local caller or, if it came from For, for one
// of a gateway's. It is safe for concurrent use.
type Engine struct {
	*core
	user    *identity.User // nil for the local caller
	outputs *output.Store
}

// core is what an engine shares with its handles.
type core struct {
	options    Options
	local      *seat
	seats      seatTable
	shared     *output.Store // the local caller's, from which the others' come
	config     reloader
	jobs       jobTable
	recent     recentTable
	parcels    parcel.Store
	turnedAway sync.Map // by subject, this minute's tries of users who are locked or hold no role
	servedAt   atomic.Pointer[string]
	onRequest  atomic.Pointer[func(*audit.Request)]

	trailMu sync.Mutex
	trail   *audit.Store // nil until it has opened

	background sync.WaitGroup  // calls, and the audit writes and housekeeping that outlive them
	lifetime   context.Context // ends with Close, and open prompts with it
	end        context.CancelFunc
}

// New returns at once. The registry, policy and audit store are opened by
// Prepare, or else by the first call.
func New(options Options) *Engine {
	outputs := output.NewStore(options.StateDir)
	outputs.OneOfSeveral = options.Store != ""
	e := &Engine{core: &core{options: options, shared: outputs}, outputs: outputs}
	e.lifetime, e.end = context.WithCancel(context.Background())
	e.local = newLocalSeat(options)
	e.config = reloader{path: options.Registry, only: options.Only, cwd: options.Cwd, onChange: func(reg *registry.Registry) {
		for _, s := range e.allSeats(false) {
			s.pool.Retain(reg)
		}
	}}
	return e
}

// Prepare opens what calls need. After an error, each call tries again.
func (e *Engine) Prepare() error {
	go gate.Prepare()
	opened := make(chan error, 1)
	go func() {
		redact.Prepare()
		_, err := e.auditStore()
		opened <- err
	}()
	_, _, err := e.config.current()
	if auditErr := <-opened; err == nil {
		return auditErr
	}
	return err
}

// Registry returns the registry in force, as far as the caller may know of it, and a notice if a later edit is broken.
func (e *Engine) Registry() (reg *registry.Registry, notices []string, err error) {
	config, notices, err := e.configuration()
	if err != nil {
		return nil, nil, err
	}
	return config.registry, notices, nil
}

// Connection tells whether a server is connected, without dialling it.
func (e *Engine) Connection(server string) string {
	if s := e.seatInUse(); s != nil {
		return s.pool.State(server)
	}
	return "idle"
}

// CanConfine tells whether a server confined a read when last asked, without dialling it.
func (e *Engine) CanConfine(server string) (can, known bool) {
	if s := e.seatInUse(); s != nil {
		return s.runner.CanConfine(server)
	}
	return false, false
}

// Store is the audit trail, with the requests and locks. It is not limited to what the caller may see.
func (e *Engine) Store() (*audit.Store, error) { return e.auditStore() }

// Outputs is the store of outputs that did not fit in a result.
func (e *Engine) Outputs() *output.Store { return e.outputs }

// Close ends the shells and connections and finishes the audit trail. Calls
// must have returned, or be waiting for the answer to a prompt.
func (e *Engine) Close() error {
	if e.user != nil {
		return nil // a handle owns nothing
	}
	e.end()
	seats := e.allSeats(true)
	eachSeat(seats, func(s *seat) { s.runner.Close() }) // which leaves changes to their hosts, so it comes first
	e.jobs.cancelAll()
	eachSeat(seats, func(s *seat) { s.pool.Close() })
	e.background.Wait()
	e.trailMu.Lock()
	defer e.trailMu.Unlock()
	if e.trail == nil {
		return nil
	}
	return e.trail.Close()
}
