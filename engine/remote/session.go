package remote

import (
	"errors"
	"io"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/crypto/ssh"

	"postern/engine/link"
)

// kind is what runs in a session.
type kind int

const (
	bare     kind = iota // nothing yet: it saves a round trip and can never be stale
	shared               // a login shell for many reads
	single               // a login shell for one read
	kept                 // a login shell for one change, which outlives the connection
	terminal             // a login shell for one command, on a pty
	plain                // one exec request, with no shell of ours
)

// model is what makes one waiting shell as good as another.
type model struct {
	kind     kind
	confined bool // where the host can do that; for shared and single only
	watched  bool // tethered from its start; for single only, and never kept waiting
}

// session is a channel and the shell in it.
type session struct {
	channel  *link.Channel
	markers  markers
	exited   chan struct{} // closed when the server's child has ended, or the channel
	closed   chan struct{} // closed when the channel has
	exit     atomic.Pointer[ending]
	leader   atomic.Pointer[string] // the login shell's pid, once it is known
	server   atomic.Pointer[string] // likewise that of the SSH server's process
	tethered atomic.Bool            // host/tether.sh watches the shell

	// Set once, by prepare.
	model
	command    string        // of the exec request
	loader     func() string // the first input, if any
	prepared   time.Time
	generation uint64

	sending   sync.Mutex
	launched  bool
	launchErr error
}

// ending is how a process ended.
type ending struct {
	status int
	signal string
}

func newSession(channel *link.Channel) *session {
	s := &session{channel: channel, markers: newMarkers(), exited: make(chan struct{}), closed: make(chan struct{})}
	go s.watch()
	return s
}

func (s *session) watch() {
	exited := sync.OnceFunc(func() { close(s.exited) })
	defer close(s.closed)
	defer exited()
	for request := range s.channel.Requests {
		var status struct{ Status uint32 }
		var signal struct {
			Name string
			Rest []byte `ssh:"rest"`
		}
		switch {
		case request.Type == "exit-status" && ssh.Unmarshal(request.Payload, &status) == nil:
			s.exit.Store(&ending{status: int(status.Status)})
			exited()
		case request.Type == "exit-signal" && ssh.Unmarshal(request.Payload, &signal) == nil:
			s.exit.Store(killedBy(signal.Name))
			exited()
		default:
			_ = request.Reply(false, nil) // a failure shows as the end of the channel
		}
	}
}

// killedBy gives the status that a shell would show, for the signals whose
// numbers are the same on every system, and otherwise that of ssh.
func killedBy(signal string) *ending {
	number, known := map[string]int{"HUP": 1, "INT": 2, "QUIT": 3, "ILL": 4, "ABRT": 6, "FPE": 8, "KILL": 9, "SEGV": 11, "PIPE": 13, "ALRM": 14, "TERM": 15}[signal]
	if !known {
		return &ending{status: 255, signal: signal}
	}
	return &ending{status: 128 + number, signal: signal}
}

// prepare decides what a bare session will run. It sends nothing.
func (s *session) prepare(m model, d dialect) {
	s.model, s.command, s.prepared = m, bootstrap, time.Now()
	if m.kind == terminal {
		s.markers.end = markerEnd[:1]
	}
	if m.kind != plain {
		s.loader = func() string { return loader(m, d, s.markers) }
	}
}

// send writes input, having launched the session if that is still to do. It
// reports whether any of the input can have left. It blocks while the host does
// not read, until the session is closed.
func (s *session) send(input ...string) (sent bool, err error) {
	s.sending.Lock()
	defer s.sending.Unlock()
	if !s.launched {
		s.launched, s.launchErr = true, s.launch()
	}
	if s.launchErr != nil {
		s.close()
		return false, s.launchErr
	}
	for _, text := range input {
		n, err := io.WriteString(s.channel, text)
		if sent = sent || n > 0; err != nil {
			return sent, err
		}
	}
	return sent, nil
}

var (
	errExecRefused = errors.New("the server refused to run a command for this account; check that `ssh HOST COMMAND` works")
	// Dropbear 2022.82 to 2024.85 closes every bare channel whenever a child ends.
	errClosedEarly = errors.New("the server closed the channel before it started anything in it; call again")
)

// maxClosedEarly is how often to try again after errClosedEarly.
const maxClosedEarly = 20

func (s *session) launch() error {
	if s.kind == terminal {
		// No line editing or echo until the request has been read.
		if err := s.requestTerminal(ssh.ICANON, ssh.ECHO, ssh.ONLCR); err != nil {
			return err
		}
	}
	// Waiting costs nothing with OpenSSH, which takes no input before it answers.
	// Dropbear would drop the whole connection over input for a closed channel.
	switch accepted, err := s.channel.SendRequest("exec", true, ssh.Marshal(struct{ Command string }{s.command})); {
	case err != nil:
		return errClosedEarly
	case !accepted:
		return errExecRefused
	}
	if s.loader == nil {
		return nil
	}
	_, err := io.WriteString(s.channel, s.loader())
	return err
}

var errNoTerminal = errors.New("the server gives this account no terminal (PermitTTY in sshd_config, or no-pty in authorized_keys); call again without pty")

// requestTerminal asks for a pty with the given modes turned off.
func (s *session) requestTerminal(off ...byte) error {
	var modes []byte
	for _, mode := range off {
		modes = append(modes, mode, 0, 0, 0, 0)
	}
	granted, err := s.channel.SendRequest("pty-req", true, ssh.Marshal(struct {
		Term                         string
		Columns, Rows, Width, Height uint32
		Modes                        string
	}{Term: "xterm", Columns: 200, Rows: 50, Modes: string(append(modes, 0))}))
	switch {
	case err != nil:
		return errClosedEarly
	case !granted:
		return errNoTerminal
	}
	return nil
}

// close does not wait, as a frozen link would hold it up.
func (s *session) close() { go s.channel.Close() }

// isClosed reports whether a signalling channel has been closed.
func isClosed(c <-chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}
