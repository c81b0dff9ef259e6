// Package remote runs a permitted command on a host in one network round trip,
// with nothing installed there.
//
// It keeps login shells started and waiting (stock.go). The scripts in host/
// supervise them. A command travels as a request on the shell's stdin
// (request.go), and markers in the output say where it starts and how it ends
// (marker.go, attempt.go). A changing command is also a job, which the host
// keeps if the connection goes (job.go). A read's shell is confined, where the
// policy asks for that and the host can do it (confine.go).
package remote

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"postern/engine/gate"
	"postern/engine/link"
	"postern/engine/registry"
)

const (
	// maxAttempts covers a dead spare, then a dead connection, then a profile
	// that rules out sharing, or a host on which confining a shell ends it.
	maxAttempts = 5
	closeLimit  = 1200 * time.Millisecond
	// afterReply holds back the tidying that follows a change, so that its result goes first.
	afterReply = time.Millisecond
)

var errClosing = errors.New("postern is shutting down")

// Runner runs commands. It is safe for concurrent use.
type Runner struct {
	pool     *link.Pool
	log      *slog.Logger
	owner    string // see For
	noSpares atomic.Bool
	closing  chan struct{}
	active   sync.WaitGroup // calls, and the tidying after them
	walls    sync.Map       // by server name, what its host last said of confining a shell
	changes  *sync.Map      // by machine, an *atomic.Uint64 for its stocks

	mu     sync.Mutex
	stocks map[stockKey]*stock
}

type stockKey struct {
	conn    *link.Conn
	dialect dialect
}

// machine is the same for registry entries that differ in account or policy.
type machine struct {
	host, jump string
	port       int
}

// NewRunner returns a Runner that gets its connections from pool. log may be nil.
func NewRunner(pool *link.Pool, log *slog.Logger) *Runner {
	return &Runner{
		pool: pool, log: cmp.Or(log, slog.New(slog.DiscardHandler)), closing: make(chan struct{}),
		stocks: map[stockKey]*stock{}, changes: new(sync.Map),
	}
}

// OneShot stops the Runner from starting shells for later calls, which a process
// that makes one call would never use.
func (r *Runner) OneShot() { r.noSpares.Store(true) }

// For returns a Runner for another caller, who has a pool of their own. Its jobs are marked with owner, a key of
// letters and digits, and it sees no others; a Runner from NewRunner is the operator's, and sees all. A change by
// either makes the other's waiting shells stale.
func (r *Runner) For(owner string, pool *link.Pool) *Runner {
	other := NewRunner(pool, r.log)
	other.owner, other.changes = owner, r.changes
	return other
}

// Close stops the running reads and leaves changing commands to their hosts. It
// returns within about a second. Close the pool after it.
func (r *Runner) Close() {
	r.mu.Lock()
	if !isClosed(r.closing) {
		close(r.closing)
	}
	r.mu.Unlock()
	idle := make(chan struct{})
	go func() {
		r.active.Wait()
		close(idle)
	}()
	await(idle, closeLimit)
}

// Run runs permit.Command(). It never calls the writers concurrently, or after it
// has returned. When ctx ends it stops the command and all that it spawned.
func (r *Runner) Run(ctx context.Context, permit *gate.Permit, stdout, stderr io.Writer) Outcome {
	return r.RunJob(ctx, permit, NewJob(NewJobID(), ""), stdout, stderr)
}

// RunJob is Run for a caller that may stop waiting: see Job.
func (r *Runner) RunJob(ctx context.Context, permit *gate.Permit, job *Job, stdout, stderr io.Writer) Outcome {
	if permit == nil || permit.Server() == nil {
		return unreachable(link.ErrNoPermit)
	}
	o, err := newOrder(ctx, permit, job.Input)
	if err = cmp.Or(err, checkJobID(job.id)); err != nil {
		return Outcome{State: Exited, ExitCode: 1, Err: fmt.Errorf("nothing ran: %w", err)}
	}
	o.timeout, job.owner = job.Timeout, r.owner
	return r.carryOut(ctx, permit, o, job, &sink{writers: [2]io.Writer{stdout, stderr}})
}

