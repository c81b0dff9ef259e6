package link

import (
	"context"
	"slices"
	"strings"
)

// sibling makes a further connection to the server, which ends with c.
func (c *Conn) sibling(ctx context.Context) (*Conn, error) {
	sibling, err := c.pool.connectAgain(ctx, c)
	if err != nil {
		return nil, err
	}
	sibling.Busy() // never released: c's use decides when both expire
	context.AfterFunc(c.life, func() { sibling.close(c.Err()) })
	return sibling, nil
}

// secondConn returns the sibling that takes the channels for which c has no room.
func (c *Conn) secondConn(ctx context.Context) (*Conn, error) {
	select {
	case c.secondTurn <- struct{}{}:
		defer func() { <-c.secondTurn }()
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
	var err error
	if c.second == nil || c.second.Err() != nil {
		c.second, err = c.sibling(ctx)
	}
	return c.second, err
}

// crashesOnOverlap recognises Dropbear 2022.82 to 2024.86, and builds that hide
// their version. When one session's command ends while another session has yet
// to start, they can fail an assertion, which drops every session on the
// connection (https://github.com/mkj/dropbear/issues/321).
func crashesOnOverlap(serverVersion string) bool {
	version, ok := strings.CutPrefix(serverVersion, "SSH-2.0-dropbear")
	return ok && (!strings.HasPrefix(version, "_") || version >= "_2022" && version < "_2025")
}

// carrier returns the connection on which to open a session. That is c, unless
// sessions must not overlap: then each has a connection to itself until it is
// handed to vacate. A spare is not worth a login.
func (c *Conn) carrier(ctx context.Context, why purpose) (*Conn, error) {
	if !c.solitary {
		return c, nil
	}
	c.mu.Lock()
	c.vacant = slices.DeleteFunc(c.vacant, func(v *Conn) bool { return v.Err() != nil })
	var carrier *Conn
	if len(c.vacant) > 0 {
		carrier, c.vacant = c.vacant[0], c.vacant[1:]
	}
	c.mu.Unlock()
	switch {
	case carrier != nil:
		return carrier, nil
	case why == forSpare:
		return nil, ErrBusy
	}
	return c.sibling(ctx)
}

func (c *Conn) vacate(carrier *Conn) {
	if c.solitary {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.vacant = append(c.vacant, carrier)
	}
}
