package link

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"sync"

	"golang.org/x/crypto/ssh"
)

// bridge is a net.Conn over a stream that is not a socket. Closing it ends its
// reads and writes at once, even if the far side has frozen.
type bridge struct {
	net.Conn
	stop func() // ends the stream; it must not block, and may be called twice
}

func newBridge(from io.Reader, to io.Writer, stop func()) *bridge {
	near, far := net.Pipe()
	b := &bridge{Conn: near, stop: sync.OnceFunc(stop)}
	go func() {
		_, _ = io.Copy(far, from) // the SSH transport reports the end, whatever its cause
		far.Close()
	}()
	go func() {
		if _, err := io.Copy(to, far); err != nil {
			_, _ = io.Copy(io.Discard, far) // what the far side said last is still to be read
		}
	}()
	return b
}

func (b *bridge) Close() error {
	b.stop()
	return b.Conn.Close()
}

// tunnel opens a stream to h from the bastion c, which stays while it is open.
func (c *Conn) tunnel(ctx context.Context, h *hop) (net.Conn, error) {
	release := c.Busy()
	channel, err := c.client.DialContext(ctx, "tcp", h.address())
	if err != nil {
		release()
		// Anything but a refusal means that the connection has died. It says so a moment later,
		// and only then does the caller know to dial the bastion again.
		if _, refused := errors.AsType[*ssh.OpenChannelError](err); !refused {
			select {
			case <-c.Done():
			case <-ctx.Done():
			}
		}
		return nil, h.failure(PhaseDial, fmt.Errorf("%s could not reach it: %w", c.path.hop.label, foreign{err}),
			"check the address as seen from the jump host, and AllowTcpForwarding and PermitOpen in its sshd_config")
	}
	return newBridge(channel, channel, func() {
		release()
		go channel.Close()
	}), nil
}
