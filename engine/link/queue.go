package link

import (
	"context"
	"slices"
	"sync"
)

// queue lets goroutines wait for a condition in order of arrival. Unlike a
// semaphore it serves a limit that changes. Its owner's mutex guards it.
type queue struct {
	waiters []chan struct{}
}

// await returns once the caller is first in line and ready reports true. It is
// called with mu held, and releases it while waiting.
func (q *queue) await(ctx context.Context, mu *sync.Mutex, ready func() bool) error {
	woken := make(chan struct{}, 1)
	q.waiters = append(q.waiters, woken)
	defer func() {
		at := slices.Index(q.waiters, woken)
		q.waiters = slices.Delete(q.waiters, at, at+1)
		q.wake()
	}()
	for ctx.Err() == nil && (q.waiters[0] != woken || !ready()) {
		mu.Unlock()
		select {
		case <-woken:
		case <-ctx.Done():
		}
		mu.Lock()
	}
	return context.Cause(ctx)
}

// wake has the first in line look at its condition again.
func (q *queue) wake() {
	if len(q.waiters) > 0 {
		signal(q.waiters[0])
	}
}

func (q *queue) length() int { return len(q.waiters) }

// signal leaves one token in a channel with room for one.
func signal(c chan struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}
