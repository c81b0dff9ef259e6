package page

import (
	"cmp"
	"context"
	"crypto/hmac"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/oauth2"

	"postern/engine/auth"
	"postern/engine/identity"
	"postern/engine/registry"
)

// This file is the authorization code flow. Its state, nonce and PKCE verifier all come from one secret in a cookie,
// which binds them to the browser that began it, and lets any replica finish it.

const (
	startPath    = "/sign-in/start"
	callbackPath = "/sign-in/callback"

	flowCookie   = "postern-sign-in"
	flowLifetime = 10 * time.Minute
)

func (p *page) provider() (*auth.Provider, *registry.OIDC, error) {
	settings, provider := p.Settings(), p.Auth.Provider()
	if provider == nil || settings.OIDC == nil || settings.OIDC.ClientID == "" {
		return nil, nil, errors.New("this gateway has no single sign-on; the registry needs gateway.oidc.clientID")
	}
	return provider, settings.OIDC, nil
}

func (p *page) client(ctx context.Context, provider *auth.Provider, settings *registry.OIDC) (*oauth2.Config, error) {
	endpoint, err := provider.Endpoint(ctx)
	scopes := slices.Compact(slices.Sorted(slices.Values(append([]string{"openid"}, settings.Scopes...))))
	return &oauth2.Config{ClientID: settings.ClientID, Endpoint: endpoint, RedirectURL: p.URL() + callbackPath, Scopes: scopes}, err
}

// signInAgain is the link that meets a challenge. The engine judges the new sign-in, so the link need not be trusted.
func (v *visit) signInAgain(challenge identity.Challenge, next string) string {
	if v.session.User.Static {
		return signInPath(next)
	}
	query := url.Values{"next": {next}, "max_age": {strconv.Itoa(int(challenge.MaxAge.Seconds()))}, "acr": challenge.ACR}
	return startPath + "?" + query.Encode()
}

func (p *page) startFlow(w http.ResponseWriter, r *http.Request) {
	query := r.URL.Query()
	next := localPath(query.Get("next"))
	var client *oauth2.Config
	provider, settings, err := p.provider()
	if err == nil {
		client, err = p.client(r.Context(), provider, settings)
	}
	if err != nil {
		p.showSignIn(w, next, err)
		return
	}
	secret := rand.Text()
	options := []oauth2.AuthCodeOption{oauth2.S256ChallengeOption(derive(secret, "verifier")), oauth2.SetAuthURLParam("nonce", derive(secret, "nonce"))}
	if age, err := strconv.ParseUint(query.Get("max_age"), 10, 31); err == nil {
		// Without prompt, a sign-in that is only just recent enough would be too old again before the person is back.
		options = append(options, oauth2.SetAuthURLParam("max_age", fmt.Sprint(age)), oauth2.SetAuthURLParam("prompt", "login"))
	}
	if query.Has("acr") {
		options = append(options, oauth2.SetAuthURLParam("acr_values", strings.Join(query["acr"], " ")))
	}
	p.setCookie(w, r, flowCookie, url.Values{"secret": {secret}, "next": {next}}.Encode(), flowLifetime)
	http.Redirect(w, r, client.AuthCodeURL(derive(secret, "state"), options...), http.StatusSeeOther)
}

func (p *page) finishFlow(w http.ResponseWriter, r *http.Request) {
	flow, _ := url.ParseQuery(p.cookie(r, flowCookie)) // what cannot be read has no secret
	secret := flow.Get("secret")
	if secret == "" || !hmac.Equal([]byte(r.FormValue("state")), []byte(derive(secret, "state"))) {
		p.showSignIn(w, flow.Get("next"), fmt.Errorf("that sign-in has expired, or began in another browser or tab; start again from %s", p.URL()))
		return
	}
	p.setCookie(w, r, flowCookie, "", -time.Second)
	s, err := p.redeem(r, secret)
	if err == nil {
		err = p.openSession(w, r, s)
	}
	p.endSignIn(w, r, flow.Get("next"), err)
}

// redeem exchanges the code for an ID token, and keeps nothing else of the answer.
func (p *page) redeem(r *http.Request, secret string) (session, error) {
	if code := r.FormValue("error"); code != "" {
		return session{}, fmt.Errorf("the identity provider did not sign you in: %.200s", cmp.Or(r.FormValue("error_description"), code))
	}
	provider, settings, err := p.provider()
	if err != nil {
		return session{}, err
	}
	ctx := context.WithValue(r.Context(), oauth2.HTTPClient, provider.Client())
	client, err := p.client(ctx, provider, settings)
	if err == nil && settings.ClientSecret != nil {
		client.ClientSecret, err = settings.ClientSecret.Resolve(ctx)
	}
	var token *oauth2.Token
	if err == nil {
		token, err = client.Exchange(ctx, r.FormValue("code"), oauth2.VerifierOption(derive(secret, "verifier")))
	}
	if err != nil {
		p.Log.Warn("a sign-in to the page failed; check clientID and clientSecret in gateway.oidc", "error", fmt.Sprintf("%.300s", err))
		return session{}, errors.New("the identity provider did not confirm the sign-in; try again. If it goes on, the gateway's log has the cause")
	}
	idToken, _ := token.Extra("id_token").(string)
	user, err := provider.SignIn(ctx, idToken, derive(secret, "nonce"))
	return session{User: user, Issuer: settings.Issuer}, err
}
