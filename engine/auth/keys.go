package auth

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"sync"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/time/rate"
)

const (
	// fetchEvery and fetchBurst bound the requests that unknown tokens can make us send to the provider.
	fetchEvery = 5 * time.Second
	fetchBurst = 3
	// keysFreshFor is how long a key may be trusted after the provider has withdrawn it.
	keysFreshFor = 5 * time.Minute
	largestKeys  = 1 << 20
)

// keySet is the library's, which fetches the keys whenever it cannot verify a token and at no other time. Here those
// fetches are rationed, and the set is also renewed as it ages.
type keySet struct {
	url    string
	source *keySource

	mu     sync.Mutex
	remote *oidc.RemoteKeySet
	made   time.Time
}

// VerifySignature implements oidc.KeySet.
func (k *keySet) VerifySignature(ctx context.Context, token string) ([]byte, error) {
	k.mu.Lock()
	if time.Since(k.made) > keysFreshFor {
		k.remote, k.made = oidc.NewRemoteKeySet(oidc.ClientContext(ctx, &http.Client{Transport: k.source}), k.url), time.Now()
	}
	remote := k.remote
	k.mu.Unlock()
	return remote.VerifySignature(ctx, token)
}

// keySource fetches the provider's keys. Past its ration, or while the provider is down, it repeats the last good answer.
type keySource struct {
	client *http.Client
	ration *rate.Limiter
	failed func(error)

	mu   sync.Mutex
	last []byte
}

// RoundTrip implements http.RoundTripper.
func (s *keySource) RoundTrip(request *http.Request) (*http.Response, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.ration.Allow() {
		if err := s.fetch(request.URL.String()); err != nil {
			s.failed(err)
		}
	}
	return &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(bytes.NewReader(s.last))}, nil
}

func (s *keySource) fetch(url string) error {
	response, err := s.client.Get(url)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(io.LimitReader(response.Body, largestKeys))
	if err != nil {
		return err
	}
	var set struct{ Keys []json.RawMessage }
	if response.StatusCode != http.StatusOK || json.Unmarshal(body, &set) != nil || set.Keys == nil {
		return fmt.Errorf("%s answered %s, and no set of keys", url, response.Status)
	}
	s.last = body
	return nil
}
