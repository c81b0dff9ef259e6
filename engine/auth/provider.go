package auth

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"
	"golang.org/x/time/rate"

	"postern/engine/identity"
	"postern/engine/registry"
)

const (
	providerTimeout = 5 * time.Second
	// rediscoverAfter spaces out the tries at a provider that has never answered.
	rediscoverAfter = time.Second
	// A verified token is not verified again for so long, while there is room.
	verifiedFor  = time.Minute
	mostVerified = 10_000
)

// Provider is the OpenID provider that the registry names. It is first contacted when a token needs it.
type Provider struct {
	config    registry.OIDC
	audiences []string // of access tokens
	client    *http.Client
	log       *slog.Logger

	discovering sync.Mutex
	found       *discovery
	tried       time.Time

	mu       sync.Mutex
	verified map[[sha256.Size]byte]verified
}

type discovery struct {
	endpoint oauth2.Endpoint
	verifier *oidc.IDTokenVerifier // of the signature and the issuer
}

type verified struct {
	user  identity.User
	until time.Time
}

func newProvider(options Options, settings *registry.Gateway) (*Provider, error) {
	if !isTrustworthy(settings.OIDC.Issuer) {
		return nil, errors.New("gateway.oidc.issuer must be an https URL, unless it is on loopback: whoever can alter its answers can pass for anyone")
	}
	p := &Provider{
		config: *settings.OIDC, audiences: []string{settings.OIDC.Audience},
		client: &http.Client{Timeout: providerTimeout}, log: options.Log, verified: map[[sha256.Size]byte]verified{},
	}
	if p.config.Audience == "" { // the resources that the gateway's metadata names
		base := cmp.Or(settings.URL, options.LocalURL)
		p.audiences = []string{base + "/mcp", base + "/sse", base, base + "/"}
	}
	return p, nil
}

func isTrustworthy(address string) bool {
	parsed, err := url.Parse(address)
	return err == nil && (parsed.Scheme == "https" || parsed.Hostname() == "localhost" || net.ParseIP(parsed.Hostname()).IsLoopback())
}

// Client is the one with which to call the provider.
func (p *Provider) Client() *http.Client { return p.client }

// Endpoint returns where a browser signs in, and where its code is exchanged.
func (p *Provider) Endpoint(ctx context.Context) (oauth2.Endpoint, error) {
	found, err := p.discover(ctx)
	if err != nil {
		return oauth2.Endpoint{}, err
	}
	return found.endpoint, nil
}

func (p *Provider) discover(ctx context.Context) (*discovery, error) {
	p.discovering.Lock()
	defer p.discovering.Unlock()
	if p.found == nil && time.Since(p.tried) > rediscoverAfter {
		var err error
		if p.found, err = p.fetchDiscovery(context.WithoutCancel(ctx)); err != nil {
			p.failed(err)
		}
		p.tried = time.Now()
	}
	if p.found == nil {
		return nil, ErrUnavailable
	}
	return p.found, nil
}

func (p *Provider) fetchDiscovery(ctx context.Context) (*discovery, error) {
	provider, err := oidc.NewProvider(oidc.ClientContext(ctx, p.client), p.config.Issuer)
	if err != nil {
		return nil, err
	}
	var document oidc.ProviderConfig
	if err := provider.Claims(&document); err != nil {
		return nil, err
	}
	if !isTrustworthy(document.JWKSURL) {
		return nil, fmt.Errorf("its keys are at %q, which is not an https URL", document.JWKSURL)
	}
	source := &keySource{client: p.client, ration: rate.NewLimiter(rate.Every(fetchEvery), fetchBurst), failed: p.failed}
	if err := source.fetch(document.JWKSURL); err != nil {
		return nil, err
	}
	return &discovery{provider.Endpoint(), oidc.NewVerifier(p.config.Issuer, &keySet{url: document.JWKSURL, source: source}, &oidc.Config{
		// Only public-key algorithms: with HMAC, a published key would do for signing.
		SupportedSigningAlgs: []string{
			oidc.RS256, oidc.RS384, oidc.RS512, oidc.PS256, oidc.PS384, oidc.PS512, oidc.ES256, oidc.ES384, oidc.ES512, oidc.EdDSA,
		},
		// claims.check sees to these, with an error that says which, and less leeway.
		SkipClientIDCheck: true, SkipExpiryCheck: true,
	})}, nil
}

func (p *Provider) failed(err error) {
	p.log.Warn(fmt.Sprintf("cannot use the identity provider %s: %.300s; check gateway.oidc.issuer", p.config.Issuer, err))
}

// SignIn returns the user of an ID token that the page got for the given nonce.
func (p *Provider) SignIn(ctx context.Context, idToken, nonce string) (identity.User, error) {
	c, err := p.verify(ctx, idToken, p.config.ClientID)
	if err != nil {
		return identity.User{}, err
	}
	if nonce == "" || c.token.Nonce != nonce || c.authorizedParty != "" && c.authorizedParty != p.config.ClientID {
		return identity.User{}, invalid("it belongs to another sign-in")
	}
	return c.user(p.config.GroupsClaim)
}

// bearer returns the user of an access token.
func (p *Provider) bearer(ctx context.Context, token string) (identity.User, error) {
	digest, now := sha256.Sum256([]byte(token)), time.Now()
	p.mu.Lock()
	known := p.verified[digest]
	p.mu.Unlock()
	if now.Before(known.until) && now.Before(known.user.Expires) {
		return known.user, nil
	}

	c, err := p.verify(ctx, token, p.audiences...)
	if err == nil {
		err = c.checkAccess(token, p.config.ClientID)
	}
	if err != nil {
		return identity.User{}, err
	}
	user, err := c.user(p.config.GroupsClaim)
	if err != nil {
		return identity.User{}, err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.verified) >= mostVerified {
		clear(p.verified)
	}
	p.verified[digest] = verified{user, now.Add(verifiedFor)}
	return user, nil
}

func (p *Provider) verify(ctx context.Context, token string, audiences ...string) (*claims, error) {
	if strings.Count(token, ".") != 2 {
		return nil, invalid("it is neither a known token nor a signed JWT")
	}
	found, err := p.discover(ctx)
	if err != nil {
		return nil, err
	}
	signed, err := found.verifier.Verify(ctx, token)
	if err != nil {
		return nil, invalid("it was not signed by this gateway's identity provider")
	}
	c, err := readClaims(signed)
	if err != nil {
		return nil, err
	}
	return c, c.check(audiences, time.Now())
}

func invalid(why string) error { return fmt.Errorf("%w: %s", ErrInvalid, why) }
