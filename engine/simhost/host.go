// Package simhost is a small SSH server on loopback that runs commands with the
// local bash, in a scratch home. The demo and the quick tests use it in place
// of sshd. It is not a sandbox: commands run as the current user.
package simhost

import (
	"net"
	"os"
	"path/filepath"
	"sync"

	"golang.org/x/crypto/ssh"
)

// Host is a running server.
type Host struct {
	Port    int
	Home    string
	HostKey ssh.PublicKey

	listener net.Listener
	config   *ssh.ServerConfig
	serving  sync.WaitGroup

	mu       sync.Mutex
	open     map[net.Conn]bool
	accepted int
	closed   bool

	authorized, authority ssh.PublicKey // one is nil
	callers               []string
}

// Start serves on a free loopback port, with a one-time host key and dir/home
// as the home directory. Only the authorized key may log in, under any name.
func Start(dir string, authorized ssh.PublicKey) (*Host, error) {
	home := filepath.Join(dir, "home")
	if err := os.MkdirAll(home, 0o700); err != nil {
		return nil, err
	}
	hostKey, err := NewKeyFile(filepath.Join(dir, "host_key"))
	if err != nil {
		return nil, err
	}
	config := &ssh.ServerConfig{}
	config.AddHostKey(hostKey)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	h := &Host{
		Port:       listener.Addr().(*net.TCPAddr).Port,
		Home:       home,
		HostKey:    hostKey.PublicKey(),
		listener:   listener,
		config:     config,
		open:       map[net.Conn]bool{},
		authorized: authorized,
	}
	config.PublicKeyCallback, config.VerifiedPublicKeyCallback = h.authenticate, h.noteCaller
	h.serving.Go(h.accept)
	return h, nil
}

// Connections counts every TCP connection accepted so far.
func (h *Host) Connections() int {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.accepted
}

// Open counts the connections that are open now.
func (h *Host) Open() int {
	h.mu.Lock()
	defer h.mu.Unlock()
	return len(h.open)
}

// DropConnections closes the open connections and keeps listening.
func (h *Host) DropConnections() {
	h.mu.Lock()
	defer h.mu.Unlock()
	for conn := range h.open {
		conn.Close()
	}
}

// Close stops the server and waits for its sessions to end.
func (h *Host) Close() {
	h.mu.Lock()
	h.closed = true
	h.mu.Unlock()
	h.listener.Close()
	h.DropConnections()
	h.serving.Wait()
}

func (h *Host) accept() {
	for {
		conn, err := h.listener.Accept()
		if err != nil {
			return
		}
		h.mu.Lock()
		h.accepted++
		h.open[conn] = true
		if h.closed {
			conn.Close()
		}
		h.mu.Unlock()
		h.serving.Go(func() { h.serve(conn) })
	}
}

func (h *Host) serve(conn net.Conn) {
	defer func() {
		conn.Close()
		h.mu.Lock()
		delete(h.open, conn)
		h.mu.Unlock()
	}()
	login, channels, requests, err := ssh.NewServerConn(conn, h.config)
	if err != nil {
		return
	}
	go ssh.DiscardRequests(requests)
	for offered := range channels {
		if offered.ChannelType() != "session" {
			_ = offered.Reject(ssh.UnknownChannelType, "only sessions are served")
			continue
		}
		if channel, requests, err := offered.Accept(); err == nil {
			h.serving.Go(func() { h.session(login.User(), channel, requests) })
		}
	}
}
