package audit

import (
	"errors"
	"sync"
)

// group lets callers share a piece of work, such as a commit. Those who arrive while it is under way share the next
// one, so the work for an item always starts after it arrived. A lone caller waits for nobody and does it itself.
type group[T any] struct {
	work func(items []T) error
	turn chan struct{} // full while the work is under way

	mu   sync.Mutex
	next *batch[T]
}

type batch[T any] struct {
	items []T
	done  chan struct{}
	err   error
}

func newGroup[T any](work func([]T) error) *group[T] {
	return &group[T]{work: work, turn: make(chan struct{}, 1)}
}

func (g *group[T]) do(item T) error {
	g.mu.Lock()
	first := g.next == nil
	if first {
		g.next = &batch[T]{done: make(chan struct{})}
	}
	b := g.next
	b.items = append(b.items, item)
	g.mu.Unlock()
	if !first {
		<-b.done
		return b.err
	}

	g.turn <- struct{}{}
	defer func() { <-g.turn }()
	defer close(b.done)
	g.mu.Lock()
	g.next = nil
	g.mu.Unlock()
	b.err = errUnfinished // what the others get if the work panics
	b.err = g.work(b.items)
	return b.err
}

var errUnfinished = errors.New("the work was left unfinished")
