package audit

import (
	"errors"
	"runtime"
	"slices"
	"testing"
	"time"
)

func aRead() Record {
	return Record{Time: time.Now(), Call: "ABCDEFGHIJKLMNOPQRSTUVWXYZ", Caller: "deployer/agent", Tool: "inspect", Summary: "uname -r", Decision: &Decision{
		Arguments: []byte(`{"command":"uname -r","server":"web-1"}`), Judged: Judged{Tool: "inspect", Command: "uname -r"},
		Revision: "0123456789abcdef", Verdicts: []Verdict{{Server: "web-1", Verdict: "allow", Effect: "read"}},
	}}
}

func BenchmarkAppend(b *testing.B) {
	store, record := open(b, b.TempDir()), aRead()
	for b.Loop() {
		must(b, store.Append(record))
	}
}

func BenchmarkLocks(b *testing.B) {
	store := open(b, b.TempDir())
	for b.Loop() {
		_, err := store.Locks(time.Now())
		must(b, err)
	}
}

// BenchmarkLoneChange is the store's part in a change that comes after a pause, when the caches are cold.
func BenchmarkLoneChange(b *testing.B) {
	store, record := open(b, b.TempDir()), aRead()
	var locks, appends []time.Duration
	for b.Loop() {
		time.Sleep(300 * time.Millisecond)
		start := time.Now()
		_, err := store.Locks(start)
		between := time.Now()
		must(b, errors.Join(err, appendDurably(store, record)))
		locks, appends = append(locks, between.Sub(start)), append(appends, time.Since(between))
		must(b, store.Append(record))
	}
	for unit, samples := range map[string][]time.Duration{"µs/locks": locks, "µs/append": appends} {
		slices.Sort(samples)
		b.ReportMetric(float64(samples[len(samples)/2].Microseconds()), unit)
	}
}

// BenchmarkHundredCallers times the store's part in a change, with a hundred of them under way.
func BenchmarkHundredCallers(b *testing.B) {
	store, record := open(b, b.TempDir()), aRead()
	b.SetParallelism(max(1, 100/runtime.GOMAXPROCS(0)))
	b.RunParallel(func(calls *testing.PB) {
		for calls.Next() {
			_, err := store.Locks(time.Now())
			if err := errors.Join(err, appendDurably(store, record), store.Append(record)); err != nil {
				b.Error(err)
			}
		}
	})
}
