// Package webhook announces requests for approval to a Slack-style incoming hook.
package webhook

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"postern/engine/audit"
	"postern/engine/registry"
	"postern/engine/result"
)

const (
	// mostQueued is the announcements that may wait for a slow hook. Further ones are dropped.
	mostQueued = 256
	tries      = 4
	tryLimit   = 10 * time.Second
	// longestPause bounds what a hook's Retry-After can ask for.
	longestPause = 30 * time.Second
	// farewell is how long Close waits for what is queued.
	farewell = 2 * time.Second
)

// Settings gives the hook's reference, which is nil if there is none, and the gateway's URL. It is asked for each
// announcement, so that an edit to the registry applies to the next one.
type Settings func() (hook *registry.Secret, gatewayURL string)

// Announcer sends announcements one at a time, in the background.
type Announcer struct {
	settings Settings
	log      *slog.Logger
	client   *http.Client
	queue    chan announcement

	closing, done chan struct{}
	abort         context.CancelFunc
}

type announcement struct {
	id   string
	hook *registry.Secret
	body []byte
}

// Start returns an announcer that runs until Close.
func Start(settings Settings, log *slog.Logger) *Announcer {
	ctx, abort := context.WithCancel(context.Background())
	a := &Announcer{
		settings: settings, log: log, abort: abort,
		queue: make(chan announcement, mostQueued), closing: make(chan struct{}), done: make(chan struct{}),
		client: &http.Client{
			Timeout: tryLimit, Transport: http.DefaultTransport.(*http.Transport).Clone(), // Close ends its connections
			// A redirect would take the message to somewhere that the operator did not name.
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		},
	}
	go a.run(ctx)
	return a
}

// Announce returns at once, whatever the state of the hook.
func (a *Announcer) Announce(request *audit.Request) {
	hook, gatewayURL := a.settings()
	if hook == nil {
		return
	}
	select {
	case a.queue <- announcement{request.ID, hook, result.Encode(messageOf(request, gatewayURL))}:
	default:
		a.warn(request.ID, fmt.Errorf("%d announcements are already waiting for the hook", mostQueued))
	}
}

// Close gives what is queued a moment to go out.
func (a *Announcer) Close() {
	close(a.closing)
	defer time.AfterFunc(farewell, a.abort).Stop()
	<-a.done
	a.abort()
	a.client.CloseIdleConnections()
}

func (a *Announcer) run(ctx context.Context) {
	defer close(a.done)
	for {
		select {
		case next := <-a.queue:
			if err := a.deliver(ctx, next); err != nil {
				a.warn(next.id, err)
			}
		case <-a.closing:
			if len(a.queue) == 0 {
				return
			}
		}
	}
}

func (a *Announcer) warn(id string, err error) {
	a.log.Warn("a request for approval was not announced, but waits on the page; check gateway.webhook", "request", id, "error", err)
}

func (a *Announcer) deliver(ctx context.Context, next announcement) error {
	if ctx.Err() != nil {
		return errors.New("the gateway is stopping")
	}
	address, err := next.hook.Resolve(ctx)
	if err != nil {
		return err
	}
	for try := 1; ; try++ {
		pause, err := a.post(ctx, address, next.body)
		if pause == 0 || try == tries {
			return err
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return err
		}
	}
}

// post makes one try. It gives a pause before the next only if the message surely did not arrive, so that none is
// shown twice. The address is a secret, which no error repeats.
func (a *Announcer) post(ctx context.Context, address string, body []byte) (pause time.Duration, _ error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address, bytes.NewReader(body))
	if err != nil || request.URL.Host == "" {
		return 0, errors.New("the reference does not give a URL such as https://HOST/PATH")
	}
	request.Header.Set("Content-Type", "application/json")
	response, err := a.client.Do(request)
	if failure, failed := errors.AsType[*url.Error](err); failed {
		if cause, ok := errors.AsType[*net.OpError](err); ok && cause.Op == "dial" {
			pause = time.Second
		}
		return pause, failure.Err
	}
	response.Body.Close()
	switch status := response.StatusCode; {
	case status/100 == 2:
		return 0, nil
	case status == http.StatusTooManyRequests || status == http.StatusServiceUnavailable:
		seconds, _ := strconv.ParseUint(response.Header.Get("Retry-After"), 10, 16) // a date counts as absent
		pause = min(time.Duration(cmp.Or(seconds, 1))*time.Second, longestPause)
	}
	return pause, fmt.Errorf("the hook answered with status %d", response.StatusCode)
}
