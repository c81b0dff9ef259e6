package engine

import (
	"fmt"
	"io"
	"sync"
	"time"

	"postern/engine/result"
)

const (
	progressEvery = 200 * time.Millisecond
	// progressBytes is the most new output in one message. Earlier bytes are
	// dropped here; the result still has them.
	progressBytes = 2048
)

// progress tells a caller what is new: output from one server, or how many of
// several have finished. A nil progress tells nobody.
type progress struct {
	servers int
	done    chan struct{}
	stopped sync.WaitGroup

	mu     sync.Mutex
	output []byte
	count  int
	said   string // the latest from say
	news   bool
}

func startProgress(tell func(string), servers int) *progress {
	if tell == nil {
		return nil
	}
	p := &progress{servers: servers, done: make(chan struct{})}
	p.stopped.Go(func() {
		ticker := time.NewTicker(progressEvery)
		defer ticker.Stop()
		for {
			select {
			case <-p.done:
				return
			case <-ticker.C:
				if message, ok := p.take(); ok {
					tell(message)
				}
			}
		}
	})
	return p
}

func (p *progress) take() (message string, ok bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if message = result.Plain(append(p.output, p.said...)); p.servers > 1 {
		message = fmt.Sprintf("%d of %d servers done", p.count, p.servers)
	}
	ok, p.news, p.output, p.said = p.news, false, p.output[:0], ""
	return message, ok
}

// watch returns a writer that passes output on to w.
func (p *progress) watch(w io.Writer) io.Writer {
	if p == nil || p.servers > 1 {
		return w
	}
	return io.MultiWriter(w, p)
}

func (p *progress) Write(data []byte) (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.output = append(p.output, data[max(0, len(data)-progressBytes):]...)
	p.output = p.output[:copy(p.output, p.output[max(0, len(p.output)-progressBytes):])]
	p.news = true
	return len(data), nil
}

// say replaces any earlier message that has not gone out yet.
func (p *progress) say(message string) {
	if p == nil {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.said, p.news = message, true
}

func (p *progress) finished() {
	if p == nil || p.servers == 1 {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.count++
	p.news = true
}

// stop returns once no further message can follow, since none may come after the result.
func (p *progress) stop() {
	if p != nil {
		close(p.done)
		p.stopped.Wait()
	}
}
