package link

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"golang.org/x/crypto/ssh"
)

const (
	// maxRefusals in a row show that a refusal is not a matter of timing.
	maxRefusals = 3
	// stuckAfter is how long Open waits behind channels that no call will give back.
	stuckAfter = 500 * time.Millisecond
)

var (
	errStuck      = errors.New("every channel is held by a spare or by an abandoned command")
	errFull       = errors.New("the server's channel limit is reached")
	errNoSessions = errors.New("the server opens no session")
)

// Channel is a session channel. Its Requests must be read until it is closed.
type Channel struct {
	ssh.Channel
	Requests <-chan *ssh.Request

	release func()
}

// Close gives the channel back. The server frees its place once the command in
// it has ended.
func (ch *Channel) Close() error {
	defer ch.release()
	return ch.Channel.Close()
}

// purpose decides what an opener does when the server's limit is reached.
type purpose int

const (
	forCall    purpose = iota // wait
	forSpare                  // give up
	forControl                // take the reserved place, or a second connection
)

// Open opens a session channel, waiting its turn within the server's limit.
func (c *Conn) Open(ctx context.Context) (*Channel, error) { return c.open(ctx, forCall, c) }

// TryOpen is Open for a spare: it returns ErrBusy rather than wait.
func (c *Conn) TryOpen(ctx context.Context) (*Channel, error) { return c.open(ctx, forSpare, c) }

// OpenControl opens a channel without waiting for any other, so that a command
// can always be stopped. It logs in a second time if it must.
func (c *Conn) OpenControl(ctx context.Context) (*Channel, error) { return c.open(ctx, forControl, c) }

// Wanted reports whether a call waits in Open, so that a spare should be closed.
func (c *Conn) Wanted() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.slots.queue.length() > 0
}

// open opens a channel on c for a caller that holds owner, of which c may be the
// second connection.
func (c *Conn) open(ctx context.Context, why purpose, owner *Conn) (*Channel, error) {
	defer owner.hold()()
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	defer context.AfterFunc(c.life, func() { cancel(c.Err()) })()

	for refusals := 1; ; refusals++ {
		switch err := c.takeSlot(ctx, why); {
		case errors.Is(err, errStuck):
			second, err := c.secondConn(ctx)
			if err != nil {
				return nil, err
			}
			return second.open(ctx, why, owner)
		case err != nil:
			return nil, err
		}
		channel, err := c.request(ctx, why, owner)
		switch {
		case errors.Is(err, errNoSessions) && refusals >= maxRefusals:
			return nil, c.path.hop.failure(PhaseChannel, err, "check MaxSessions in the server's sshd_config, and its log")
		case !errors.Is(err, errNoSessions) && !errors.Is(err, errFull):
			return channel, err
		}
		pause(ctx, time.Duration(min(refusals-1, 10))*10*time.Millisecond)
	}
}

// hold keeps a retired connection open until release is called.
func (c *Conn) hold() (release func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.held++
	return func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.held--
		c.closeIfDrained()
	}
}

func (c *Conn) takeSlot(ctx context.Context, why purpose) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	s := &c.slots
	free := func() bool { return s.taken < s.ordinary() }
	switch {
	case c.Err() != nil:
		return c.Err()
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case why == forControl && s.taken >= s.limit:
		return errStuck
	case why == forSpare && (!free() || s.queue.length() > 0 || c.isRetired):
		return ErrBusy
	case why == forCall:
		if err := c.awaitSlot(ctx, free); err != nil {
			return err
		}
	}
	s.taken++
	return nil
}

// awaitSlot is called with mu held.
func (c *Conn) awaitSlot(ctx context.Context, free func() bool) error {
	s := &c.slots
	if s.queue.length() == 0 && free() {
		return nil
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	go func() {
		for pause(ctx, stuckAfter); ctx.Err() == nil; pause(ctx, stuckAfter) {
			c.mu.Lock()
			if s.inCalls == 0 && s.taken == s.open && !free() && time.Since(s.lastTurn) >= stuckAfter {
				cancel(errStuck)
			}
			c.mu.Unlock()
		}
	}()
	err := s.queue.await(ctx, &c.mu, free)
	if err == nil || errors.Is(err, errStuck) || errors.Is(err, ErrClosed) {
		return err
	}
	return c.path.hop.failure(PhaseChannel, fmt.Errorf("all %d channels stayed busy: %w", s.ordinary(), err),
		"wait for the running commands, or run long ones detached")
}

// request asks the server for a channel in a slot that has been taken.
func (c *Conn) request(ctx context.Context, why purpose, owner *Conn) (*Channel, error) {
	type answer struct {
		channel *Channel
		err     error
	}
	carrier, err := c.carrier(ctx, why)
	if err != nil {
		c.changeSlots(func(s *slots) { s.taken-- })
		return nil, err
	}
	answers, abandoned := make(chan answer), make(chan struct{})
	defer close(abandoned)
	carrier.expectAnswer()
	go func() {
		channel, err := c.openInSlot(carrier, why, owner)
		select {
		case answers <- answer{channel, err}:
		case <-abandoned:
			if err == nil {
				channel.Close()
			}
		}
	}()
	select {
	case a := <-answers:
		return a.channel, a.err
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	case <-time.After(c.timeout):
		c.pool.Retire(c)
		return nil, c.path.hop.failure(PhaseChannel, fmt.Errorf("%w (%w)", ErrClosed, noAnswer(c.timeout)), "call again to use a new connection")
	}
}

func (c *Conn) openInSlot(carrier *Conn, why purpose, owner *Conn) (*Channel, error) {
	c.mu.Lock()
	sent := c.slots.closings
	c.mu.Unlock()
	asked := time.Now()
	raw, incoming, err := carrier.client.OpenChannel("session", nil)
	if refusal, ok := errors.AsType[*ssh.OpenChannelError](err); ok {
		c.vacate(carrier)
		c.changeSlots(func(s *slots) {
			if err = errFull; s.refused(sent) == 0 {
				err = fmt.Errorf("%w: %w", errNoSessions, foreign{refusal})
			}
		})
		return nil, err
	}
	if err != nil {
		carrier.lose(foreign{err})
		c.changeSlots(func(s *slots) { s.taken-- })
		return nil, carrier.Err()
	}
	inCall := 0
	if why == forCall {
		inCall = 1
	}
	c.changeSlots(func(s *slots) {
		s.confirmed(sent)
		s.inCalls += inCall
		c.roundTrip = min(c.roundTrip, time.Since(asked))
	})
	unhold, closed := owner.hold(), make(chan struct{})
	giveBack := sync.OnceFunc(func() {
		c.changeSlots(func(s *slots) { s.inCalls -= inCall })
		unhold()
	})
	// The requests end when the server closes the channel. Only then does it stop
	// counting against the limit.
	requests := make(chan *ssh.Request, 16)
	go func() {
		for request := range incoming {
			select {
			case requests <- request:
			case <-closed:
			}
		}
		c.vacate(carrier)
		c.changeSlots((*slots).closed)
		giveBack()
		close(requests)
	}()
	return &Channel{Channel: raw, Requests: requests, release: sync.OnceFunc(func() {
		close(closed)
		giveBack()
	})}, nil
}

func (c *Conn) changeSlots(change func(*slots)) {
	c.mu.Lock()
	defer c.mu.Unlock()
	change(&c.slots)
	c.slots.lastTurn = time.Now()
	c.slots.queue.wake()
}
