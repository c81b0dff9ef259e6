package remote

import (
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"postern/engine/link"
)

const (
	// shelfLife bounds how long a profile changed behind our back goes unseen.
	shelfLife = time.Minute
	// maxIdleShared leaves channels for other work after a burst of reads.
	maxIdleShared = 3
	// maxBare does likewise on a connection that uses every model of shell.
	maxBare = 3
	// calmAfter is the time without a change in which a machine counts as calm.
	calmAfter = 200 * time.Millisecond
)

// stock keeps the sessions that wait on one connection: a started shell of each
// model in use, and a bare channel for each on which to start its successor.
type stock struct {
	conn    *link.Conn
	dialect dialect
	// changes counts the changing commands that have ended on the machine. A
	// shell started before the last of them may have read an old profile.
	changes *atomic.Uint64

	mu         sync.Mutex
	idle       []*session
	wanted     []model
	opening    int
	relaunches int           // since the last call
	reading    map[model]int // shared shells that are out, and expected back
	hindrance  wall          // why the host cannot confine, once that is known
	closed     bool
}

// take returns a session of the given model, and whether it had been waiting.
func (k *stock) take(ctx context.Context, want model) (s *session, spare bool, err error) {
	k.mu.Lock()
	k.discardStale(shelfLife * 3 / 2)
	if s = k.remove(want); s == nil {
		s = k.remove(model{kind: bare})
	}
	k.mu.Unlock()
	if spare = s != nil; !spare {
		if s, err = k.open(ctx); err != nil {
			return nil, false, err
		}
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	if s.kind == bare {
		k.prepare(s, want)
	}
	if want.kind == shared {
		k.reading[want]++
	}
	return s, spare, nil
}

// open waits for a channel, giving up the spares if they are what it waits for.
func (k *stock) open(ctx context.Context) (*session, error) {
	opened := make(chan struct{})
	defer close(opened)
	go func() {
		for !await(opened, 10*time.Millisecond) {
			if k.conn.Wanted() {
				k.clear()
			}
		}
	}()
	channel, err := k.conn.Open(ctx)
	if err != nil {
		return nil, err
	}
	return newSession(channel), nil
}

// putBack ends the loan of a shared shell, and closes it unless it is sound. One
// that turned out not to be confined goes on as a plain one.
func (k *stock) putBack(s *session, sound bool, w wall) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.reading[s.model]--
	s.confined = w == wallUp
	if !sound || k.closed || k.conn.Wanted() || k.count(s.model) >= maxIdleShared {
		s.close()
		return
	}
	k.idle = append(k.idle, s)
}

// expect has shells of this model, and one for reads, kept ready from now on.
func (k *stock) expect(used model, confines bool) {
	k.mu.Lock()
	defer k.mu.Unlock()
	for _, want := range []model{used, {kind: shared, confined: confines}} {
		if want = want.given(k.hindrance); want.kind != terminal && want.kind != plain && !want.watched && !slices.Contains(k.wanted, want) {
			k.wanted = append(k.wanted, want)
		}
	}
	k.relaunches = 0
	k.refill()
}

// onceCalm calls f unless a further change comes soon. While others keep changing the machine, each shell started for a
// later call would be stale by then, and only add to the load. tend makes up for a call that is left out.
func (k *stock) onceCalm(f func()) {
	seen := k.changes.Load()
	time.AfterFunc(calmAfter, func() {
		if k.changes.Load() == seen {
			f()
		}
	})
}

// given is the nearest model that a host with this hindrance can serve.
func (m model) given(hindrance wall) model {
	if m.kind == shared && hindrance == wallTraps {
		m.kind = single
	}
	m.confined = m.confined && hindrance == ""
	return m
}

func (k *stock) knownHindrance() wall {
	k.mu.Lock()
	defer k.mu.Unlock()
	return k.hindrance
}

// learn stops keeping shells that the host cannot serve.
func (k *stock) learn(hindrance wall) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if hindrance == wallUp {
		k.hindrance = "" // the host has been mended
		return
	}
	if k.hindrance != wallTraps {
		k.hindrance = hindrance
	}
	k.wanted = slices.DeleteFunc(k.wanted, func(want model) bool { return want != want.given(hindrance) })
	k.discard(func(s *session) bool { return s.model != s.given(hindrance) })
}

// refill starts what is missing, without waiting. It is called with mu held.
func (k *stock) refill() {
	k.discardStale(shelfLife)
	if k.closed {
		return
	}
	for channels := min(len(k.wanted), maxBare) + k.launchMissing(); k.count(model{kind: bare})+k.opening < channels; k.opening++ {
		go k.addBare()
	}
}

// launchMissing starts shells on bare channels, and returns how many it could not.
func (k *stock) launchMissing() (missing int) {
	for _, want := range k.wanted {
		if k.count(want) > 0 || k.reading[want] > 0 {
			continue
		}
		s := k.remove(model{kind: bare})
		if s == nil {
			missing++
			continue
		}
		k.prepare(s, want)
		k.idle = append(k.idle, s)
		go k.launch(s)
	}
	return missing
}

func (k *stock) launch(s *session) {
	if _, err := s.send(); !errors.Is(err, errClosedEarly) {
		return // any other failure is for a call to report
	}
	<-s.closed
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.relaunches++; k.relaunches < maxClosedEarly {
		k.refill()
	}
}

func (k *stock) addBare() {
	channel, err := k.conn.TryOpen(context.Background())
	k.mu.Lock()
	defer k.mu.Unlock()
	k.opening--
	if err != nil {
		return // the next call opens its own, and reports what is wrong
	}
	s := newSession(channel)
	if k.closed || k.conn.Wanted() {
		s.close()
		return
	}
	k.idle = append(k.idle, s)
	k.launchMissing()
}

func (k *stock) prepare(s *session, want model) {
	s.generation = k.changes.Load()
	s.prepare(want, k.dialect)
}

func (k *stock) discardStale(age time.Duration) {
	k.discard(func(s *session) bool {
		return isClosed(s.exited) || s.kind != bare && (s.generation != k.changes.Load() || time.Since(s.prepared) > age)
	})
}

func (k *stock) discard(unwanted func(*session) bool) {
	k.idle = slices.DeleteFunc(k.idle, func(s *session) bool {
		drop := unwanted(s)
		if drop {
			s.close()
		}
		return drop
	})
}

func (k *stock) count(want model) (n int) {
	for _, s := range k.idle {
		if s.model == want {
			n++
		}
	}
	return n
}

func (k *stock) remove(want model) *session {
	for i, s := range slices.Backward(k.idle) {
		if s.model == want {
			k.idle = slices.Delete(k.idle, i, i+1)
			return s
		}
	}
	return nil
}

func (k *stock) clear() {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.discard(func(*session) bool { return true })
}

// tend renews the shells for as long as the connection is in use.
func (k *stock) tend(closing <-chan struct{}) {
	ticker := time.NewTicker(shelfLife / 6)
	defer ticker.Stop()
	for open := true; open; {
		select {
		case <-ticker.C:
		case <-k.conn.Retired():
			open = false
		case <-k.conn.Done():
			open = false
		case <-closing:
			open = false
		}
		k.mu.Lock()
		k.closed = !open
		k.refill()
		k.mu.Unlock()
	}
	k.clear()
}

// await reports whether c was closed within the limit.
func await(c <-chan struct{}, limit time.Duration) bool {
	timer := time.NewTimer(limit)
	defer timer.Stop()
	select {
	case <-c:
		return true
	case <-timer.C:
		return false
	}
}
