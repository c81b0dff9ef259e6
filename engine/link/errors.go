package link

import (
	"errors"
	"fmt"
	"strings"
	"unicode"
)

var (
	// ErrNoPermit is returned for a permit that the gate did not issue.
	ErrNoPermit = errors.New("no permit to connect")
	// ErrBusy is returned by TryOpen when no channel is free.
	ErrBusy = errors.New("no free channel")
	// ErrClosed is wrapped by the error of a connection that has ended. When
	// opening a channel fails with it, nothing has started, and a new Get may work.
	ErrClosed = errors.New("the connection is closed")
)

// Phase is a stage of connecting to one hop.
type Phase string

// The phases, in order.
const (
	PhaseConfig    Phase = "configuration"
	PhaseAddress   Phase = "address"
	PhaseDial      Phase = "dial"
	PhaseHandshake Phase = "handshake"
	PhaseHostKey   Phase = "host key"
	PhaseLogin     Phase = "login"
	PhaseChannel   Phase = "channel"
)

// Error is a failure to connect. No command has started.
type Error struct {
	Hop    string // such as "web-1 (100.64.0.11:22)" or "jump host gate (100.64.0.1:22)"
	Phase  Phase
	Err    error
	Remedy string // the next step, unless Err gives it
}

func (e *Error) Error() string {
	text := fmt.Sprintf("%s: %s: %v", e.Hop, e.Phase, e.Err)
	if e.Remedy != "" {
		text += "; " + e.Remedy
	}
	return text
}

func (e *Error) Unwrap() error { return e.Err }

// failure words an error in this hop.
func (h *hop) failure(phase Phase, err error, remedy string) *Error {
	return &Error{Hop: h.label, Phase: phase, Err: err, Remedy: remedy}
}

// maxQuoted is room for a banner with a login URL.
const maxQuoted = 600

// oneLine makes text from a server or a proxy safe to show inside a message.
func oneLine(text string) string {
	text = strings.Join(strings.FieldsFunc(text, func(r rune) bool { return r == ' ' || !unicode.IsPrint(r) }), " ")
	if len(text) > maxQuoted {
		text = strings.ToValidUTF8(text[:maxQuoted], "") + "..."
	}
	return text
}

// foreign wraps an error that may hold a server's words.
type foreign struct{ error }

func (f foreign) Error() string { return oneLine(f.error.Error()) }
func (f foreign) Unwrap() error { return f.error }
