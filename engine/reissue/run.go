package reissue

import (
	"context"
	"strings"
	"time"

	"postern/engine/audit"
)

// run does the work under a claim that this process has just added.
func (g *Guard) run(ctx context.Context, request Request, own audit.Claim, work Work) {
	defer g.keepBeating()()
	working, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer cancel()
	defer context.AfterFunc(ctx, func() {
		if request.Gone.Err() == nil { // the client said so
			cancel()
		}
	})()
	stopWatching := context.AfterFunc(request.Gone, func() {
		g.leave(own.ID, own.Listener)
		if request.GoneCancels {
			g.awaitDesertion(working, own.ID)
			cancel()
		}
	})
	encode := work(working)
	stopWatching()

	if encode == nil {
		g.note(g.store.DropClaim(own.ID))
		return
	}
	if request.Gone.Err() == nil {
		if g.retire(own.ID, encode); request.Gone.Err() == nil {
			return
		}
		// The connection broke while the store was busy.
		_, err := g.store.AddClaim(own, time.Now(), g.expiry())
		g.note(err)
	}
	g.leave(own.ID, own.Listener)
	g.note(g.store.SettleClaim(own.ID, own.Call, encode(), g.expiry()))
}

// retire ends a claim whose result is being delivered, so that an equal call runs. Only its key still finds it.
func (g *Guard) retire(id string, encode func() []byte) {
	if strings.HasPrefix(id, keyed) {
		g.note(g.store.SettleClaim(id, id, encode(), g.expiry()))
	} else {
		g.note(g.store.DropClaim(id))
	}
}

// leave records that a request no longer waits for a claim's result.
func (g *Guard) leave(id, listener string) {
	_, err := g.store.PassClaim(id, listener, "")
	g.note(err)
}

// awaitDesertion returns once the work has ended, or nobody is found to be waiting for it.
func (g *Guard) awaitDesertion(working context.Context, id string) {
	for sleep(working, g.timing.Grace) == nil {
		if claims, err := g.store.Claims(id, id, time.Now()); err != nil || len(claims) == 0 || claims[0].Listener == "" {
			return
		}
	}
}

// keepBeating gives signs of life until the returned function is called. One write serves all of the process's claims.
func (g *Guard) keepBeating() (done func()) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.running++; !g.beating {
		g.beating = true
		time.AfterFunc(g.timing.Beat, g.beat)
	}
	return func() {
		g.mu.Lock()
		defer g.mu.Unlock()
		g.running--
	}
}

func (g *Guard) beat() {
	g.mu.Lock()
	needed := g.running > 0
	g.beating = needed
	g.mu.Unlock()
	if needed {
		g.note(g.store.Beat(g.runner, g.expiry()))
		time.AfterFunc(g.timing.Beat, g.beat)
	}
}

func (g *Guard) expiry() time.Time { return time.Now().Add(g.timing.Memory) }

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
