package reissue_test

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"postern/engine/audit"
	"postern/engine/reissue"
	"postern/engine/testagent"
)

var quick = reissue.Timing{Beat: 20 * time.Millisecond, Dead: time.Minute, Grace: time.Minute, Memory: time.Minute}

// replicas are two processes that share a store.
type replicas struct {
	*testing.T
	guards [2]*reissue.Guard
	stores [2]*audit.Store
	runs   atomic.Int32
}

func newReplicas(t *testing.T, timing reissue.Timing) *replicas {
	t.Parallel()
	r, dir := &replicas{T: t}, t.TempDir()
	for i := range r.guards {
		store, err := audit.Open(dir, "")
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { store.Close() })
		r.stores[i], r.guards[i] = store, reissue.New(store, timing, slog.New(slog.DiscardHandler))
	}
	return r
}

// attempt is a request whose work goes on until it is finished or cancelled.
type attempt struct {
	finish, cut func()
	got         func() string // "ran", "cancelled", or "earlier " and either
}

func (r *replicas) send(replica int, request reissue.Request) attempt {
	gone, cut := context.WithCancel(r.Context())
	finished, finish := context.WithCancel(r.Context())
	request.Gone = gone
	got := make(chan string, 1)
	go func() {
		outcome := "ran"
		earlier, err := r.guards[replica].Do(context.Background(), request, func(ctx context.Context) func() []byte {
			r.runs.Add(1)
			select {
			case <-finished.Done():
			case <-ctx.Done():
				outcome = "cancelled"
			}
			return func() []byte { return []byte(outcome) }
		})
		if errors.Is(err, reissue.ErrLost) {
			outcome = "lost"
		} else if err != nil {
			outcome = err.Error()
		} else if earlier != nil {
			outcome = "earlier " + string(earlier)
		}
		got <- outcome
	}()
	a := attempt{finish, cut, sync.OnceValue(func() string { return <-got })}
	r.Cleanup(func() { a.got() })
	return a
}

// start sends a request, and waits until it runs.
func (r *replicas) start(replica int, request reissue.Request) attempt {
	r.Helper()
	before := r.runs.Load()
	a := r.send(replica, request)
	testagent.Eventually(r, "it runs", func() bool { return r.runs.Load() > before })
	return a
}

// awaitBreak waits until the store knows that nobody listens to a running call.
func (r *replicas) awaitBreak(request reissue.Request) {
	r.Helper()
	testagent.Eventually(r, "the break is noted", func() bool {
		claims, err := r.stores[1].Claims("", fmt.Sprintf("%x", sha256.Sum256([]byte(request.Call))), time.Now())
		return err == nil && len(claims) == 1 && claims[0].Listener == ""
	})
}

func (r *replicas) want(a attempt, outcome string) {
	r.Helper()
	if a.finish(); a.got() != outcome {
		r.Fatalf("got %q, want %q", a.got(), outcome)
	}
}

var restart = reissue.Request{Call: "restart"}

func TestEqualCallsThatAreHeardAllRun(t *testing.T) {
	r := newReplicas(t, quick)
	attempts := []attempt{r.start(0, restart), r.start(1, restart), r.start(0, restart)}
	for _, a := range attempts {
		r.want(a, "ran")
	}
	r.want(r.send(1, restart), "ran")
}

func TestAnUnheardResultGoesToTheNextEqualCallAlone(t *testing.T) {
	r := newReplicas(t, quick)
	first := r.start(0, restart)
	first.cut()
	r.want(first, "ran")
	r.want(r.send(1, reissue.Request{Call: "another"}), "ran")
	r.want(r.send(1, restart), "earlier ran")
	r.want(r.send(1, restart), "ran")
}

func TestAReissueThatOvertakesTheBreakIsKnown(t *testing.T) {
	timing := quick
	timing.Beat = time.Second
	r := newReplicas(t, timing)
	first := r.start(0, restart)
	second := r.send(1, restart)
	time.Sleep(100 * time.Millisecond)
	first.cut()
	r.want(first, "ran")
	r.want(second, "earlier ran")
}

func TestAReissueMayBreakToo(t *testing.T) {
	r := newReplicas(t, quick)
	first := r.start(0, restart)
	first.cut()
	r.awaitBreak(restart)
	second := r.send(1, restart)
	time.Sleep(100 * time.Millisecond)
	second.cut()
	testagent.Expect(t, second.got(), "context canceled")
	r.want(first, "ran")
	r.want(r.send(0, restart), "earlier ran")
}

func TestABreakCancelsUnlessTheCallIsReissued(t *testing.T) {
	timing := quick
	timing.Grace = time.Second
	r := newReplicas(t, timing)
	deserted, awaited := reissue.Request{Call: "deserted", GoneCancels: true}, reissue.Request{Call: "awaited", GoneCancels: true}
	kept, dropped := r.start(0, awaited), r.start(0, deserted)
	kept.cut()
	r.awaitBreak(awaited)
	again := r.send(1, awaited)
	time.Sleep(200 * time.Millisecond)
	dropped.cut()
	testagent.Expect(t, dropped.got(), "cancelled")
	r.want(r.send(1, deserted), "earlier cancelled")
	r.want(kept, "ran")
	r.want(again, "earlier ran")
}

func TestTheCallOfADeadReplicaIsNotRunAgain(t *testing.T) {
	timing := quick
	timing.Dead = 200 * time.Millisecond
	r := newReplicas(t, timing)
	r.start(0, restart)
	r.stores[0].Close()
	r.want(r.send(1, restart), "lost")
	r.want(r.send(1, restart), "ran")
}

func TestCopiesOfAKeyedRequestRunOnce(t *testing.T) {
	r := newReplicas(t, quick)
	keyed := reissue.Request{Call: "restart", Key: "7"}
	var copies []attempt
	for i := range 8 {
		copies = append(copies, r.send(i%2, keyed))
		copies[i].finish()
	}
	for _, a := range copies {
		testagent.Expect(t, a.got(), "ran")
	}
	r.want(r.send(0, keyed), "earlier ran")
	if r.runs.Load() != 1 {
		t.Errorf("it ran %d times", r.runs.Load())
	}
	r.want(r.send(0, reissue.Request{Call: "restart", Key: "8"}), "ran")
	r.want(r.send(0, reissue.Request{Call: "another", Key: "7"}), "ran")
}

func TestAResultIsForgotten(t *testing.T) {
	timing := quick
	timing.Memory = time.Microsecond
	r := newReplicas(t, timing)
	for range 2 {
		r.want(r.send(0, reissue.Request{Call: "restart", Key: "7"}), "ran")
	}
}

func TestNothingRunsWithoutTheStore(t *testing.T) {
	r := newReplicas(t, quick)
	r.stores[0].Close()
	testagent.Expect(t, r.send(0, restart).got(), "nothing ran")
}
