package remote

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"postern/engine/gate"
	"postern/engine/link"
)

const (
	// quietLimit ends the wait for output that a background child keeps open,
	// where no end marker can come.
	quietLimit = 2 * time.Second
	// linkLag is how long after its channels a connection may report its end.
	linkLag = 50 * time.Millisecond
	// statusUnshareable is how host/shared.sh declines to serve.
	statusUnshareable = 254
)

// attempt is one try at running an order, in one session.
type attempt struct {
	*transcript
	runner *Runner
	permit *gate.Permit
	conn   *link.Conn
	order  *order
	job    *Job

	streamed bool // the input is too long for the host to take in at once
	touched  bool // the shell has been signalled

	inputFailed chan error

	delivered chan struct{} // closed when sending is over, which sets these two
	sent      bool
	sendErr   error
}

func newAttempt(r *Runner, permit *gate.Permit, conn *link.Conn, s *session, o *order, job *Job, output *sink) *attempt {
	return &attempt{
		transcript: follow(s, output), runner: r, permit: permit, conn: conn, order: o, job: job,
		inputFailed: make(chan error, 1), delivered: make(chan struct{}),
	}
}

func (a *attempt) run(ctx context.Context) Outcome {
	var err error
	if a.session.kind != kept { // which waits later, in announce
		err = a.job.cleared()
	}
	if err = cmp.Or(err, context.Cause(ctx)); err != nil {
		close(a.delivered)
		return unreachable(err)
	}
	input := a.input()
	go a.deliver(ctx, input)

	var silent, quiet <-chan time.Time
	if a.session.kind != plain && a.session.leader.Load() == nil {
		silent = time.After(3 * a.patience())
	}
	var leave <-chan struct{}
	var news <-chan struct{}
	if a.session.kind == kept {
		leave, news = a.job.leave, a.news
	}
	var long <-chan time.Time
	if a.order.reads && (a.session.kind == shared || a.session.kind == single) {
		long = time.Tick(tetherAfter)
		if a.order.nested() {
			a.session.tethered.Store(false) // an earlier tether cannot reach behind sudo or docker
		} else if a.session.watched {
			long = nil
		}
	}
	var heard Cursor
	for exited := a.session.exited; ; {
		select {
		case <-a.drained:
			if a.order.Detach && a.independent() {
				return a.abandon(nil)
			}
			return a.conclude(ctx)
		case <-ctx.Done():
			return a.stop(stopGrace)
		case err := <-a.inputFailed:
			outcome := a.stop(stopGrace)
			if outcome.State != Lost {
				outcome.State, outcome.ExitCode, outcome.Err = Exited, 1, fmt.Errorf("the command was stopped, as its input could not be read: %w", err)
			}
			return outcome
		case <-a.runner.closing:
			if a.order.reads && !a.order.Detach || a.order.input != nil {
				return a.stop(closingGrace)
			}
			return a.abandon(errClosing)
		case <-news:
			if a.independent() {
				a.job.independent.Store(true)
				if a.order.Detach {
					return a.abandon(nil)
				}
			}
		case <-long:
			a.tether(ctx)
		case <-leave:
			return a.abandon(nil)
		case <-silent:
			if a.session.leader.Load() == nil {
				return lost(fmt.Errorf("the account's shell did not answer%s; check that `ssh HOST true` returns, and set shell: \"none\" "+
					"for a host that has no POSIX shell", hostSaid(a.lastWords(stdoutStream)+a.lastWords(stderrStream))))
			}
		case <-exited:
			exited, heard, quiet = nil, a.output.delivered(), time.After(quietLimit)
		case <-quiet:
			now := a.output.delivered()
			if now == heard {
				return a.conclude(ctx)
			}
			heard, quiet = now, time.After(quietLimit)
		}
	}
}

// patience is how long the host may take to answer.
func (a *attempt) patience() time.Duration {
	return time.Duration(a.permit.Registry().Limits.ConnectSeconds) * time.Second
}

// independent reports whether the command needs nothing more from the connection.
func (a *attempt) independent() bool {
	f := a.known()
	return f.kept && isClosed(a.started) && (f.fed || !a.streamed)
}

// abandon leaves the command to the host. cause is why, if the caller did not ask.
func (a *attempt) abandon(cause error) Outcome {
	if a.independent() {
		return Outcome{State: Running, ExitCode: -1, Err: cause}
	}
	return lost(fmt.Errorf("%w, and the command may still be running; check the host before repeating it", cause))
}

