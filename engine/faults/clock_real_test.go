//go:build real

package faults

import (
	"sync/atomic"
	"testing"
	"time"
)

// hang is far more than a call's limit and the time to stop a command together.
const hang = 30 * time.Second

// clock counts only the time in which this process got to run, so that a starved machine is not taken for a hang.
type clock struct{ ticks atomic.Int64 }

const tick = 50 * time.Millisecond

func startClock(t *testing.T) *clock {
	c := &clock{}
	go func() {
		for t.Context().Err() == nil {
			time.Sleep(tick)
			c.ticks.Add(1)
		}
	}()
	return c
}

func (c *clock) now() time.Duration { return time.Duration(c.ticks.Load()) * tick }
