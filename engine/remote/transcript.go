package remote

import (
	"io"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
)

// transcript follows a session's streams through one command. It passes on the
// command's output, and gathers what the markers say:
//
//	missing          there is no such shell
//	hello PID ID     the login shell is starting (stderr)
//	server PID       the SSH server's process for this connection (stderr)
//	kept             the host keeps the command as a job
//	refused WALL     the command had to be confined, and the shell is not
//	begin WALL       the request has been read: the login noise is over (stderr)
//	failed STEP      the command will not run
//	start PID PATH   the command's own output follows (stdout)
//	fed              all of a long input has been passed on
//	end STATUS SIG   the command is over (both)
type transcript struct {
	session *session
	output  *sink
	news    chan struct{} // signalled by each marker
	started chan struct{}
	drained chan struct{} // closed when both streams have ended
	reading atomic.Int32

	mu    sync.Mutex
	facts facts
	said  [2]tail // since the stream's last marker
}

type facts struct {
	missing, kept, begun, fed bool
	refused                   bool
	wall                      wall
	failed                    string
	pid, path                 string // of the shell that runs the script
	end                       *ending
	ends                      int // on how many streams
}

func follow(s *session, output *sink) *transcript {
	t := &transcript{session: s, output: output, news: make(chan struct{}, 1), started: make(chan struct{}), drained: make(chan struct{})}
	t.reading.Store(2)
	go t.read(stdoutStream, s.channel)
	go t.read(stderrStream, s.channel.Stderr())
	return t
}

func (t *transcript) read(stream int, from io.Reader) {
	opener := [...]string{stdoutStream: "start", stderrStream: "begin"}[stream]
	s := &scanner{markers: t.session.markers, sealed: t.session.kind == plain}
	s.text = func(text []byte) {
		t.mu.Lock()
		t.said[stream].add(text)
		t.mu.Unlock()
		if s.sealed {
			t.output.write(stream, text)
		}
	}
	s.marker = func(word, details string) bool {
		t.note(stream, word, details)
		s.sealed = s.sealed || word == opener
		return word == "end"
	}
	s.scan(from)
	if t.reading.Add(-1) == 0 {
		close(t.drained)
	}
}

func (t *transcript) note(stream int, word, details string) {
	first, rest, _ := strings.Cut(details, " ")
	t.mu.Lock()
	defer t.mu.Unlock()
	switch word {
	case "missing":
		t.facts.missing = true
	case "hello":
		t.session.leader.Store(&first)
	case "server":
		t.session.server.Store(&first)
	case "kept":
		t.facts.kept = true
	case "begin":
		t.facts.begun, t.facts.wall, t.said[stream] = true, wall(first), nil
	case "refused":
		t.facts.refused, t.facts.wall = true, wall(first)
	case "failed":
		t.facts.failed = first
	case "start":
		if !isClosed(t.started) {
			t.facts.pid, t.facts.path, t.said[stream] = first, rest, nil
			close(t.started)
		}
	case "fed":
		t.facts.fed = true
	case "end":
		t.facts.end = parseEnding(first, rest)
		t.facts.ends++
	}
	select {
	case t.news <- struct{}{}:
	default:
	}
}

func parseEnding(status, signal string) *ending {
	code, err := strconv.Atoi(status)
	if err != nil {
		code = 255
	}
	return &ending{status: code, signal: strings.Trim(signal, "-")}
}

func (t *transcript) known() facts {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.facts
}

func (t *transcript) lastWords(stream int) string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return string(t.said[stream])
}
