package link

import (
	"net"
	"sync"
	"time"
)

const (
	// firstPart is the size of the SSH library's write buffer, after which it writes the rest of a packet separately.
	firstPart = 4096
	// restWithin ends the wait for the rest of a packet that had just that size.
	restWithin = time.Millisecond
)

// joiner sends the two parts of a large packet as one, which halves the segments and wake-ups of an upload.
type joiner struct {
	net.Conn

	mu    sync.Mutex
	held  []byte
	timer *time.Timer
}

func join(socket net.Conn) *joiner {
	j := &joiner{Conn: socket}
	j.timer = time.AfterFunc(restWithin, func() {
		if _, err := j.Write(nil); err != nil {
			j.Close() // the writer was told that it had succeeded
		}
	})
	j.timer.Stop()
	return j
}

func (j *joiner) Write(data []byte) (int, error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	held := len(j.held)
	switch {
	case held == 0 && len(data) == firstPart:
		j.held = append(j.held, data...)
		j.timer.Reset(restWithin)
		return len(data), nil
	case held == 0 && len(data) == 0:
		return 0, nil // the rest came just in time
	case held == 0:
		return j.Conn.Write(data)
	}
	j.timer.Stop()
	whole := append(j.held, data...)
	j.held = whole[:0]
	n, err := j.Conn.Write(whole)
	return max(0, n-held), err
}
