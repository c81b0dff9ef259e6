//go:build real

package testbed

import (
	"bufio"
	"context"
	_ "embed"
	"fmt"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"golang.org/x/oauth2"
)

//go:embed oidc.mjs
var providerScript string

// The provider's one client, which may redirect to any loopback address.
const (
	ClientID     = "postern-page"
	ClientSecret = "secret-of-the-test-client"
)

// Audience is that of a token whose Grant names none.
const Audience = "https://postern.example.test/mcp"

// Provider is a running OpenID provider. Its login form has the inputs login, groups (separated by commas), age (of the
// sign-in, in seconds) and acr, and believes them. A user's email is USER@example.test.
type Provider struct {
	Issuer string

	secretFile string
}

// OIDC starts npm's oidc-provider on loopback.
func OIDC(t testing.TB) *Provider {
	t.Helper()
	cmd := Node(t, "--input-type=module", "--eval", providerScript)
	cmd.Env = append(cmd.Env, "CLIENT_ID="+ClientID, "CLIENT_SECRET="+ClientSecret)
	lifeline, err := cmd.StdinPipe()
	must(t, err)
	output, err := cmd.StdoutPipe()
	must(t, err)
	cmd.Stderr = cmd.Stdout
	must(t, cmd.Start())
	t.Cleanup(func() {
		lifeline.Close()
		_ = cmd.Wait()
	})
	p := &Provider{secretFile: filepath.Join(t.TempDir(), "client-secret")}
	must(t, os.WriteFile(p.secretFile, []byte(ClientSecret), 0o600))
	var said []string
	for lines := bufio.NewScanner(output); lines.Scan(); said = append(said, lines.Text()) {
		if issuer, ok := strings.CutPrefix(lines.Text(), "issuer "); ok {
			p.Issuer = issuer
			go func() { _, _ = io.Copy(io.Discard, output) }()
			return p
		}
	}
	t.Fatalf("the provider did not start:\n%s", strings.Join(said, "\n"))
	return nil
}

// Node prepares a run of Node.js beside the packages that .tools/gateway pins.
func Node(t testing.TB, args ...string) *exec.Cmd {
	t.Helper()
	cmd := exec.Command(filepath.Join(Image(t, "node"), "bin/node"), args...)
	cmd.Dir, cmd.Env = Image(t, "gateway"), []string{systemPath}
	return cmd
}

// Registry is the part of a registry that makes a gateway at the URL trust the provider.
func (p *Provider) Registry(gatewayURL string) string {
	return fmt.Sprintf("gateway: url: %q\ngateway: oidc: {issuer: %q, audience: %q, clientID: %q, clientSecret: file: %q}\n",
		gatewayURL, p.Issuer, Audience, ClientID, p.secretFile)
}

// Grant describes a sign-in, and the access token that comes of it.
type Grant struct {
	User     string
	Groups   []string
	Audience string        // the constant Audience, if empty
	Age      time.Duration // of the sign-in
	Lifetime time.Duration // an hour if 0; a negative one gives a token that has expired
	Wait     time.Duration // until the token is valid
	ACR      string        // "password" if empty, or "mfa"
}

// Token signs in as a browser would, and returns the access token.
func (p *Provider) Token(t testing.TB, grant Grant) string {
	t.Helper()
	access, _ := p.Tokens(t, grant)
	return access
}

// Nonce is that of each ID token from Tokens.
const Nonce = "nonce-of-the-test"

// Tokens is Token with the ID token as well.
func (p *Provider) Tokens(t testing.TB, grant Grant) (access, id string) {
	t.Helper()
	if grant.Audience == "" {
		grant.Audience = Audience
	}
	client := oauth2.Config{
		ClientID: ClientID, ClientSecret: ClientSecret, RedirectURL: "http://127.0.0.1/back", Scopes: []string{"openid", "email", "mcp"},
		Endpoint: oauth2.Endpoint{AuthURL: p.Issuer + "/auth", TokenURL: p.Issuer + "/token", AuthStyle: oauth2.AuthStyleInHeader},
	}
	verifier := oauth2.GenerateVerifier()
	back := p.SignIn(t, client.AuthCodeURL("", oauth2.S256ChallengeOption(verifier),
		oauth2.SetAuthURLParam("resource", grant.Audience), oauth2.SetAuthURLParam("nonce", Nonce)), grant)
	token, err := client.Exchange(context.Background(), back.Get("code"), oauth2.VerifierOption(verifier))
	must(t, err)
	id, _ = token.Extra("id_token").(string)
	return token.AccessToken, id
}

// SignIn fills in the form at an authorization URL, and returns the query with which the provider sends the browser back.
func (p *Provider) SignIn(t testing.TB, authorizationURL string, grant Grant) url.Values {
	t.Helper()
	jar, err := cookiejar.New(nil)
	must(t, err)
	browser := &http.Client{Jar: jar, CheckRedirect: func(next *http.Request, _ []*http.Request) error {
		if "http://"+next.URL.Host != p.Issuer {
			return http.ErrUseLastResponse
		}
		return nil
	}}
	form, err := browser.Get(authorizationURL)
	must(t, err)
	form.Body.Close()
	seconds := func(d time.Duration) []string { return []string{strconv.Itoa(int(d.Seconds()))} }
	done, err := browser.PostForm(form.Request.URL.String(), url.Values{
		"login": {grant.User}, "groups": {strings.Join(grant.Groups, ",")}, "acr": {grant.ACR},
		"age": seconds(grant.Age), "lifetime": seconds(grant.Lifetime), "wait": seconds(grant.Wait),
	})
	must(t, err)
	defer done.Body.Close()
	back, err := done.Location()
	if err != nil || !back.Query().Has("code") {
		page, _ := io.ReadAll(done.Body)
		t.Fatalf("the sign-in ended at %v, by way of %q:\n%s", back, form.Header.Get("Location"), page)
	}
	return back.Query()
}

// Rotate replaces the signing key, and withdraws the old one.
func (p *Provider) Rotate(t testing.TB) { p.control(t, "rotate") }

// Down makes the provider drop every connection until Up.
func (p *Provider) Down(t testing.TB) { p.control(t, "down") }

// Up ends Down.
func (p *Provider) Up(t testing.TB) { p.control(t, "up") }

// KeyFetches counts the requests for the provider's keys.
func (p *Provider) KeyFetches(t testing.TB) int {
	count, err := strconv.Atoi(p.control(t, "key-fetches"))
	must(t, err)
	return count
}

func (p *Provider) control(t testing.TB, action string) string {
	t.Helper()
	response, err := http.Get(p.Issuer + "/test/" + action)
	must(t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	must(t, err)
	return string(body)
}