// carryOut tries again for as long as the command provably has not started.
func (r *Runner) carryOut(ctx context.Context, permit *gate.Permit, o *order, job *Job, output *sink) Outcome {
	r.mu.Lock()
	if isClosed(r.closing) {
		r.mu.Unlock()
		return unreachable(errClosing)
	}
	r.active.Add(1)
	r.mu.Unlock()
	defer r.active.Done()

	for tries := 1; ; tries++ {
		outcome, again := r.try(ctx, permit, o, job, output)
		if !again || tries >= maxAttempts && !errors.Is(outcome.Err, errClosedEarly) || tries == maxClosedEarly {
			if err := output.close(); err != nil && outcome.Err == nil {
				outcome.Err = fmt.Errorf("some of the output was not delivered: %w", err)
			}
			return outcome
		}
		r.log.Debug("the command did not start; trying again", "server", permit.Server().Name, "cause", outcome.Err)
		await(ctx.Done(), time.Duration(tries-1)*5*time.Millisecond)
	}
}

func (r *Runner) try(ctx context.Context, permit *gate.Permit, o *order, job *Job, output *sink) (outcome Outcome, again bool) {
	// The wait for a turn has a clock of its own, so that the command gets all of its time.
	waiting, stopWaiting := o.bounded(ctx)
	defer stopWaiting()
	conn, err := r.connect(waiting, permit, o.Fresh)
	if err != nil {
		return unreachable(err), false
	}
	defer conn.Busy()()
	stock := r.stockOf(conn, permit.Server())
	hindrance := stock.knownHindrance()
	want := o.model(hindrance)
	session, spare, err := stock.take(waiting, want)
	if err != nil {
		if ctx.Err() == nil && waiting.Err() != nil {
			err = fmt.Errorf("no channel to the host came free within the timeout of %v; call again when the other commands have ended", o.timeout)
		}
		return unreachable(err), errors.Is(err, link.ErrClosed)
	}

	ctx, cancel := o.bounded(ctx)
	defer cancel()
	a := newAttempt(r, permit, conn, session, o, job, output)
	outcome = a.run(ctx)
	a.release(stock, &outcome)
	if err := job.cleared(); err != nil {
		return unreachable(err), false
	}
	f := a.known()
	switch {
	case a.unshareable():
		stock.learn(wallTraps)
		r.walls.Store(permit.Server().Name, wallTraps)
	// A fallback that works shows that it was not the profile that ended the confined shell.
	case (want.confined || o.fallback) && (f.begun || f.refused):
		hindrance = cmp.Or(f.wall, wallBroken)
		stock.learn(hindrance)
		r.walls.Store(permit.Server().Name, hindrance)
	}
	if outcome.State == Unreachable {
		again = spare || conn.Err() != nil || a.unshareable() || errors.Is(outcome.Err, errClosedEarly)
		if !again && want.confined && a.diedEarly() {
			o.fallback, again = true, true
		}
		return outcome, again && !f.refused && ctx.Err() == nil
	}
	if isClosed(a.started) {
		o.reportConfinement(&outcome, hindrance, a.lastWords(stderrStream))
	}
	overtaken := stock.changes.Load() != session.generation
	if !o.reads {
		stock.changes.Add(1)
	}
	if r.noSpares.Load() || want.kind == plain {
		return outcome, false
	}
	expect := func() { stock.expect(want, permit.Server().Confines()) }
	switch {
	case overtaken:
		stock.onceCalm(expect)
	case !o.reads:
		time.AfterFunc(afterReply, expect)
	default:
		expect()
	}
	return outcome, false
}

func (r *Runner) connect(ctx context.Context, permit *gate.Permit, fresh bool) (*link.Conn, error) {
	fresh = fresh && r.pool.State(permit.Server().Name) == "connected"
	conn, err := r.pool.Get(ctx, permit)
	if err != nil || !fresh {
		return conn, err
	}
	r.pool.Retire(conn)
	return r.pool.Get(ctx, permit)
}

func (r *Runner) stockOf(conn *link.Conn, server *registry.Server) *stock {
	key := stockKey{conn, dialectOf(server)}
	r.mu.Lock()
	defer r.mu.Unlock()
	if k := r.stocks[key]; k != nil {
		return k
	}
	changes, _ := r.changes.LoadOrStore(machine{server.Host, server.Jump, server.Port}, new(atomic.Uint64))
	k := &stock{conn: conn, dialect: key.dialect, changes: changes.(*atomic.Uint64), reading: map[model]int{}}
	r.stocks[key] = k
	go func() {
		k.tend(r.closing)
		r.mu.Lock()
		defer r.mu.Unlock()
		delete(r.stocks, key)
	}()
	return k
}