// unsent reports whether none of the request left. It closes the session.
func (a *attempt) unsent() bool {
	a.session.close()
	return await(a.delivered, 100*time.Millisecond) && !a.sent
}

// conclude judges a command whose output has ended.
func (a *attempt) conclude(ctx context.Context) Outcome {
	f, s := a.known(), a.session
	end := f.end
	if f.ends < 2 { // the shell has gone, or the link, and sshd says which
		select {
		case <-s.exited:
		case <-ctx.Done():
			return a.stop(stopGrace)
		}
		end = s.exit.Load()
	}
	said := a.lastWords(stderrStream)
	if a.order.PTY || !isClosed(a.started) {
		said = a.lastWords(stdoutStream) + said
	}

	switch {
	case f.refused:
		return unreachable(f.wall.refusal())
	case end == nil && a.unsent():
		return unreachable(cmp.Or(a.conn.Err(), a.sendErr, errClosedEarly))
	case end == nil && s.kind == plain && isClosed(a.delivered) && !errors.Is(a.sendErr, errClosedEarly) && !await(a.conn.Done(), linkLag):
		return Outcome{State: Exited, ExitCode: -1, Notes: []string{"the host closed the channel without an exit status, as some devices do; judge by the output"}}
	case end == nil || f.ends < 2 && s.kind != plain && s.kind != terminal && f.begun:
		return a.interrupted()
	case f.missing:
		return unreachable(fmt.Errorf("the host has no %s on its PATH; install it, or set shell: \"sh\" for this server and write POSIX sh", a.order.dialect))
	case s.kind != plain && !f.begun && !isClosed(a.started):
		return unreachable(fmt.Errorf("the account's shell ended with status %d before it read the command%s; check its profile with "+
			"`ssh HOST %s -lc true`, and set shell: \"none\" for a host that has no POSIX shell", end.status, hostSaid(said), a.order.dialect))
	case s.kind != plain && !isClosed(a.started):
		return Outcome{State: Exited, ExitCode: max(end.status, 1), Err: a.order.whyNotStarted(f.failed, said)}
	}
	outcome := Outcome{State: Exited, ExitCode: end.status, Signal: end.signal, Notes: a.order.notes(end.status, f.path, said)}
	if s.kind == kept && !f.kept {
		outcome.Notes = append(outcome.Notes, noteNotKept)
	}
	return outcome
}

// interrupted is the outcome of a command whose end we did not hear.
func (a *attempt) interrupted() Outcome {
	await(a.conn.Done(), linkLag)
	cause := cmp.Or(a.conn.Err(), errors.New("the session ended on the host before the command did"))
	if a.session.kind == kept && !a.known().begun {
		return lost(fmt.Errorf("%w; if the command started, the host keeps it as job %s, so poll that before repeating it", cause, a.job.id))
	}
	if a.known().kept {
		return lost(fmt.Errorf("%w; the host keeps the command as job %s, so poll that rather than repeat it", cause, a.job.id))
	}
	return lost(fmt.Errorf("%w; the command may have run or may still be running, so check before repeating it", cause))
}

func (a *attempt) unshareable() bool {
	f := a.known()
	return a.session.kind == shared && !f.begun && f.end != nil && f.end.status == statusUnshareable
}

// diedEarly reports a shell that ended unasked before it read the request, as confining it might cause.
func (a *attempt) diedEarly() bool {
	f := a.known()
	return !f.begun && !f.refused && !f.missing && f.end != nil && !a.unshareable()
}

// release disposes of the session, and adds to the outcome what the host keeps.
func (a *attempt) release(k *stock, outcome *Outcome) {
	f, s := a.known(), a.session
	over := outcome.State == Exited || outcome.State == Stopped
	switch {
	case s.kind == shared:
		k.putBack(s, outcome.State == Exited && !a.touched && f.ends == 2 && f.end.status <= 128, f.wall)
	// A shell that ended without starting the command may leave a record too.
	case s.kind == kept && (over && !a.job.announced.Load() || outcome.State == Unreachable && f.end != nil):
		a.runner.active.Go(func() {
			defer s.close()
			time.Sleep(afterReply)
			go func() {
				<-a.delivered
				// busybox's head may read one along with a long input.
				for _, err := s.send("done\n"); err == nil && !await(s.exited, 250*time.Millisecond); {
					_, err = s.send("done\n")
				}
			}()
			await(s.exited, a.patience())
		})
	default:
		s.close()
		if f.kept {
			_ = a.output.close() // carryOut reports it
			outcome.Job, outcome.Cursor = a.job.id, a.output.delivered()
		}
	}
}
