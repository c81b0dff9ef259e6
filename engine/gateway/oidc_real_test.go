//go:build real

package gateway_test

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"testing"
	"time"

	sdkauth "github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/modelcontextprotocol/go-sdk/oauthex"

	"postern/engine"
	"postern/engine/testagent"
	"postern/engine/testbed"
)

const operators = `roles: ops: {groups: ["ops"], tools: ["*"], servers: ["*"], effect: "change"}` + "\n"

func deployer(grant testbed.Grant) testbed.Grant {
	grant.User, grant.Groups = "deployer", []string{"ops"}
	return grant
}

func signInSite(t *testing.T, fields, rest string) (*site, *testbed.Provider) {
	provider := testbed.OIDC(t)
	return newSite(t, fields, provider.Registry("https://ops.example.test")+operators+rest), provider
}

func TestRealOnlyAGoodAccessTokenRunsOrShowsAnything(t *testing.T) {
	s, provider := signInSite(t, open, "")
	access, id := provider.Tokens(t, deployer(testbed.Grant{}))
	for want, token := range map[string]string{
		"send a token":      "",
		"expired":           provider.Token(t, deployer(testbed.Grant{Lifetime: -time.Second})),
		"time has not come": provider.Token(t, deployer(testbed.Grant{Wait: 2 * time.Minute})),
		"another audience":  provider.Token(t, deployer(testbed.Grant{Audience: "https://other.example.test"})),
		"not signed by":     testbed.OIDC(t).Token(t, deployer(testbed.Grant{})),
		"invalid_token":     id,
	} {
		expect(t, s.post(bearer(token)), "status 401", want, `resource_metadata="https://ops.example.test/.well-known/oauth-protected-resource/mcp"`, "!box")
	}
	expect(t, s.get("/.well-known/oauth-protected-resource/mcp"), `"resource":"https://ops.example.test/mcp"`, `"authorization_servers":["`+provider.Issuer+`"]`)

	roleless := provider.Token(t, testbed.Grant{User: "outsider"})
	expect(t, s.post(bearer(roleless)), "no role")
	expect(t, s.Connect(roleless, testagent.NewRevision).Call("servers", args{}).Text, "!box")
	colleague := provider.Token(t, testbed.Grant{User: "tester", Groups: []string{"ops"}})
	session := s.session(access)
	expect(t, send(t, "POST", s.URL+"/mcp", oldCall(2), session, bearer(colleague)).text, "status 403")
	s.ran(0)
	renewed := provider.Token(t, deployer(testbed.Grant{}))
	expect(t, send(t, "POST", s.URL+"/mcp", oldCall(2), session, bearer(renewed)).text, "exit=0")
}

func TestRealAnIDTokenIsNoAccessTokenEvenForTheSameAudience(t *testing.T) {
	provider := testbed.OIDC(t)
	s := newSite(t, open, strings.Replace(provider.Registry("https://ops.example.test"), testbed.Audience, testbed.ClientID, 1)+operators)
	_, id := provider.Tokens(t, deployer(testbed.Grant{}))
	expect(t, s.post(bearer(id)), "status 401", "an ID token will not do")
	s.ran(0)
}

func TestRealExpiryEndsAStreamAndASession(t *testing.T) {
	s, provider := signInSite(t, open, "")
	token := provider.Token(t, deployer(testbed.Grant{Lifetime: 8 * time.Second}))
	stream, session := s.Connect(token, testagent.LegacySSE), s.session(token)
	eventually(t, "the stream ends", stream.Ended)
	expect(t, send(t, "POST", s.URL+"/mcp", oldCall(2), session, bearer(token)).text, "status 401", "expired")
	s.ran(0)
}

func TestRealStepUp(t *testing.T) {
	s, provider := signInSite(t, `policy: "full"`, `gateway: {recentSignInSeconds: 300, strongSignIn: acr: ["mfa"]}`)
	old, weak := provider.Token(t, deployer(testbed.Grant{Age: time.Hour, ACR: "mfa"})), provider.Token(t, deployer(testbed.Grant{}))
	session := s.session(old)
	for _, reply := range []string{s.post(bearer(old)), s.post(bearer(weak)), send(t, "POST", s.URL+"/mcp", oldCall(2), session, bearer(old)).text} {
		expect(t, reply, "status 401", `Bearer error="insufficient_user_authentication"`, `max_age="300"`, `acr_values="mfa"`, "\n{\"jsonrpc\"", "step-up")
	}
	stream := s.Connect(old, testagent.LegacySSE)
	expect(t, stream.Call("exec", count()).Text, "step-up")
	expect(t, stream.Call("inspect", args{"command": "true"}).Text, "exit=0")
	s.ran(0)

	fresh := provider.Token(t, deployer(testbed.Grant{ACR: "mfa"}))
	expect(t, send(t, "POST", s.URL+"/mcp", oldCall(2), session, bearer(fresh)).text, "exit=0")
	stream.SetHeader("Authorization", "Bearer "+fresh)
	expect(t, stream.Call("exec", count()).Text, "exit=0")
	s.ran(2)
}

