package testbed

import (
	"bytes"
	"net"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

// Relay forwards loopback connections to a port, and can delay, freeze or cut them.
type Relay struct {
	Port int

	target int
	delay  atomic.Int64 // one way, as a time.Duration

	mu    sync.Mutex
	flows []*flow
}

type flow struct {
	client, server net.Conn
	frozen         atomic.Bool
}

// NewRelay starts a relay that adds roundTrip to every exchange with port,
// the TCP handshake included.
func NewRelay(t testing.TB, port int, roundTrip time.Duration) *Relay {
	t.Helper()
	listener, own := listen(t)
	r := &Relay{Port: own, target: port}
	r.Delay(roundTrip)
	t.Cleanup(func() {
		listener.Close()
		r.Cut()
	})
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			go r.forward(client)
		}
	}()
	return r
}

// Delay changes the round trip, of open connections too.
func (r *Relay) Delay(roundTrip time.Duration) { r.delay.Store(int64(roundTrip / 2)) }

func (r *Relay) oneWay() time.Duration { return time.Duration(r.delay.Load()) }

// Freeze makes the open connections drop everything without closing, as a dead
// link does. New connections work.
func (r *Relay) Freeze() {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, f := range r.flows {
		f.frozen.Store(true)
	}
}

// Cut closes the open connections. New connections work.
func (r *Relay) Cut() {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, f := range r.flows {
		f.client.Close()
		f.server.Close()
	}
	r.flows = nil
}

func (r *Relay) forward(client net.Conn) {
	// SYN, SYN-ACK and ACK each cross the link before the server accepts.
	time.Sleep(3 * r.oneWay())
	server, err := net.Dial("tcp", loopback(r.target))
	if err != nil {
		client.Close()
		return
	}
	f := &flow{client: client, server: server}
	r.mu.Lock()
	r.flows = append(r.flows, f)
	r.mu.Unlock()
	go r.carry(f, client, server)
	r.carry(f, server, client)
}

// carry copies one direction, holding each piece back by the delay without
// limiting the rate.
func (r *Relay) carry(f *flow, from, to net.Conn) {
	type piece struct {
		data []byte
		due  time.Time
	}
	inFlight := make(chan piece, 1024)
	go func() {
		defer close(inFlight)
		buffer := make([]byte, 64<<10)
		for {
			n, err := from.Read(buffer)
			if err != nil {
				return
			}
			inFlight <- piece{bytes.Clone(buffer[:n]), time.Now().Add(r.oneWay())}
		}
	}()
	for p := range inFlight {
		sleepUntil(p.due)
		if !f.frozen.Load() {
			_, _ = to.Write(p.data) // a dead peer ends the other direction's read
		}
	}
	if !f.frozen.Load() {
		to.Close()
	}
}
