package engine

import (
	"context"
	"fmt"
	"sync"
)

// turn is one server's share of limits.concurrency. It is lent to the servers behind while this one's connection
// stalls, so that dead hosts hold up no others.
type turn struct {
	slots chan struct{}

	mu          sync.Mutex
	held, ended bool
}

// takeTurn waits for a free slot.
func takeTurn(slots chan struct{}) *turn {
	slots <- struct{}{}
	return &turn{slots: slots, held: true}
}

// Stalled implements link.Staller.
func (t *turn) Stalled() { t.release(false) }

func (t *turn) end() { t.release(true) }

func (t *turn) release(forGood bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.held {
		<-t.slots
	}
	t.held, t.ended = false, t.ended || forGood
}

// Resume implements link.Staller. Work that has outlasted its call needs no slot.
func (t *turn) Resume(ctx context.Context) error {
	t.mu.Lock()
	lent := !t.held && !t.ended
	t.mu.Unlock()
	if !lent {
		return nil
	}
	select {
	case t.slots <- struct{}{}:
	case <-ctx.Done():
		return fmt.Errorf("other servers took up all of limits.concurrency (%w); repeat the call for this one", context.Cause(ctx))
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.held || t.ended {
		<-t.slots
	}
	t.held = !t.ended
	return nil
}
