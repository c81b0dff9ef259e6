package link

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"net/netip"
	"time"

	"golang.org/x/net/proxy"
)

// nextAddressAfter is the head start of each of a host's addresses (RFC 8305).
const nextAddressAfter = 250 * time.Millisecond

// Network is how a Pool reaches the outside. The methods are those of
// net.Resolver and net.Dialer.
type Network interface {
	LookupNetIP(ctx context.Context, network, host string) ([]netip.Addr, error)
	DialContext(ctx context.Context, network, address string) (net.Conn, error)
}

type systemNetwork struct {
	net.Resolver
	net.Dialer
}

// socketDialer tunes the sockets that it opens. Go sets TCP_NODELAY itself.
type socketDialer struct{ network Network }

func (d socketDialer) DialContext(ctx context.Context, network, address string) (net.Conn, error) {
	socket, err := d.network.DialContext(ctx, network, address)
	if err != nil {
		return nil, err
	}
	return join(withQuickAck(socket)), nil
}

// Dial completes proxy.Dialer. The proxy package prefers DialContext.
func (d socketDialer) Dial(network, address string) (net.Conn, error) {
	return d.DialContext(context.Background(), network, address)
}

// dialFirst returns a socket to whichever address answers first, so that a dead
// IPv6 route does not use up the deadline.
func dialFirst(ctx context.Context, network Network, h *hop, addrs []netip.Addr) (net.Conn, netip.Addr, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	type result struct {
		socket net.Conn
		addr   netip.Addr
		err    error
	}
	results := make(chan result)
	var firstErr error
	for started, failed := 0, 0; failed < len(addrs); {
		var next <-chan time.Time
		if started < len(addrs) {
			go func(addr netip.Addr) {
				socket, err := socketDialer{network}.DialContext(ctx, "tcp", netip.AddrPortFrom(addr, uint16(h.Port)).String())
				select {
				case results <- result{socket, addr, err}:
				case <-ctx.Done():
					if err == nil {
						socket.Close()
					}
				}
			}(addrs[started])
			started++
			next = time.After(nextAddressAfter)
		}
		select {
		case r := <-results:
			if r.err == nil {
				return r.socket, r.addr, nil
			}
			firstErr = cmp.Or(firstErr, r.err)
			failed++
		case <-next:
		case <-ctx.Done():
			return nil, netip.Addr{}, context.Cause(ctx)
		}
	}
	return nil, netip.Addr{}, h.failure(PhaseDial, firstErr, "check that the host is up, that sshd listens on that port, and that the VPN is up")
}

// dialSocks leaves a name to the proxy, which alone may be able to resolve it.
func dialSocks(ctx context.Context, network Network, h *hop) (net.Conn, error) {
	dialer, err := proxy.SOCKS5("tcp", h.socks5, nil, socketDialer{network})
	var socket net.Conn
	if err == nil {
		socket, err = dialer.(proxy.ContextDialer).DialContext(ctx, "tcp", h.address())
	}
	if err != nil {
		return nil, h.failure(PhaseDial, err, fmt.Sprintf("check that the SOCKS5 proxy at %s runs and can reach the host", h.socks5))
	}
	return socket, nil
}
