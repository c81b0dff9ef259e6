package link

import "time"

// stockSessions is sshd's default for MaxSessions.
const stockSessions = 10

// slots counts a connection's session channels against the server's limit,
// which is assumed to be the stock one until a refusal shows otherwise. The
// connection's mutex guards it.
type slots struct {
	queue queue
	limit int
	taken int // channels that are opening or that the server has yet to close
	open  int // those of them that the server has confirmed
	peak  int // the most that were ever open at once, so the limit is no lower
	// inCalls counts the channels from Open that their callers hold: the ones
	// that a queue can expect to get back.
	inCalls  int
	lastTurn time.Time // when a channel last came or went
}

// ordinary is how many channels are for commands. One more is kept for stopping
// them, unless that would leave fewer than two.
func (s *slots) ordinary() int {
	if s.limit <= 2 {
		return s.limit
	}
	return s.limit - 1
}

func (s *slots) confirmed() {
	s.open++
	s.peak = max(s.peak, s.open)
	s.limit = max(s.limit, s.peak)
	s.queue.wake()
}

// refused learns from a refusal. One alone proves little about the channels open
// now, because sshd frees a session a moment after closing its channel.
func (s *slots) refused(repeatedly bool) {
	if repeatedly {
		s.peak = s.open
	}
	s.limit = max(s.peak, 1)
}

func (s *slots) release() {
	s.taken--
	s.queue.wake()
}
