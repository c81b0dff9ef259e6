package remote

import (
	"context"
	"io"
	"time"
)

// tetherAfter spares the usual, quick read the cost of host/tether.sh. One that is
// expected to wait has it from the start, since the link may go before then.
const tetherAfter = time.Second

// tether has the host stop a read if the connection goes, as when postern is
// killed. It needs a free channel for a moment, and reports nothing: the caller
// asks again for as long as the session is not tethered.
func (a *attempt) tether(ctx context.Context) {
	s := a.session
	leader, server := s.leader.Load(), s.server.Load()
	if leader == nil || server == nil || !isClosed(a.started) || !s.tethered.CompareAndSwap(false, true) {
		return
	}
	// How to stop a command behind sudo or docker holds for this one alone.
	a.touched = a.touched || a.order.nested()
	code := script("process") + a.stopCode(*leader, stopGrace) + assign("p_server", *server) + script("tether")
	go func() {
		channel, err := a.conn.TryOpen(ctx)
		if err != nil {
			s.tethered.Store(false)
			return
		}
		helper := newSession(channel)
		defer helper.close()
		helper.command, helper.loader = bootstrap, func() string { return firstLine(code) }
		go io.Copy(io.Discard, channel)          //nolint:errcheck // login noise
		go io.Copy(io.Discard, channel.Stderr()) //nolint:errcheck // likewise
		if _, err := helper.send(); err != nil || !await(helper.exited, a.patience()) {
			s.tethered.Store(false)
		}
	}()
}
