package edit

import (
	"context"
	"sync"
)

// Agents send several edits of one file at once. The host would refuse all but one, so they take turns here.
var turns struct {
	sync.Mutex
	over map[place]chan struct{}
}

type place struct{ server, path string }

// takeTurn waits until no other change of this process is at the place.
func takeTurn(ctx context.Context, at place) (end func(), err error) {
	for {
		turns.Lock()
		over, taken := turns.over[at]
		if !taken {
			if turns.over == nil {
				turns.over = map[place]chan struct{}{}
			}
			over = make(chan struct{})
			turns.over[at] = over
		}
		turns.Unlock()
		if !taken {
			return func() {
				turns.Lock()
				defer turns.Unlock()
				delete(turns.over, at)
				close(over)
			}, nil
		}
		select {
		case <-over:
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
	}
}
