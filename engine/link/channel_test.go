package link

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"testing"
	"time"

	"golang.org/x/crypto/ssh"
)

func (w *world) limitedTo(maxSessions int) (*server, *Conn) {
	s := w.start(&server{maxSessions: maxSessions})
	w.load("servers: box: %s", w.entry(s.port, ""))
	return s, must(w.get("box"))
}

// crowd has many calls use a channel each, all at once.
func crowd(t *testing.T, conn *Conn, use func(*Channel)) {
	var group sync.WaitGroup
	for range 40 {
		group.Go(func() {
			channel, err := conn.Open(t.Context())
			if err != nil {
				t.Error(err)
				return
			}
			defer channel.Close()
			use(channel)
		})
	}
	group.Wait()
}

// fill takes every channel that is for commands.
func fill(t *testing.T, conn *Conn, want int) []*Channel {
	t.Helper()
	var held []*Channel
	for range want {
		held = append(held, must(conn.Open(t.Context())))
	}
	if _, err := conn.TryOpen(t.Context()); !errors.Is(err, ErrBusy) {
		t.Fatalf("TryOpen after %d channels: %v", want, err)
	}
	return held
}

func TestChannelsQueueWithinTheLimit(t *testing.T) {
	t.Parallel()
	for _, limit := range []int{1, 2, 4, 10} {
		t.Run(fmt.Sprint(limit), func(t *testing.T) {
			t.Parallel()
			s, conn := newWorld(t).limitedTo(limit)
			crowd(t, conn, func(*Channel) { time.Sleep(5 * time.Millisecond) })
			if n := s.count(&s.accepted); n != 1 {
				t.Errorf("%d connections", n)
			}
		})
	}
}

func TestControlAlwaysOpens(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ limit, ordinary, connections int }{{1, 1, 3}, {2, 2, 2}, {10, 9, 2}} {
		t.Run(fmt.Sprint(c.limit), func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			s, conn := w.limitedTo(c.limit)
			held := fill(t, conn, c.ordinary)
			must(conn.OpenControl(t.Context()))
			must(conn.OpenControl(t.Context()))
			if n := s.count(&s.accepted); n != c.connections {
				t.Errorf("%d connections, want %d", n, c.connections)
			}

			queued := make(chan error)
			queue := func(ctx context.Context) {
				go func() {
					_, err := conn.Open(ctx)
					queued <- err
				}()
				eventually(t, "the call queues", conn.Wanted)
			}
			impatient, giveUp := context.WithCancel(t.Context())
			queue(impatient)
			giveUp()
			wantFailure(t, <-queued, PhaseChannel, "stayed busy")

			queue(t.Context())
			for _, channel := range held {
				channel.Close()
			}
			check(t, <-queued)
			w.pool.Close()
			eventually(t, "every connection has ended", func() bool { return s.count(&s.live) == 0 })
		})
	}
}

func TestSessionsNeverOverlapOnAFaultyDropbear(t *testing.T) {
	t.Parallel()
	for version, want := range map[string]bool{
		"dropbear": true, "dropbear_2022.83": true, "dropbear_2024.86": true,
		"dropbear_2020.81": false, "dropbear_2025.87": false, "dropbear_0.52": false, "OpenSSH_9.2p1": false,
	} {
		if crashesOnOverlap("SSH-2.0-"+version) != want {
			t.Errorf("%s: want %v", version, want)
		}
	}
	w := newWorld(t)
	s := w.start(&server{configure: func(c *ssh.ServerConfig) { c.ServerVersion = "SSH-2.0-dropbear" }})
	w.load("servers: box: %s", w.entry(s.port, ""))
	conn := must(w.get("box"))
	for _, channel := range fill(t, conn, 3) {
		channel.Close()
		for range channel.Requests {
		}
	}
	if fill(t, conn, 3); s.count(&s.accepted) != 3 {
		t.Errorf("%d connections for three sessions at a time", s.count(&s.accepted))
	}
}

func TestASpareCannotStarveACall(t *testing.T) {
	t.Parallel()
	_, conn := newWorld(t).limitedTo(1)
	must(conn.TryOpen(t.Context()))
	_, err := conn.Open(t.Context())
	check(t, err)
}

func TestAQueuedCallHearsOfTheEnd(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	_, conn := w.limitedTo(1)
	fill(t, conn, 1)
	time.AfterFunc(10*time.Millisecond, w.pool.Close)
	if _, err := conn.Open(t.Context()); !errors.Is(err, ErrClosed) {
		t.Errorf("got %v", err)
	}
}

func TestAServerWithoutSessions(t *testing.T) {
	t.Parallel()
	_, conn := newWorld(t).limitedTo(-1)
	_, err := conn.Open(t.Context())
	wantFailure(t, err, PhaseChannel, "MaxSessions")
}
