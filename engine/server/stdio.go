package server

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

const (
	// maxMessage bounds one line from the client.
	maxMessage = 32 << 20
	// edge is how much of each end of a bad line is searched for its id.
	edge = 256
	// answerGrace lets a client that writes its requests and closes our stdin at
	// once still get the answers. After it, calls in progress are cancelled.
	answerGrace = 600 * time.Millisecond
)

// Stdio is MCP's stdio transport. Unlike the SDK's, it answers a malformed or
// oversized line with an error and reads on, instead of ending the session.
type Stdio struct {
	in  io.Reader
	out io.Writer

	lines     chan line
	ended     chan struct{} // the input has ended
	closed    chan struct{}
	closeOnce sync.Once

	writing sync.Mutex // apart from mu, so that requests are read while a client is slow to take an answer

	mu       sync.Mutex
	pending  map[jsonrpc.ID]bool
	answered chan struct{} // signalled after each response
}

type line struct {
	text     []byte
	tooLarge bool // text is then only the line's two ends
}

// NewStdio returns a transport that reads from in and writes to out.
func NewStdio(in io.Reader, out io.Writer) *Stdio {
	return &Stdio{
		in: in, out: out,
		lines: make(chan line, 16), ended: make(chan struct{}), closed: make(chan struct{}),
		pending: map[jsonrpc.ID]bool{}, answered: make(chan struct{}, 1),
	}
}

// Connect implements mcp.Transport.
func (s *Stdio) Connect(context.Context) (mcp.Connection, error) {
	go s.readLines()
	return s, nil
}

// readLines runs apart from Read, because closing stdin does not end a read of it.
func (s *Stdio) readLines() {
	defer close(s.ended)
	defer close(s.lines)
	reader := bufio.NewReaderSize(s.in, 64<<10)
	for next := (line{}); ; {
		part, err := reader.ReadSlice('\n')
		if next.text = append(next.text, part...); next.tooLarge || len(next.text) > maxMessage {
			next = line{text: ends(next.text), tooLarge: true}
		}
		if errors.Is(err, bufio.ErrBufferFull) {
			continue
		}
		if next.text = bytes.TrimSpace(next.text); len(next.text) > 0 {
			select {
			case s.lines <- next:
			case <-s.closed:
				return
			}
		}
		if next = (line{}); err != nil {
			return
		}
	}
}

func ends(text []byte) []byte {
	if len(text) <= 2*edge {
		return text
	}
	return append(bytes.Clone(text[:edge]), text[len(text)-edge:]...)
}

// Read implements mcp.Connection.
func (s *Stdio) Read(ctx context.Context) (jsonrpc.Message, error) {
	for {
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-s.closed:
			return nil, io.EOF
		case next, more := <-s.lines:
			if !more {
				s.awaitAnswers()
				return nil, io.EOF
			}
			if message, err := s.decode(next); message != nil || err != nil {
				return message, err
			}
		}
	}
}

// decode returns no message for a line that it has answered with an error.
func (s *Stdio) decode(next line) (jsonrpc.Message, error) {
	if next.tooLarge {
		return nil, s.reject(next.text, jsonrpc.CodeInvalidRequest,
			fmt.Sprintf("the request is over %d MiB, so nothing ran; send less in one call", maxMessage>>20))
	}
	message, err := jsonrpc.DecodeMessage(next.text)
	if err != nil {
		return nil, s.reject(next.text, jsonrpc.CodeParseError, "not a JSON-RPC message; send one JSON object on each line")
	}
	if request, ok := message.(*jsonrpc.Request); ok && request.IsCall() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.pending[request.ID] = true
	}
	return message, nil
}

// requestID finds the id of a request that cannot be parsed, where clients put
// it: before the params, or last.
var requestID = sync.OnceValue(func() *regexp.Regexp {
	const id = `"id":\s*(0|[1-9]\d*|"[\w-]*")`
	return regexp.MustCompile(`^\{[^{]*?` + id + `|` + id + `(?:,\s*"jsonrpc":\s*"2.0")?\}$`)
})

func (s *Stdio) reject(text []byte, code int, message string) error {
	id := []byte("null")
	if match := requestID().FindSubmatch(ends(text)); match != nil {
		id = bytes.Join(match[1:], nil)
	}
	s.writing.Lock()
	defer s.writing.Unlock()
	_, err := fmt.Fprintf(s.out, `{"jsonrpc":"2.0","id":%s,"error":{"code":%d,"message":%q}}`+"\n", id, code, message)
	return err
}

func (s *Stdio) awaitAnswers() {
	for deadline := time.After(answerGrace); ; {
		s.mu.Lock()
		waiting := len(s.pending)
		s.mu.Unlock()
		if waiting == 0 {
			return
		}
		select {
		case <-s.answered:
		case <-deadline:
			return
		}
	}
}

// Write implements mcp.Connection.
func (s *Stdio) Write(_ context.Context, message jsonrpc.Message) error {
	data, err := jsonrpc.EncodeMessage(message)
	if err != nil {
		return err
	}
	s.writing.Lock()
	_, err = s.out.Write(append(data, '\n'))
	s.writing.Unlock()
	if response, ok := message.(*jsonrpc.Response); ok {
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.pending, response.ID)
		select {
		case s.answered <- struct{}{}:
		default:
		}
	}
	return err
}

// Close implements mcp.Connection.
func (s *Stdio) Close() error {
	s.closeOnce.Do(func() { close(s.closed) })
	return nil
}

// SessionID implements mcp.Connection.
func (s *Stdio) SessionID() string { return "" }
