// Package engine is the one path that every call takes: select servers, judge,
// record, run, and report.
package engine

import (
	"context"
	"log/slog"
	"sync"

	"postern/engine/audit"
	"postern/engine/link"
	"postern/engine/output"
	"postern/engine/redact"
	"postern/engine/registry"
	"postern/engine/remote"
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

// Engine carries out calls. It is safe for concurrent use.
type Engine struct {
	options Options
	pool    *link.Pool
	runner  *remote.Runner
	outputs *output.Store
	config  reloader
	jobs    jobTable
	recent  recentTable

	trailMu sync.Mutex
	trail   *audit.Store // nil until it has opened

	background sync.WaitGroup  // calls, and the audit writes and housekeeping that outlive them
	lifetime   context.Context // ends with Close, and open prompts with it
	end        context.CancelFunc
}

// New returns at once. The registry, policy and audit store are opened by
// Prepare, or else by the first call.
func New(options Options) *Engine {
	pool := link.NewPool(link.Options{Log: options.Log})
	runner := remote.NewRunner(pool, options.Log)
	if options.OneShot {
		runner.OneShot()
	}
	lifetime, end := context.WithCancel(context.Background())
	return &Engine{
		lifetime: lifetime,
		end:      end,
		options:  options,
		pool:     pool,
		runner:   runner,
		outputs:  output.NewStore(options.StateDir),
		config:   reloader{path: options.Registry, only: options.Only, cwd: options.Cwd, onChange: pool.Retain},
	}
}

// Prepare opens what calls need. After an error, each call tries again.
func (e *Engine) Prepare() error {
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

// Registry returns the registry in force, and a notice if a later edit is broken.
func (e *Engine) Registry() (reg *registry.Registry, notices []string, err error) {
	config, notices, err := e.config.current()
	if err != nil {
		return nil, nil, err
	}
	return config.registry, notices, nil
}

// Connection tells whether a server is connected, without dialling it.
func (e *Engine) Connection(server string) string { return e.pool.State(server) }

// CanConfine tells whether a server confined a read when last asked, without dialling it.
func (e *Engine) CanConfine(server string) (can, known bool) { return e.runner.CanConfine(server) }

// Outputs is the store of outputs that did not fit in a result.
func (e *Engine) Outputs() *output.Store { return e.outputs }

// Close ends the shells and connections and finishes the audit trail. Calls
// must have returned, or be waiting for the answer to a prompt.
func (e *Engine) Close() error {
	e.end()
	e.runner.Close() // which leaves changes to their hosts, so it comes first
	e.jobs.cancelAll()
	e.pool.Close()
	e.background.Wait()
	e.trailMu.Lock()
	defer e.trailMu.Unlock()
	if e.trail == nil {
		return nil
	}
	return e.trail.Close()
}
