package engine

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"postern/engine/ca"
	"postern/engine/identity"
	"postern/engine/link"
	"postern/engine/registry"
	"postern/engine/remote"
)

const (
	// patrolEvery is how soon a lock that another process sets stops the calls in progress.
	patrolEvery = 100 * time.Millisecond
	// A session that has reached this many servers gives way to a new one, so that its connections do not pile up.
	mostServersReached = 1000
	// mostWork bounds a caller's calls in progress and the jobs that this process runs for them.
	mostWork = 2000
)

// seat is one caller's connections and warm shells. The local caller has one for as long as the engine lives, and a
// gateway's caller has one for each session.
type seat struct {
	pool   *link.Pool
	runner *remote.Runner

	// The rest is for a session.
	table  *seatTable
	ctx    context.Context // ends when the user is locked
	stop   context.CancelCauseFunc
	opened time.Time
	// overtime ends a while after the session, and with it the reads that would keep its connections open.
	overtime    context.Context
	endOvertime context.CancelCauseFunc

	// Guarded by the table's mutex.
	user    *identity.User // as of the last call
	expires time.Time      // of the longest-lived token that has used it; zero for never
	used    time.Time
	work    int
	reached map[string]bool
}

func newLocalSeat(options Options) *seat {
	pool := link.NewPool(link.Options{Log: options.Log})
	s := &seat{pool: pool, runner: remote.NewRunner(pool, options.Log)}
	if options.OneShot {
		s.runner.OneShot()
	}
	return s
}

// seatTable holds the seats of a gateway's callers.
type seatTable struct {
	mu         sync.Mutex
	current    map[string]*seat // by subject
	open       map[*seat]bool   // those, and the seats of ended sessions whose work goes on
	patrolling bool
	closed     bool
}

// takeSeat returns the seat in which a call works, which the call must release.
func (e *Engine) takeSeat(settings *registry.Gateway, now time.Time) (*seat, error) {
	t := &e.seats
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.closed {
		return nil, errors.New("nothing ran, because the gateway is shutting down; repeat the call")
	}
	s := t.current[e.user.Subject]
	if s != nil && (s.ctx.Err() != nil || s.isOver(settings, now)) {
		e.endSession(s, settings)
		s = nil
	}
	if s == nil {
		if err := e.makeRoom(settings); err != nil {
			return nil, err
		}
		s = e.openSession(now)
	}
	if !s.expires.IsZero() && (e.user.Expires.IsZero() || e.user.Expires.After(s.expires)) {
		s.expires = e.user.Expires
	}
	s.user, s.used = e.user, now
	s.work++
	return s, nil
}

// openSession, endSession, makeRoom and isOver need the table's mutex.
func (e *Engine) openSession(now time.Time) *seat {
	t, pool := &e.seats, link.NewPool(link.Options{Log: e.options.Log, Caller: ca.KeyID(*e.user), Beside: e.local.pool})
	s := &seat{
		pool: pool, runner: e.local.runner.For(e.user.Key(), pool),
		table: t, opened: now, user: e.user, expires: e.user.Expires, reached: map[string]bool{},
	}
	s.overtime, s.endOvertime = context.WithCancelCause(context.Background())
	s.ctx, s.stop = context.WithCancelCause(context.Background())
	if t.current == nil {
		t.current, t.open = map[string]*seat{}, map[*seat]bool{}
	}
	t.current[e.user.Subject], t.open[s] = s, true
	if !t.patrolling {
		t.patrolling = true
		e.background.Go(e.patrol)
	}
	return s
}

// endSession closes the seat's connections: at once, or if one carries work, when that ends.
func (e *Engine) endSession(s *seat, settings *registry.Gateway) {
	t := &e.seats
	if t.current[s.user.Subject] == s {
		delete(t.current, s.user.Subject)
		s.runner.OneShot()
		s.pool.Retain(&registry.Registry{})
		endOvertime := s.endOvertime // alone, so that the timer does not keep the seat in memory
		time.AfterFunc(min(longestRead, time.Duration(settings.SessionSeconds)*time.Second), func() { endOvertime(ErrSessionEnded) })
	}
	if s.work > 0 {
		return
	}
	delete(t.open, s)
	e.background.Go(func() {
		s.runner.Close()
		s.pool.Close()
	})
}

