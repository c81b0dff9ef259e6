package server

import (
	"context"
	"log/slog"
	"time"

	"postern/engine"
	"postern/engine/tools"
)

// exitWithin bounds the time from the end of the session to Serve's return, even
// if a host is slow to confirm that a command has stopped.
const exitWithin = 1700 * time.Millisecond

// Serve runs one MCP session until the client or ctx ends it, and closes the
// engine. A registry that is broken from the start does not end the session: each
// call reports it, where the user will see it, and mending it needs no restart.
func Serve(ctx context.Context, e *engine.Engine, stdio *Stdio, log *slog.Logger) error {
	// Loading meanwhile keeps the client's first tools/list from waiting for it.
	prepared := make(chan error, 1)
	go func() {
		err := e.Prepare()
		if err != nil {
			log.Error("calls will fail until this is mended: " + err.Error())
		}
		prepared <- err
	}()

	session, err := New(e, tools.All(), log).Connect(ctx, stdio, nil)
	if err != nil {
		return err
	}
	finished := make(chan error, 1)
	go func() {
		_ = session.Wait() // its error is that the client went away
		err := <-prepared
		if err != nil {
			err = e.Prepare()
		}
		if closeErr := e.Close(); err == nil {
			err = closeErr
		}
		finished <- err
	}()

	select {
	case err := <-finished:
		return err
	case <-stdio.ended:
	case <-ctx.Done():
		stdio.Close() // which cancels the calls in progress
	}
	select {
	case err := <-finished:
		return err
	case <-time.After(exitWithin):
		log.Warn("exiting before every host confirmed that its commands had stopped")
		return nil
	}
}
