package link

import (
	"context"
	"time"
)

// stalledAfter is well above a healthy login, and well below limits.connectSeconds.
const stalledAfter = time.Second

// A Staller is told when a call has waited long for a connection, as it does for a dead host.
type Staller interface {
	// Stalled is called from another goroutine, while the wait goes on.
	Stalled()
	// Resume is called once there is a connection, after a stall or not. The call goes on when it returns.
	Resume(ctx context.Context) error
}

type stallerKey struct{}

// WithStaller returns a context under which Pool.Get reports to s.
func WithStaller(ctx context.Context, s Staller) context.Context {
	return context.WithValue(ctx, stallerKey{}, s)
}

// reportingStalls runs get for the context's Staller, if it has one.
func reportingStalls(ctx context.Context, get func() (*Conn, error)) (*Conn, error) {
	staller, ok := ctx.Value(stallerKey{}).(Staller)
	if !ok {
		return get()
	}
	told := make(chan struct{})
	timer := time.AfterFunc(stalledAfter, func() {
		defer close(told)
		staller.Stalled()
	})
	conn, err := get()
	if !timer.Stop() {
		<-told
	}
	if err == nil {
		err = staller.Resume(ctx)
	}
	if err != nil {
		return nil, err
	}
	return conn, nil
}
