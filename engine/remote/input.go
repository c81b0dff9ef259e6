package remote

import (
	"context"
	"errors"
	"io"
	"time"
)

// endOfInput is Ctrl-D.
const endOfInput = "\x04"

// input is what to send at once. A terminal's stdin is typed later.
func (a *attempt) input() (input []string) {
	s, o := a.session, a.order
	switch s.kind {
	case plain:
		s.command = o.Script
		return []string{o.Stdin}
	case shared, terminal:
		return []string{o.request(s.kind, s.markers)}
	case kept:
		input, a.streamed = a.job.envelope(o, o.request(kept, s.markers))
		return input
	default:
		return []string{o.request(s.kind, s.markers), o.Stdin}
	}
}

func (a *attempt) deliver(ctx context.Context, input []string) {
	defer close(a.delivered)
	s := a.session
	switch {
	case s.kind == plain && a.order.PTY:
		a.sendErr = s.requestTerminal()
	case s.kind == kept:
		a.sendErr, input = a.announce(input[0]), input[1:]
	}
	if a.sendErr != nil {
		s.close()
		return
	}
	if s.kind == kept && ctx.Err() != nil {
		return // the shell is being stopped
	}
	sent, err := s.send(input...)
	a.sent, a.sendErr = a.sent || sent, err
	switch s.kind {
	case plain:
		a.sent = !errors.Is(a.sendErr, errExecRefused) // the request was the command
		go a.endInput()
	case single:
		go a.endInput()
	case terminal:
		go a.typeInput()
	}
}

// announce has a kept shell get ready, and waits until the command may start.
func (a *attempt) announce(notice string) (err error) {
	// The notice counts as sent, since a second try would leave two records of one job.
	if a.sent, err = a.session.send(notice); err != nil {
		return err
	}
	return a.job.cleared()
}

// endInput streams the order's input, if it has one, and closes stdin. The input
// is left alone until no other attempt can need it.
func (a *attempt) endInput() {
	if a.order.input != nil {
		if a.sendErr != nil || a.session.kind != plain && !a.awaitStart() {
			return
		}
		for buffer := make([]byte, 64<<10); ; {
			n, err := a.order.input.Read(buffer)
			if _, err := a.session.channel.Write(buffer[:n]); err != nil {
				return
			}
			if errors.Is(err, io.EOF) {
				break
			}
			if err != nil {
				a.inputFailed <- err
				return
			}
		}
	}
	_ = a.session.channel.CloseWrite() // the command may have ended already
}

func (a *attempt) awaitStart() bool {
	select {
	case <-a.started:
		return true
	case <-a.drained:
		return false
	}
}

// typeInput gives a terminal its stdin. A terminal has no lasting end of input,
// so the key that stands for it is pressed again and again.
func (a *attempt) typeInput() {
	if !a.awaitStart() {
		return
	}
	for keys := a.order.Stdin + endOfInput + endOfInput; ; keys = endOfInput {
		if _, err := a.session.send(keys); err != nil || await(a.session.exited, 100*time.Millisecond) {
			return
		}
	}
}
