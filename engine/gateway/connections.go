package gateway

import (
	"net"
	"net/http"
	"net/netip"
	"sync"
	"time"
)

const (
	writeTimeout = 30 * time.Second
	// mostConnections leaves file descriptors for the servers.
	mostConnections = 8192
	// mostSilent bounds one address's connections that have yet to send a request, so that it cannot hold them all.
	mostSilent = 512
)

// silent are the connections on which no request has come yet.
type silent struct {
	limited bool // not behind a proxy, whose address all connections have

	mu        sync.Mutex
	byAddress map[netip.Addr]map[net.Conn]bool
}

// follow is the server's ConnState.
func (s *silent) follow(conn net.Conn, state http.ConnState) {
	address := machineOf(conn.RemoteAddr().(*net.TCPAddr).AddrPort().Addr())
	s.mu.Lock()
	defer s.mu.Unlock()
	own := s.byAddress[address]
	switch {
	case state != http.StateNew:
		if delete(own, conn); len(own) == 0 {
			delete(s.byAddress, address)
		}
	case s.limited && len(own) >= mostSilent:
		conn.Close()
	case own == nil:
		s.byAddress[address] = map[net.Conn]bool{conn: true}
	default:
		own[conn] = true
	}
}

// close spares shutdown the five seconds that the server would wait for each.
func (s *silent) close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, own := range s.byAddress {
		for conn := range own {
			conn.Close()
		}
	}
}

// machineOf counts an IPv6 network as one address, since one machine has all of it.
func machineOf(address netip.Addr) netip.Addr {
	if address = address.Unmap(); address.Is6() {
		return netip.PrefixFrom(address, 64).Masked().Addr()
	}
	return address
}

// impatientListener gives up on a client that stops reading. The server's WriteTimeout would bound a whole stream.
type impatientListener struct{ net.Listener }

func (l impatientListener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	return impatientConn{conn}, nil
}

type impatientConn struct{ net.Conn }

func (c impatientConn) Write(p []byte) (int, error) {
	_ = c.SetWriteDeadline(time.Now().Add(writeTimeout)) // if that fails, so does the write
	return c.Conn.Write(p)
}
