package auth

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"

	"postern/engine/identity"
)

// clockSkew is how far the provider's clock may be ahead of ours. Expiry gets no leeway.
const clockSkew = 30 * time.Second

// claims are those of a token whose signature and issuer are good.
type claims struct {
	token *oidc.IDToken
	all   map[string]json.RawMessage

	notBefore, signedIn                   float64
	acr, email, username, authorizedParty string
	amr                                   words
	kind, use                             string // Keycloak's and Cognito's words for a token's purpose
}

// readClaims matches names exactly, which decoding into a struct would not.
func readClaims(token *oidc.IDToken) (*claims, error) {
	c := &claims{token: token}
	err := token.Claims(&c.all)
	for name, field := range map[string]any{
		"nbf": &c.notBefore, "auth_time": &c.signedIn, "acr": &c.acr, "amr": &c.amr, "email": &c.email,
		"preferred_username": &c.username, "azp": &c.authorizedParty, "typ": &c.kind, "token_use": &c.use,
	} {
		if c.has(name) && json.Unmarshal(c.all[name], field) != nil {
			return nil, invalid("its claim " + name + " has the wrong type")
		}
	}
	return c, err
}

// words is a claim that providers send as a list or, with one member, as a string.
type words []string

func (w *words) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		*w = words{""}
		return json.Unmarshal(data, &(*w)[0])
	}
	return json.Unmarshal(data, (*[]string)(w))
}

func (c *claims) has(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return c.all[name] != nil })
}

func (c *claims) check(audiences []string, now time.Time) error {
	latest := float64(now.Add(clockSkew).Unix())
	switch {
	case !slices.ContainsFunc(audiences, func(own string) bool { return own != "" && slices.Contains(c.token.Audience, own) }):
		return invalid("it was issued for another audience")
	case !now.Before(c.token.Expiry):
		return invalid("it has expired")
	case c.notBefore > latest || c.signedIn > latest:
		return invalid("its time has not come; check the clocks")
	case c.token.Subject == "":
		return invalid("it names no subject")
	}
	return nil
}

// checkAccess refuses what the provider signs for other purposes. The audience alone cannot, since some providers give
// the page's client and the gateway one name.
func (c *claims) checkAccess(token, clientID string) error {
	if c.has("cnf") {
		return invalid("it is bound to a key, and only bearer tokens are taken")
	}
	if typ := strings.ToLower(headerType(token)); typ == "at+jwt" || typ == "application/at+jwt" || c.kind == "Bearer" || c.use == "access" {
		return nil
	}
	forPage := slices.Contains(c.token.Audience, clientID) && !c.has("scope", "scp")
	if forPage || c.kind != "" && !strings.EqualFold(c.kind, "JWT") || c.use != "" || c.has("nonce", "at_hash", "c_hash", "events") {
		return invalid("it is not an access token; an ID token will not do")
	}
	return nil
}

func headerType(token string) string {
	encoded, _, _ := strings.Cut(token, ".")
	var header struct{ Typ string }
	if text, err := base64.RawURLEncoding.DecodeString(encoded); err != nil || json.Unmarshal(text, &header) != nil {
		return ""
	}
	return header.Typ
}

func (c *claims) user(groupsClaim string) (identity.User, error) {
	if identity.IsTokenSubject(c.token.Subject) {
		return identity.User{}, invalid("its subject is a name that static tokens have")
	}
	user := identity.User{
		Subject: c.token.Subject, Name: cmp.Or(c.username, c.email, c.token.Subject), ACR: c.acr, AMR: c.amr, Expires: c.token.Expiry,
	}
	if verified := string(c.all["email_verified"]); verified == "true" || verified == `"true"` {
		user.Email = c.email
	}
	if c.signedIn > 0 { // iat will not do, since a refresh renews it
		user.SignedIn = time.Unix(int64(c.signedIn), 0)
	}
	if groups := lookUp(c.all, groupsClaim); groups != nil && json.Unmarshal(groups, (*words)(&user.Groups)) != nil {
		return identity.User{}, invalid("its groups are not a list of names")
	}
	return user, nil
}

// lookUp finds a claim by its name, which may have dots in it, or else by a path such as realm_access.roles.
func lookUp(object map[string]json.RawMessage, name string) json.RawMessage {
	first, rest, nested := strings.Cut(name, ".")
	var inner map[string]json.RawMessage
	if object[name] != nil || !nested || json.Unmarshal(object[first], &inner) != nil {
		return object[name]
	}
	return lookUp(inner, rest)
}
