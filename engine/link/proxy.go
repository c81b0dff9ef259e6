package link

import (
	"cmp"
	"fmt"
	"net"
	"strings"
	"sync"
	"time"
	"unicode"
)

// proxyGrace is how long a proxy command has to exit before it is killed.
const proxyGrace = time.Second

// proxyStream is the standard input and output of a proxy command.
type proxyStream struct {
	*bridge
	exited chan struct{} // closed after Close, once status is set
	status error
	stderr tail
}

func startProxy(h *hop) (net.Conn, error) {
	const remedy = "check the proxy command in the registry, ssh_config or " + proxyVariable
	line, err := h.Expand(h.ProxyCommand, checkPlainText)
	if err != nil {
		return nil, h.failure(PhaseConfig, fmt.Errorf("proxy command: %w", err), remedy)
	}
	s := &proxyStream{exited: make(chan struct{})}
	cmd := shellCommand(line)
	cmd.Stderr, cmd.WaitDelay = &s.stderr, 100*time.Millisecond
	stdin, inErr := cmd.StdinPipe()
	stdout, outErr := cmd.StdoutPipe()
	if err = cmp.Or(inErr, outErr); err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return nil, h.failure(PhaseDial, fmt.Errorf("starting the proxy command: %w", err), remedy)
	}
	s.bridge = newBridge(stdout, stdin, func() {
		stdin.Close()
		terminate(cmd.Process)
		go func() {
			defer close(s.exited)
			defer time.AfterFunc(proxyGrace, func() { kill(cmd.Process) }).Stop()
			s.status = cmd.Wait()
		}()
	})
	return s, nil
}

// checkPlainText refuses a value that a shell or a program could take for more
// than text. Quoting would not do: the token may stand inside quotes already,
// or be read again by a second shell.
func checkPlainText(value string) error {
	special := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("._-:@/+,", r)
	}
	if strings.HasPrefix(value, "-") || strings.ContainsFunc(value, special) {
		return fmt.Errorf("%q would not stay plain text on a command line", value)
	}
	return nil
}

// lastWords ends the command, and returns how it ended and its standard error.
func (s *proxyStream) lastWords() (status, stderr string) {
	s.Close()
	status = "no exit status"
	select {
	case <-s.exited:
		if status = "exit status 0"; s.status != nil {
			status = s.status.Error()
		}
	case <-time.After(proxyGrace):
	}
	return status, s.stderr.String()
}

// tail keeps the end of what is written to it.
type tail struct {
	mu   sync.Mutex
	data []byte
}

func (t *tail) Write(data []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.data = append(t.data, data...)
	t.data = t.data[max(0, len(t.data)-maxQuoted):]
	return len(data), nil
}

func (t *tail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return oneLine(string(t.data))
}
