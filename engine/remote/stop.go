package remote

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"

	"golang.org/x/crypto/ssh"

	"postern/engine/link"
	"postern/engine/shell"
)

const (
	// stopGrace is the time between TERM and KILL.
	stopGrace    = 2 * time.Second
	closingGrace = 300 * time.Millisecond
	// lastOutput is how long a stopped command's output may take to arrive.
	lastOutput = time.Second
)

// stopScript defines p_stop, all but the facts of the command to stop.
func stopScript(grace time.Duration) string {
	return assign("p_sweep", script("sweep"), "p_grace", strconv.FormatFloat(grace.Seconds(), 'f', -1, 64)) + script("stop")
}

// stop ends the command and confirms that it is gone.
func (a *attempt) stop(grace time.Duration) Outcome {
	if a.session.kind == plain {
		return a.signal(grace)
	}
	ctx, cancel := context.WithTimeout(context.Background(), a.patience()+4*stopGrace)
	defer cancel()
	if !a.locate(ctx) && a.unsent() {
		return Outcome{State: Stopped, ExitCode: -1}
	}
	err := a.sweep(ctx, grace)
	switch {
	case errors.Is(err, errEndedAlone):
		return a.conclude(context.Background())
	case err != nil:
		return unconfirmed(err)
	}
	await(a.drained, lastOutput)
	return Outcome{State: Stopped, ExitCode: -1}
}

func unconfirmed(cause error) Outcome {
	return lost(fmt.Errorf("the command was to be stopped, but may still be running: %w; check the host before repeating it", cause))
}

// locate waits until the host has said which processes are the command's.
func (a *attempt) locate(ctx context.Context) bool {
	limit := time.After(3 * time.Second)
	for a.session.leader.Load() == nil || a.order.Container != "" && !isClosed(a.started) {
		select {
		case <-a.news:
			continue
		case <-a.drained:
		case <-limit:
		case <-ctx.Done():
		}
		break
	}
	return a.session.leader.Load() != nil
}

var errEndedAlone = errors.New("the command ended by itself")

// sweep runs host/stop.sh on a channel of its own. sshd may ignore a signal
// request, and closing a channel stops nothing.
func (a *attempt) sweep(ctx context.Context, grace time.Duration) error {
	leader := a.session.leader.Load()
	if leader == nil {
		return errors.New("the account's shell has not answered")
	}
	err := errClosedEarly
	for tries := 0; errors.Is(err, errClosedEarly) && tries < maxClosedEarly; tries++ {
		var channel *link.Channel
		if channel, err = a.conn.OpenControl(ctx); err != nil {
			return err
		}
		control, f := newSession(channel), a.known()
		if f.ends == 2 && (a.session.kind != kept || a.job.Timeout == 0) { // or it may be the host's own limit at work
			control.close()
			return errEndedAlone
		}
		a.touched = true
		err = control.runStop(ctx, a.stopCode(*leader, grace))
	}
	return err
}

// stopCode defines p_stop for this command.
func (a *attempt) stopCode(leader string, grace time.Duration) string {
	return stopScript(grace) + assign("p_leader", leader, "p_sudo", flag(a.order.Sudo),
		"p_password", a.order.password, "p_container", a.order.Container, "p_inner", a.known().pid)
}

// runStop uses up a bare session to call p_stop, which code defines.
func (s *session) runStop(ctx context.Context, code string) error {
	defer s.close()
	s.command = bootstrap
	s.loader = func() string {
		return firstLine(code + "p_stop\nprintf " + shell.Quote(s.markers.private()) + ` "left $p_left"`)
	}
	answer := make(chan error, 1)
	go io.Copy(io.Discard, s.channel.Stderr()) //nolint:errcheck // login noise
	go func() {
		_, err := s.send()
		if err == nil {
			err = errors.New("the channel for stopping it closed without an answer")
			(&scanner{markers: s.markers, sealed: true, text: func([]byte) {}, marker: func(_, left string) bool {
				err = survivors(left)
				return true
			}}).scan(s.channel)
		}
		answer <- err
	}()
	select {
	case err := <-answer:
		return err
	case <-ctx.Done():
		return errors.New("the host did not confirm it in time")
	}
}

// survivors words what host/stop.sh could not end.
func survivors(left string) error {
	if left = strings.TrimSpace(left); left == "" {
		return nil
	}
	return fmt.Errorf("%q would not end (they may belong to root, or wait on a disk)", left[:min(len(left), 200)])
}

// signal is all that can be done on a host without a shell.
func (a *attempt) signal(grace time.Duration) Outcome {
	for _, name := range []string{"TERM", "KILL"} {
		go a.session.channel.SendRequest("signal", false, ssh.Marshal(struct{ Name string }{name})) //nolint:errcheck // only an exit status counts
		if await(a.drained, grace) && await(a.session.exited, grace) && a.session.exit.Load() != nil {
			return Outcome{State: Stopped, ExitCode: -1}
		}
	}
	return unconfirmed(errors.New("the host has no shell, and did not act on a signal"))
}
