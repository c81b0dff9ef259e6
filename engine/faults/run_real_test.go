//go:build real

package faults

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

var (
	seed  = flag.Uint64("seed", 1, "chooses the fault run's calls and faults")
	calls = flag.Int("calls", 250, "how many calls the fault run makes under faults, at least")
)

const (
	callers = 16
	// stormCalls is how many calls pass between two examinations.
	stormCalls = 1000
	// faultEvery is the mean number of calls between two faults.
	faultEvery = 25
)

// run is the state of one fault run. The seed fixes each call and each fault, and their order. How they overlap is up
// to the scheduler.
type run struct {
	*rig
	clock *clock

	mu      sync.Mutex
	changes []change
	counts  map[string]int
	slowest time.Duration
}

func TestRealFaults(t *testing.T) {
	r := &run{rig: newRig(t), clock: startClock(t), counts: map[string]int{}}
	random := rand.New(rand.NewPCG(*seed, 0))
	started := time.Now()
	defer func() {
		t.Logf("seed %d, %v, slowest answer %v\n%s", *seed, time.Since(started).Round(time.Second), r.slowest, r.tally())
	}()

	for made := 0; made < *calls && !t.Failed(); {
		size := min(stormCalls, *calls-made)
		r.storm(random, made, size)
		made += size
		r.calm(random, made)
		r.examineProcess()
	}
	r.examineChanges()
	r.examineFiles(random)
}

// storm makes calls while faults strike, each kind in turn. postern is killed only in the first half, so that the
// process which is then examined has lived through the rest.
func (r *run) storm(random *rand.Rand, first, size int) {
	queue := make(chan *errand)
	var working sync.WaitGroup
	for range callers {
		working.Go(func() {
			for e := range queue {
				e.kind.perform(e)
			}
		})
	}
	var due []fault
	for n, nextFault := 0, callers; n < size && !r.t.Failed(); n++ {
		e := r.newErrand(random, fmt.Sprintf("n%06d", first+n), pickKind(random))
		e.stormy = true
		queue <- e
		if n == size/4 || n == size/2 && size == stormCalls {
			r.count("fault: postern killed")
			r.replacePostern(func(p *postern) { p.kill() })
		}
		if n < nextFault {
			continue
		}
		if len(due) == 0 {
			due = slices.Clone(faults)
			random.Shuffle(len(due), func(i, j int) { due[i], due[j] = due[j], due[i] })
		}
		r.count("fault: " + due[0].name)
		due[0].strike(r.rig, r.relays[accounts[random.IntN(len(accounts))]])
		due, nextFault = due[1:], n+1+random.IntN(2*faultEvery)
	}
	close(queue)
	working.Wait()
}

// calm wants every server back without help, and then every kind of call to work.
func (r *run) calm(random *rand.Rand, made int) {
	r.healing.Wait()
	r.eventually("a server has not recovered", func() string {
		probe := r.newErrand(random, "probe", kind{name: "probe"})
		for _, answer := range probe.send("inspect", args{"server": "*", "command": "sleep 1.1"}) {
			if answer.Status != "ok" {
				return fmt.Sprintf("%+v", answer)
			}
		}
		return ""
	})
	var working sync.WaitGroup
	for i, k := range kinds {
		e := r.newErrand(random, fmt.Sprintf("c%06d%02d", made, i), k)
		working.Go(func() { k.perform(e) })
	}
	working.Wait()
}

func (r *run) count(what string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.counts[what]++
}

func (r *run) tally() string {
	var text strings.Builder
	for _, what := range slices.Sorted(maps.Keys(r.counts)) {
		fmt.Fprintf(&text, "%6d  %s\n", r.counts[what], what)
	}
	return text.String()
}

// eventually fails the run if complaint still has one after a hang's worth of time.
func (r *run) eventually(what string, complaint func() string) {
	for start := r.clock.now(); ; time.Sleep(200 * time.Millisecond) {
		text := complaint()
		if text == "" {
			return
		}
		if r.clock.now()-start > hang {
			r.t.Errorf("%s:\n%s", what, text)
			return
		}
	}
}
