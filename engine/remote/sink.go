package remote

import (
	"io"
	"sync"
)

// The streams, as indexes.
const (
	stdoutStream = iota
	stderrStream
)

// sink passes output to the caller, one write at a time, until it is closed.
type sink struct {
	mu      sync.Mutex
	writers [2]io.Writer
	count   Cursor
	err     error
}

// write drops what a failed writer cannot take, so that the command can finish.
func (s *sink) write(stream int, text []byte) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.writers[stream] == nil {
		return
	}
	n, err := s.writers[stream].Write(text)
	s.count[stream] += int64(n)
	if err != nil {
		s.writers[stream], s.err = nil, err
	}
}

// delivered waits for a write that is under way.
func (s *sink) delivered() Cursor {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.count
}

func (s *sink) close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.writers = [2]io.Writer{}
	return s.err
}

// tail keeps the last of a stream, for explaining a failure.
type tail []byte

func (t *tail) add(text []byte) {
	const limit = 1024
	*t = append(*t, text[max(0, len(text)-limit):]...)
	if len(*t) > limit {
		*t = (*t)[:copy(*t, (*t)[len(*t)-limit:])]
	}
}
