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
)

// stock keeps the sessions that wait on one connection: a started shell of each
// kind in use, and a bare channel for each on which to start its successor.
type stock struct {
	conn    *link.Conn
	dialect dialect
	// changes counts the changing commands that have ended on the machine. A
	// shell started before the last of them may have read an old profile.
	changes *atomic.Uint64

	mu          sync.Mutex
	idle        []*session
	wanted      []kind
	opening     int
	relaunches  int  // since the last call
	reading     int  // shared shells that are out, and expected back
	unshareable bool // the profile sets traps
	closed      bool
}

// take returns a session of the given kind, and whether it had been waiting.
func (k *stock) take(ctx context.Context, want kind) (s *session, spare bool, err error) {
	k.mu.Lock()
	k.discardStale(shelfLife * 3 / 2)
	if s = k.remove(want); s == nil {
		s = k.remove(bare)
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
	if want == shared {
		k.reading++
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

// putBack ends the loan of a shared shell, and closes it unless it is sound.
func (k *stock) putBack(s *session, sound bool) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.reading--
	if !sound || k.closed || k.conn.Wanted() || k.count(shared) >= maxIdleShared {
		s.close()
		return
	}
	k.idle = append(k.idle, s)
}

// expect has shells of this kind, and one for reads, kept ready from now on.
func (k *stock) expect(used kind) {
	k.mu.Lock()
	defer k.mu.Unlock()
	for _, want := range []kind{used, k.forReads()} {
		if want != terminal && want != plain && !slices.Contains(k.wanted, want) {
			k.wanted = append(k.wanted, want)
		}
	}
	k.relaunches = 0
	k.refill()
}

// forReads is called with mu held.
func (k *stock) forReads() kind {
	if k.unshareable {
		return single
	}
	return shared
}

// sharing reports whether reads can share a shell here.
func (k *stock) sharing() bool {
	k.mu.Lock()
	defer k.mu.Unlock()
	return !k.unshareable
}

func (k *stock) stopSharing() {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.unshareable = true
	k.wanted = slices.DeleteFunc(k.wanted, func(want kind) bool { return want == shared })
}

// refill starts what is missing, without waiting. It is called with mu held.
func (k *stock) refill() {
	k.discardStale(shelfLife)
	if k.closed {
		return
	}
	for channels := len(k.wanted) + k.launchMissing(); k.count(bare)+k.opening < channels; k.opening++ {
		go k.addBare()
	}
}

// launchMissing starts shells on bare channels, and returns how many it could not.
func (k *stock) launchMissing() (missing int) {
	for _, want := range k.wanted {
		if k.count(want) > 0 || want == shared && k.reading > 0 {
			continue
		}
		s := k.remove(bare)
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

func (k *stock) prepare(s *session, want kind) {
	s.generation = k.changes.Load()
	s.prepare(want, k.dialect)
}

func (k *stock) discardStale(age time.Duration) {
	k.idle = slices.DeleteFunc(k.idle, func(s *session) bool {
		stale := isClosed(s.exited) || s.kind != bare && (s.generation != k.changes.Load() || time.Since(s.prepared) > age)
		if stale {
			s.close()
		}
		return stale
	})
}

func (k *stock) count(want kind) (n int) {
	for _, s := range k.idle {
		if s.kind == want {
			n++
		}
	}
	return n
}

func (k *stock) remove(want kind) *session {
	for i, s := range slices.Backward(k.idle) {
		if s.kind == want {
			k.idle = slices.Delete(k.idle, i, i+1)
			return s
		}
	}
	return nil
}

func (k *stock) clear() {
	k.mu.Lock()
	defer k.mu.Unlock()
	for _, s := range k.idle {
		s.close()
	}
	k.idle = nil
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
