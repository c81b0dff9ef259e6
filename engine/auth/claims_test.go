package auth_test

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/go-jose/go-jose/v4"

	"postern/engine/auth"
	"postern/engine/registry"
	"postern/engine/result"
	"postern/engine/testagent"
)

type claims = map[string]any

// issuer signs what no real provider would.
type issuer struct {
	*testing.T
	url string
	key *ecdsa.PrivateKey
}

func newKey(t *testing.T) *ecdsa.PrivateKey {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	must(t, err)
	return key
}

func newIssuer(t *testing.T, config registry.OIDC) (*issuer, *auth.Authenticator) {
	t.Parallel()
	i := &issuer{T: t, key: newKey(t)}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		base := "http://" + r.Host
		_ = json.NewEncoder(w).Encode(claims{"issuer": base, "jwks_uri": base + "/keys", "keys": []jose.JSONWebKey{{Key: i.key.Public()}}})
	}))
	t.Cleanup(server.Close)
	i.url, config.Issuer = server.URL, server.URL
	a, err := auth.New(options(nil, registry.Gateway{URL: "https://ops.example.test", OIDC: &config}))
	must(t, err)
	return i, a
}

// sign makes a good access token, but for the changes. A nil takes a claim away.
func (i *issuer) sign(changes claims) string { return i.signWith(jose.ES256, i.key, changes) }

func (i *issuer) signWith(algorithm jose.SignatureAlgorithm, key any, changes claims) string {
	all := claims{"iss": i.url, "aud": "postern", "sub": "u1", "exp": time.Now().Unix() + 600, "scope": "mcp"}
	maps.Copy(all, changes)
	maps.DeleteFunc(all, func(_ string, value any) bool { return value == nil })
	signer, err := jose.NewSigner(jose.SigningKey{Algorithm: algorithm, Key: key}, nil)
	must(i.T, err)
	signed, err := signer.Sign(result.Encode(all))
	must(i.T, err)
	token, err := signed.CompactSerialize()
	must(i.T, err)
	return token
}

func TestTokensThatAreRefused(t *testing.T) {
	i, a := newIssuer(t, registry.OIDC{Audience: "postern", ClientID: "postern", GroupsClaim: "groups"})
	now := time.Now().Unix()
	parts, other := strings.Split(i.sign(nil), "."), strings.Split(i.sign(claims{"sub": "root"}), ".")
	published, err := i.key.PublicKey.Bytes()
	must(t, err)
	for want, tokens := range map[string][]string{
		"not signed by": {
			i.sign(claims{"iss": i.url + "/other"}), i.sign(claims{"iss": nil}), i.signWith(jose.ES256, newKey(t), nil), i.signWith(jose.HS256, published, nil),
			base64.RawURLEncoding.EncodeToString([]byte(`{"alg":"none"}`)) + "." + parts[1] + ".", parts[0] + "." + other[1] + "." + parts[2], "..",
		},
		"nor a signed JWT":  {"opaque"},
		"another audience":  {i.sign(claims{"aud": "other"}), i.sign(claims{"aud": nil}), i.sign(claims{"aud": []string{"postern2", ""}})},
		"expired":           {i.sign(claims{"exp": now - 1}), i.sign(claims{"exp": nil})},
		"time has not come": {i.sign(claims{"nbf": now + 200}), i.sign(claims{"auth_time": now + 200})},
		"no subject":        {i.sign(claims{"sub": nil})},
		"static tokens":     {i.sign(claims{"sub": "token"}), i.sign(claims{"sub": "token:ci"})},
		"an ID token": {
			i.sign(claims{"scope": nil}), i.sign(claims{"nonce": "n"}), i.sign(claims{"at_hash": "h"}), i.sign(claims{"typ": "ID"}),
			i.sign(claims{"token_use": "id"}), i.sign(claims{"events": claims{}}),
		},
		"bound to a key": {i.sign(claims{"cnf": claims{"jkt": "x"}})},
		"groups":         {i.sign(claims{"groups": claims{"admin": false}})},
		"wrong type":     {i.sign(claims{"auth_time": "now"})},
	} {
		for _, token := range tokens {
			user, err := a.Token(t.Context(), token)
			testagent.Expect(t, fmt.Sprintf("[%s] %v", user.Subject, err), "[] "+auth.ErrInvalid.Error(), want)
		}
	}
}

func TestClaimsBecomeAUser(t *testing.T) {
	i, a := newIssuer(t, registry.OIDC{GroupsClaim: "realm.roles"})
	for _, c := range []struct {
		claims claims
		want   string
	}{
		{claims{"email": "deployer@example.test", "iat": 1000}, `{"subject":"u1","name":"deployer@example.test","expires"`},
		{claims{"email": "deployer@example.test", "email_verified": false}, `!"email"`},
		{claims{"email": "deployer@example.test", "email_verified": true}, `"email":"deployer@example.test"`},
		{claims{"EMAIL": "deployer@example.test", "email_verified": true}, `!"email"`},
		{claims{"realm": claims{"roles": []string{"ops", "dev"}}}, `"groups":["ops","dev"]`},
		{claims{"realm.roles": "site ops"}, `"groups":["site ops"]`},
		{claims{"groups": []string{"ops"}}, `!"groups"`},
		{claims{"auth_time": 1000.5, "acr": "mfa", "amr": []string{"otp"}}, `"acr":"mfa","amr":["otp"]`},
		{claims{"auth_time": 1000}, `"signed_in":"19`},
		{claims{"nonce": "n", "typ": "Bearer", "nbf": time.Now().Unix() + 5}, `"subject":"u1"`},
	} {
		c.claims["aud"] = []string{"other", "https://ops.example.test/mcp"}
		user, err := a.Token(t.Context(), i.sign(c.claims))
		must(t, err)
		testagent.Expect(t, string(result.Encode(user)), c.want)
	}
}

func TestASignInNeedsItsOwnIDToken(t *testing.T) {
	i, a := newIssuer(t, registry.OIDC{Audience: "postern", ClientID: "page"})
	for _, c := range []struct {
		claims      claims
		nonce, want string
	}{
		{claims{"aud": "page", "nonce": "n"}, "n", "u1 <nil>"},
		{claims{"aud": "page", "nonce": "m"}, "n", "another sign-in"},
		{claims{"aud": "page"}, "", "another sign-in"},
		{claims{"aud": []string{"page", "app"}, "azp": "app", "nonce": "n"}, "n", "another sign-in"},
		{claims{"nonce": "n"}, "n", "another audience"},
	} {
		user, err := a.Provider().SignIn(t.Context(), i.sign(c.claims), c.nonce)
		testagent.Expect(t, fmt.Sprintln(user.Subject, err), c.want)
	}
}
