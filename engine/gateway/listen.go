package gateway

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/netip"
	"strconv"
	"time"

	"golang.org/x/net/netutil"

	"postern/engine"
	"postern/engine/registry"
)

const (
	headerTimeout  = 10 * time.Second
	requestTimeout = time.Minute // for reading all of one
	idleTimeout    = 2 * time.Minute
	largestHeader  = 64 << 10
	// drainMargin is what shutdown waits for a call, beyond limits.callSeconds.
	drainMargin = 5 * time.Second
)

// Options configure a gateway.
type Options struct {
	Address         string           // HOST:PORT; loopback if it has only a port
	Token           *registry.Secret // the one token of the simplest mode, or nil
	TLSCert, TLSKey string           // PEM files
	BehindProxy     bool             // one that ends TLS, and appends the client's address to X-Forwarded-For
	Log             *slog.Logger
}

// Listener is a gateway that has its port, and does not answer yet.
type Listener struct {
	options Options
	socket  *net.TCPListener
	tls     *tls.Config
}

// Listen takes the address. It refuses to let tokens cross a network in the clear.
func Listen(options Options) (*Listener, error) {
	address, err := resolve(options.Address)
	if err != nil {
		return nil, err
	}
	l := &Listener{options: options}
	if options.TLSCert != "" || options.TLSKey != "" {
		if l.tls, err = tlsConfig(options); err != nil {
			return nil, err
		}
	}
	if !address.IP.IsLoopback() && l.tls == nil && !options.BehindProxy {
		return nil, fmt.Errorf("%s is not a loopback address, so tokens would cross the network in the clear; "+
			"give --tls-cert and --tls-key, or --behind-proxy if a proxy in front provides TLS", options.Address)
	}
	if l.socket, err = net.ListenTCP("tcp", address); err != nil {
		return nil, fmt.Errorf("%w; choose another address for --http", err)
	}
	return l, nil
}

func resolve(address string) (*net.TCPAddr, error) {
	if _, err := strconv.Atoi(address); err == nil {
		address = ":" + address
	}
	host, port, err := net.SplitHostPort(address)
	if err == nil {
		_, err = strconv.ParseUint(port, 10, 16)
	}
	if err != nil {
		return nil, fmt.Errorf("%q is not an address to listen on; write a port, such as 8080, or HOST:PORT", address)
	}
	return net.ResolveTCPAddr("tcp", net.JoinHostPort(cmp.Or(host, "127.0.0.1"), port))
}

func (l *Listener) address() *net.TCPAddr { return l.socket.Addr().(*net.TCPAddr) }

func (l *Listener) exposed() bool { return l.options.BehindProxy || !l.address().IP.IsLoopback() }

// URL is where this machine reaches the gateway.
func (l *Listener) URL() string {
	address := *l.address()
	if address.IP.IsUnspecified() {
		address.IP = net.IPv4(127, 0, 0, 1)
	}
	if l.tls != nil {
		return "https://" + address.String()
	}
	return "http://" + address.String()
}

// Close gives up the port of a listener that will not be served.
func (l *Listener) Close() error { return l.socket.Close() }

// Serve answers requests until ctx ends, lets the calls in progress finish, and closes the engine.
func (l *Listener) Serve(ctx context.Context, e *engine.Engine) (err error) {
	defer func() { err = errors.Join(err, e.Close()) }()
	defer l.Close()
	g, err := newGateway(ctx, e, l)
	if err != nil {
		return err
	}
	defer g.announceRequests()()
	unused := &silent{limited: !g.proxied, byAddress: map[netip.Addr]map[net.Conn]bool{}}
	server := &http.Server{
		Handler: g.routes(), ConnState: unused.follow, ErrorLog: slog.NewLogLogger(g.log.Handler(), slog.LevelDebug),
		ReadHeaderTimeout: headerTimeout, ReadTimeout: requestTimeout, IdleTimeout: idleTimeout, MaxHeaderBytes: largestHeader,
	}
	server.RegisterOnShutdown(unused.close)
	socket := netutil.LimitListener(impatientListener{l.socket}, mostConnections)
	if l.tls != nil {
		socket = tls.NewListener(socket, l.tls)
	}
	g.log.Info("serving MCP at "+g.url()+"/mcp", "listening", l.URL())
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(socket) }()
	select {
	case err = <-failed:
	case <-ctx.Done():
	}

	reg, _, _ := e.Registry()
	drain, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Duration(reg.Limits.CallSeconds)*time.Second+drainMargin)
	defer cancel()
	if server.Shutdown(drain) != nil || g.sessions.close(drain) != nil {
		g.log.Warn("exiting before every request was answered")
		_ = server.Close()
	}
	return err
}
