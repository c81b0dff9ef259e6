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
	// inCalls counts the channels from Open that their callers hold: the ones
	// that a queue can expect to get back.
	inCalls  int
	lastTurn time.Time // when a channel last came or went
	closings closings
}

// closings counts the channels that have closed. sshd frees a session only after
// it has handled all the packets that came with the close, so a close is sure to
// have taken effect only once a later request has been answered.
type closings struct{ all, sure int }

// ordinary is how many channels are for commands. One more is kept for stopping
// them, unless that would leave fewer than two.
func (s *slots) ordinary() int {
	if s.limit <= 2 {
		return s.limit
	}
	return s.limit - 1
}

// confirmed and refused take the answer to a request, and the closings at the
// time that it was sent.
func (s *slots) confirmed(sent closings) {
	s.closings.sure = max(s.closings.sure, sent.all)
	s.open++
}

// refused lowers the limit to the most that the server can have been counting,
// and returns that.
func (s *slots) refused(sent closings) (counted int) {
	s.closings.sure = max(s.closings.sure, sent.all)
	s.taken--
	counted = s.taken + s.closings.all - sent.sure
	s.limit = max(1, min(s.limit, counted))
	return counted
}

func (s *slots) closed() {
	s.closings.all++
	s.open--
	s.taken--
}
