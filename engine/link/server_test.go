package link

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"slices"
	"sync"

	"golang.org/x/crypto/ssh"
)

// server is an SSH server whose quirks a test chooses. Its sessions run nothing,
// and it forwards to loopback ports.
type server struct {
	listen      string
	hostKeys    []ssh.Signer
	authorized  ssh.PublicKey
	maxSessions int // 0: no limit; negative: none at all
	maxStartups int
	configure   func(*ssh.ServerConfig)

	port int

	mu                      sync.Mutex
	accepted, live, pending int
	dropped, refused        int
	offered, forwarded      []string
}

func (s *server) update(change func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change()
}

func (s *server) count(n *int) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return *n
}

func (s *server) list(l *[]string) []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(*l)
}

func (s *server) hostKey() ssh.PublicKey { return s.hostKeys[0].PublicKey() }

// name is the server's name in known_hosts.
func (s *server) name() string { return fmt.Sprintf("[127.0.0.1]:%d", s.port) }

func (w *world) start(s *server) *server {
	if s.hostKeys == nil {
		s.hostKeys = []ssh.Signer{newSigner()}
	}
	if s.authorized == nil {
		s.authorized = w.key.PublicKey()
	}
	config := &ssh.ServerConfig{PublicKeyCallback: func(_ ssh.ConnMetadata, key ssh.PublicKey) (*ssh.Permissions, error) {
		s.update(func() { s.offered = append(s.offered, line(key)) })
		if !sameKey(key, s.authorized) {
			return nil, errors.New("not authorized")
		}
		return nil, nil
	}}
	for _, key := range s.hostKeys {
		config.AddHostKey(key)
	}
	if s.configure != nil {
		s.configure(config)
	}
	s.port = serve(w.t, "tcp", cmp.Or(s.listen, "127.0.0.1:0"), func(conn net.Conn) { s.handle(conn, config) }).(*net.TCPAddr).Port
	return s
}

func (s *server) handle(conn net.Conn, config *ssh.ServerConfig) {
	drop := false
	s.update(func() {
		if drop = s.maxStartups > 0 && s.pending >= s.maxStartups; drop {
			s.dropped++
		} else {
			s.accepted, s.live, s.pending = s.accepted+1, s.live+1, s.pending+1
		}
	})
	if drop {
		fmt.Fprint(conn, "Exceeded MaxStartups\r\n")
		return
	}
	defer s.update(func() { s.live-- })
	_, channels, requests, err := ssh.NewServerConn(conn, config)
	s.update(func() { s.pending-- })
	if err != nil {
		return
	}
	go ssh.DiscardRequests(requests)
	var sessions []<-chan *ssh.Request
	for offer := range channels {
		if offer.ChannelType() == "direct-tcpip" {
			s.forward(offer)
			continue
		}
		if sessions = slices.DeleteFunc(sessions, hasEnded); s.maxSessions != 0 && len(sessions) >= s.maxSessions {
			s.update(func() { s.refused++ })
			_ = offer.Reject(ssh.ConnectionFailed, "open failed")
		} else if _, requests, err := offer.Accept(); err == nil {
			sessions = append(sessions, requests)
			go ssh.DiscardRequests(requests)
		}
	}
}

// hasEnded never lags behind the client, as the library closes a channel's requests before it takes the next offer.
func hasEnded(requests <-chan *ssh.Request) bool {
	select {
	case _, open := <-requests:
		return !open
	default:
		return false
	}
}

func (s *server) forward(offer ssh.NewChannel) {
	var to struct {
		Host string
		Port uint32
		Rest []byte `ssh:"rest"`
	}
	if ssh.Unmarshal(offer.ExtraData(), &to) != nil || to.Host == "forbidden" {
		_ = offer.Reject(ssh.Prohibited, "no\nway")
		return
	}
	s.update(func() { s.forwarded = append(s.forwarded, to.Host) })
	if channel, requests, err := offer.Accept(); err == nil {
		go ssh.DiscardRequests(requests)
		go splice(channel, int(to.Port))
	}
}
