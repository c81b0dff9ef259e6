package link

import (
	"context"
	"sync"
)

const (
	// stockStartups is how many pending logins a stock sshd takes before it starts
	// to drop connections.
	stockStartups = 10
	maxStartups   = 64
	widening      = 4 // for each greeting
)

// throttles holds a throttle for each SSH listener.
type throttles struct {
	mu         sync.Mutex
	byListener map[string]*throttle
}

func (ts *throttles) of(listener string) *throttle {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	if ts.byListener == nil {
		ts.byListener = map[string]*throttle{}
	}
	if ts.byListener[listener] == nil {
		ts.byListener[listener] = &throttle{limit: stockStartups}
	}
	return ts.byListener[listener]
}

// throttle bounds the handshakes under way with one listener. A server does not
// announce its MaxStartups, so the bound starts at the stock value and widens
// while handshakes queue and the server greets every one. The first drop puts it
// below the stock value for good.
type throttle struct {
	mu      sync.Mutex
	queue   queue
	limit   int
	active  int
	started int // counts turns, to tell whether one had company
	settled bool
}

// turn is the right to one handshake.
type turn struct {
	*throttle
	number  int
	company int // handshakes under way at its start
}

func (t *throttle) wait(ctx context.Context) (turn, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if err := t.queue.await(ctx, &t.mu, func() bool { return t.active < t.limit }); err != nil {
		return turn{}, err
	}
	t.active++
	t.started++
	return turn{t, t.started, t.active - 1}, nil
}

func (t turn) greeted() {
	t.mu.Lock()
	defer t.mu.Unlock()
	if !t.settled && t.queue.length() > 0 {
		t.limit = min(t.limit+widening, maxStartups)
		t.queue.wake()
	}
}

// end gives the turn back, and reports whether other handshakes overlapped it.
func (t turn) end(dropped bool) (crowded bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	crowded = t.company > 0 || t.started > t.number
	if dropped && crowded {
		// Only a turn that kept to the present limit shows it to be too high.
		if t.limit = min(t.limit, stockStartups); t.company < t.limit {
			t.limit = max(1, t.limit-1)
		}
		t.settled = true
	}
	t.active--
	t.queue.wake()
	return crowded
}
