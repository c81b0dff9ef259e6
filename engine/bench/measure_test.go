//go:build real

package bench

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"postern/engine/testagent"
)

type args = testagent.Args

const (
	roundTrip = 40 * time.Millisecond
	dev       = `policy: "full", tier: "dev"`
)

// medians times each function in turn, rounds times over, so that a busy moment
// on the machine weighs on all alike. A turn is burst calls, each after a pause.
func medians(rounds, burst int, pause time.Duration, functions ...func()) []time.Duration {
	samples := make([][]time.Duration, len(functions))
	for range rounds {
		for i, f := range functions {
			for range burst {
				time.Sleep(pause)
				samples[i] = append(samples[i], timed(f))
			}
		}
	}
	result := make([]time.Duration, len(functions))
	for i := range samples {
		result[i] = median(samples[i])
	}
	return result
}

func timed(f func()) time.Duration {
	start := time.Now()
	f()
	return time.Since(start)
}

func median(samples []time.Duration) time.Duration {
	slices.Sort(samples)
	return samples[len(samples)/2]
}

func ms(d time.Duration) float64 { return float64(d) / float64(time.Millisecond) }

func ratio(a, b time.Duration) float64 { return float64(a) / float64(b) }

func show(what string, value float64, unit string) {
	fmt.Printf("  %-66s %9.2f %s\n", what, value, unit)
}

func atMost(b *testing.B, what string, value float64, unit string, target float64) {
	b.Helper()
	judge(b, what, value, unit, fmt.Sprintf("at most %g", target), value <= target)
}

func atLeast(b *testing.B, what string, value float64, unit string, target float64) {
	b.Helper()
	judge(b, what, value, unit, fmt.Sprintf("at least %g", target), value >= target)
}

func judge(b *testing.B, what string, value float64, unit, target string, met bool) {
	b.Helper()
	verdict := "met"
	if !met {
		verdict = "MISSED"
		b.Fail()
	}
	show(what, value, fmt.Sprintf("%-12s %s: %s", unit, target, verdict))
}

// succeeds returns a call that must exit 0 on every server.
func succeeds(b *testing.B, agent *testagent.Agent, tool string, arguments args) func() {
	return func() {
		if reply := agent.Call(tool, arguments); !strings.HasPrefix(reply.Text, "exit=0") {
			b.Fatalf("%s(%v):\n%s", tool, arguments, reply.Text)
		}
	}
}

// peakMB is the most memory that a process has held.
func peakMB(b *testing.B, pid int) float64 {
	peak, err := readPeakMB(pid)
	must(b, err)
	return peak
}

func readPeakMB(pid int) (float64, error) {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	if err != nil {
		return 0, err
	}
	_, rest, _ := strings.Cut(string(status), "VmHWM:")
	var kilobytes float64
	_, err = fmt.Sscan(rest, &kilobytes)
	return kilobytes * 1024 / 1e6, err
}

func must(b *testing.B, err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}
