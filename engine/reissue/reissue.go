// Package reissue keeps a request that a client sends again from running a second time, on any replica.
//
// MCP has a client re-issue a request whose response stream broke, under a new id and with nothing that ties it to the
// first. So it looks just like a deliberate second call, and only the fate of the first tells them apart: a request
// repeats an equal one if nobody is left to hear that one's result.
package reissue

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"postern/engine/audit"
)

// Timing sets how long a Guard waits for things.
type Timing struct {
	Beat   time.Duration // between a process's signs of life
	Dead   time.Duration // without one, after which it is taken for dead
	Grace  time.Duration // for a re-issue to arrive, before a broken connection cancels a call
	Memory time.Duration // for which a result is kept
}

// Usual is the timing of a gateway.
var Usual = Timing{Beat: 200 * time.Millisecond, Dead: 5 * time.Second, Grace: time.Second, Memory: 5 * time.Minute}

// ErrLost is the outcome of a request that repeats one whose process died.
var ErrLost = errors.New("the gateway process that took an equal call stopped before it could answer, so that call may have run, " +
	"or still be running. This one was taken for its re-issue and ran nothing. " +
	"Look at the host and at the job tool's list; calling again runs it anew")

// Request is one that may be a repeat.
type Request struct {
	// Call is the same for equal calls of one caller.
	Call string
	// Key, unless empty, is the same only for copies of this very request. They get its result even if that was delivered.
	Key string
	// Gone ends when the connection that would carry the result breaks.
	Gone context.Context
	// GoneCancels is whether that also cancels the call, unless it is re-issued at once.
	GoneCancels bool
}

// Work carries out a request. If it may have changed something, it returns a function that encodes its result.
type Work func(context.Context) (encode func() []byte)

// Guard is one process's part in the rule.
type Guard struct {
	store  *audit.Store
	timing Timing
	log    *slog.Logger
	runner string

	mu      sync.Mutex
	running int
	beating bool
}

// New returns a guard that shares its claims through the store.
func New(store *audit.Store, timing Timing, log *slog.Logger) *Guard {
	return &Guard{store: store, timing: timing, log: log, runner: rand.Text()}
}

// Do does the work and returns nil, or else returns the result of the request that this one repeats.
func (g *Guard) Do(ctx context.Context, request Request, work Work) (earlier []byte, err error) {
	listener := rand.Text()
	own := audit.Claim{ID: listener, Call: digest(request.Call), Runner: g.runner, Listener: listener}
	if request.Key != "" {
		own.ID = keyed + digest(own.Call+request.Key)
	}
	waiting, stop := context.WithCancel(ctx)
	defer stop()
	defer context.AfterFunc(request.Gone, stop)()
	for {
		original, err := g.original(waiting, own)
		if err != nil {
			return nil, fmt.Errorf("nothing ran, because postern could not tell whether this request repeats another: %w", err)
		}
		if original != nil {
			if result, err := g.follow(waiting, *original, listener); result != nil || err != nil {
				return result, err
			}
			continue
		}
		now := time.Now()
		added, err := g.store.AddClaim(own, now, now.Add(g.timing.Memory))
		if err != nil {
			return nil, fmt.Errorf("nothing ran, because the request could not be noted: %w", err)
		}
		if added {
			g.run(ctx, request, own, work)
			return nil, nil
		}
	}
}

// keyed starts the ID of a claim whose request has a Key.
const keyed = "key:"

func digest(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text))) }

// note logs a fault that comes too late to stop anything. The claim then lasts longer than it should, which is the safe side.
func (g *Guard) note(err error) {
	if err != nil {
		g.log.Warn("a request's claim was not updated: " + err.Error())
	}
}
