package server

import "sync/atomic"

// Slots bounds what is in progress. The limit may change at any time.
type Slots struct{ limit, taken atomic.Int64 }

// SetLimit applies to what starts from now on.
func (s *Slots) SetLimit(limit int) { s.limit.Store(int64(limit)) }

// Take reports whether there was a free slot, which is then to be given back with Release.
func (s *Slots) Take() bool {
	if s.taken.Add(1) > s.limit.Load() {
		s.Release()
		return false
	}
	return true
}

// Release gives a slot back.
func (s *Slots) Release() { s.taken.Add(-1) }

// Taken counts the slots in use.
func (s *Slots) Taken() int { return int(s.taken.Load()) }