func TestRealProviderDownAtStartAndKeyRotation(t *testing.T) {
	provider := testbed.OIDC(t)
	first, spare := provider.Token(t, deployer(testbed.Grant{})), provider.Token(t, deployer(testbed.Grant{}))
	withdrawn := provider.Token(t, deployer(testbed.Grant{}))
	provider.Down(t)
	s := newSite(t, open, provider.Registry("https://ops.example.test")+operators)
	expect(t, s.post(bearer(first)), "status 503", "Retry-After")
	provider.Up(t)
	eventually(t, "the provider is found", func() bool { return strings.Contains(s.post(bearer(first)), "exit=0") })
	provider.Down(t)
	expect(t, s.post(bearer(spare)), "exit=0")
	provider.Up(t)

	provider.Rotate(t)
	expect(t, s.post(bearer(provider.Token(t, deployer(testbed.Grant{})))), "exit=0")
	before, started := provider.KeyFetches(t), time.Now()
	for range 50 {
		expect(t, s.post(bearer(withdrawn)), "not signed by")
	}
	if fetches, ration := provider.KeyFetches(t)-before, 3+int(time.Since(started)/(5*time.Second)); fetches > ration {
		t.Errorf("50 bad tokens caused %d fetches of the keys", fetches)
	}
	s.ran(3)
}

// A stock sshd drops connections once ten logins are pending, whoever makes them.
func TestRealManyUsersLogInAtOnce(t *testing.T) {
	t.Parallel()
	provider := testbed.OIDC(t)
	registry := testbed.Registry(t, "limits: connectSeconds: 40\nservers: box: "+testbed.OpenSSH(t, "MaxStartups 10").Entry("")+"\n"+
		provider.Registry("https://ops.example.test")+operators)
	g := testagent.StartGateway(t, engine.Options{Registry: registry, StateDir: t.TempDir()})
	var agents []*testagent.Agent
	for i := range 40 {
		agents = append(agents, g.Connect(provider.Token(t, testbed.Grant{User: fmt.Sprint("user-", i), Groups: []string{"ops"}}), testagent.NewRevision))
	}
	var users sync.WaitGroup
	for _, agent := range agents {
		users.Go(func() { expect(t, agent.Call("inspect", args{"command": "true"}).Text, "exit=0") })
	}
	users.Wait()
}

// The client is told only the gateway's URL, and finds its way from the first 401.
func TestRealTheSDKsClientSignsInByDiscovery(t *testing.T) {
	provider := testbed.OIDC(t)
	s := newSite(t, open, fmt.Sprintf("gateway: oidc: {issuer: %q, accessScopes: [\"openid\", \"mcp\"]}\n%s", provider.Issuer, operators))
	signIn, err := sdkauth.NewAuthorizationCodeHandler(&sdkauth.AuthorizationCodeHandlerConfig{
		PreregisteredClient: &oauthex.ClientCredentials{ClientID: testbed.ClientID, ClientSecretAuth: &oauthex.ClientSecretAuth{ClientSecret: testbed.ClientSecret}},
		RedirectURL:         "http://127.0.0.1/back", Client: http.DefaultClient,
		AuthorizationCodeFetcher: func(_ context.Context, at *sdkauth.AuthorizationArgs) (*sdkauth.AuthorizationResult, error) {
			expect(t, at.URL, "resource="+url.QueryEscape(s.URL+"/mcp"))
			back := provider.SignIn(t, at.URL, deployer(testbed.Grant{}))
			return &sdkauth.AuthorizationResult{Code: back.Get("code"), State: back.Get("state"), Iss: back.Get("iss")}, nil
		},
	})
	must(t, err)
	session, err := mcp.NewClient(&mcp.Implementation{Name: "sdk"}, nil).
		Connect(t.Context(), &mcp.StreamableClientTransport{Endpoint: s.URL + "/mcp", OAuthHandler: signIn}, nil)
	must(t, err)
	defer session.Close()
	_, err = session.CallTool(t.Context(), &mcp.CallToolParams{Name: "exec", Arguments: count()})
	must(t, err)
	s.ran(1)
}