// makeRoom ends the session that has been idle longest, if there are too many. Its caller only has to log in again.
func (e *Engine) makeRoom(settings *registry.Gateway) error {
	limit := settings.Limits.Sessions
	for len(e.seats.open) >= limit {
		var idlest *seat
		for s := range e.seats.open {
			if s.work == 0 && (idlest == nil || s.used.Before(idlest.used)) {
				idlest = s
			}
		}
		if idlest == nil {
			return fmt.Errorf("nothing ran, because all %d sessions that gateway.limits.sessions allows are at work; repeat the call shortly", limit)
		}
		e.endSession(idlest, settings)
	}
	return nil
}

func (s *seat) isOver(settings *registry.Gateway, now time.Time) bool {
	return !s.expires.IsZero() && !now.Before(s.expires) ||
		now.Sub(s.opened) >= time.Duration(settings.SessionSeconds)*time.Second ||
		s.work == 0 && now.Sub(s.used) >= time.Duration(settings.IdleSeconds)*time.Second ||
		len(s.reached) >= mostServersReached
}

// patrol ends sessions that are over or locked, for as long as any seat is open.
func (e *Engine) patrol() {
	ticker := time.NewTicker(patrolEvery)
	defer ticker.Stop()
	for {
		select {
		case <-e.lifetime.Done():
			return
		case <-ticker.C:
		}
		if !e.inspectSeats() {
			return
		}
	}
}

// inspectSeats reports whether the patrol must go on.
func (e *Engine) inspectSeats() bool {
	settings := &e.config.last().registry.Gateway
	now, t := time.Now(), &e.seats
	locks, _ := e.storedLocks() // without the store no call starts, and those in progress were rightly allowed
	t.mu.Lock()
	defer t.mu.Unlock()
	for s := range t.open {
		// A seat that is newer than the list may have followed an unlock.
		if err := lockOn(s.user, locks); err != nil && s.opened.Before(now) {
			s.stop(err)
		}
		if s.ctx.Err() != nil || t.current[s.user.Subject] != s || s.isOver(settings, now) {
			e.endSession(s, settings)
		}
	}
	t.patrolling = len(t.open) > 0
	return t.patrolling
}

// hold keeps the seat open for work on a server, and cancels that if the user is locked. Work that could go on for ever
// and loses nothing by being stopped is endless, and is cancelled soon after the session too.
func (s *seat) hold(server string, endless bool, cancel context.CancelCauseFunc) (release func()) {
	if s.table == nil {
		return func() {}
	}
	s.table.mu.Lock()
	defer s.table.mu.Unlock()
	s.work++
	s.reached[server] = true
	onLock, onOvertime := bind(s.ctx, cancel), func() bool { return false }
	if endless {
		onOvertime = bind(s.overtime, cancel)
	}
	return func() {
		onLock()
		onOvertime()
		s.release()
	}
}

// bind passes the end of a context on, with its cause.
func bind(ctx context.Context, cancel context.CancelCauseFunc) (unbind func() bool) {
	return context.AfterFunc(ctx, func() { cancel(context.Cause(ctx)) })
}

func (s *seat) release() {
	s.table.mu.Lock()
	defer s.table.mu.Unlock()
	s.work--
	s.used = time.Now()
}

// workOf counts a caller's calls and tasks, over all their sessions.
func (t *seatTable) workOf(subject string) (work int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if len(t.open) == len(t.current) && t.current[subject] != nil { // as usual, nobody has two
		return t.current[subject].work
	}
	for s := range t.open {
		if s.user.Subject == subject {
			work += s.work
		}
	}
	return work
}

// seatInUse is the caller's seat, or nil if they have no session.
func (e *Engine) seatInUse() *seat {
	if e.user == nil {
		return e.local
	}
	e.seats.mu.Lock()
	defer e.seats.mu.Unlock()
	return e.seats.current[e.user.Subject]
}

// allSeats includes the local caller's. After final, no more are opened.
func (e *Engine) allSeats(final bool) []*seat {
	e.seats.mu.Lock()
	defer e.seats.mu.Unlock()
	e.seats.closed = e.seats.closed || final
	return slices.AppendSeq([]*seat{e.local}, maps.Keys(e.seats.open))
}

// eachSeat acts on seats at once, since closing one can take a second.
func eachSeat(seats []*seat, act func(*seat)) {
	var acting sync.WaitGroup
	for _, s := range seats {
		acting.Go(func() { act(s) })
	}
	acting.Wait()
}
