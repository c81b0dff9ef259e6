package transfer

import (
	"fmt"
	"math"
	"sync"
	"sync/atomic"
	"time"

	"github.com/dustin/go-humanize"

	"postern/engine"
)

const (
	meterEvery = 100 * time.Millisecond
	// jobLineEvery is how often a transfer that has become a job adds a line to its output.
	jobLineEvery = 10 * time.Second
)

// meter counts the bytes that are written to it, and tells the caller.
type meter struct{ done, total atomic.Int64 }

func (m *meter) Write(p []byte) (int, error) {
	m.done.Add(int64(len(p)))
	return len(p), nil
}

// show reports until the returned function is called. A message starts with its percentage.
func (m *meter) show(visit *engine.Visit) (stop func()) {
	started, done := time.Now(), make(chan struct{})
	nextLine := visit.Patience(math.MaxInt64)
	var running sync.WaitGroup
	running.Go(func() {
		ticker := time.NewTicker(meterEvery)
		defer ticker.Stop()
		for {
			select {
			case <-done:
				return
			case <-ticker.C:
			}
			total, elapsed := m.total.Load(), time.Since(started)
			if total == 0 {
				continue
			}
			sent := min(m.done.Load(), total)
			message := fmt.Sprintf("%.0f%% %s of %s, %s/s", math.Floor(100*float64(sent)/float64(total)),
				size(sent), size(total), size(int64(float64(sent)/elapsed.Seconds())))
			if elapsed >= nextLine {
				fmt.Fprintln(visit.Stdout, message)
				nextLine = elapsed + jobLineEvery
			} else {
				visit.Progress(message)
			}
		}
	})
	return func() {
		close(done)
		running.Wait()
	}
}

func size(bytes int64) string { return humanize.IBytes(uint64(bytes)) }
