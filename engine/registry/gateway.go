package registry

import (
	"cmp"
	"strings"

	"postern/engine/datafile"
)

// Gateway is the settings of `postern serve --http`.
type Gateway struct {
	URL     string            `json:"url"` // as callers reach it, with no / at the end
	OIDC    *OIDC             `json:"oidc"`
	Tokens  map[string]*Token `json:"tokens"`
	CA      CA                `json:"ca"`
	Files   Files             `json:"files"`
	Webhook *Secret           `json:"webhook"` // its URL

	SessionSeconds      int          `json:"sessionSeconds"`
	IdleSeconds         int          `json:"idleSeconds"`
	RecentSignInSeconds int          `json:"recentSignInSeconds"`
	StrongSignIn        StrongSignIn `json:"strongSignIn"`
	SecondPerson        bool         `json:"secondPerson"`

	Origins []string      `json:"origins"`
	Hosts   []string      `json:"hosts"`
	Limits  GatewayLimits `json:"limits"`
}

// OIDC is the provider that signs people in.
type OIDC struct {
	Issuer       string   `json:"issuer"`
	Audience     string   `json:"audience"`
	ClientID     string   `json:"clientID"`
	ClientSecret *Secret  `json:"clientSecret"`
	Scopes       []string `json:"scopes"`
	GroupsClaim  string   `json:"groupsClaim"`
	AccessScopes []string `json:"accessScopes"` // that MCP clients are told to ask for
}

// Token is a static token, for a program that cannot sign in.
type Token struct {
	Token  *Secret  `json:"token"`
	Groups []string `json:"groups"`
	Person bool     `json:"person"` // or else for the page alone
}

// StrongSignIn is how a sign-in must have been made, to count for prod.
type StrongSignIn struct {
	ACR []string `json:"acr"`
	AMR []string `json:"amr"`
}

// GatewayLimits bound what callers may cost.
type GatewayLimits struct {
	BodyBytes         int64 `json:"bodyBytes"`
	RequestsPerSecond int   `json:"requestsPerSecond"`
	ConcurrentCalls   int   `json:"concurrentCalls"`
	Sessions          int   `json:"sessions"`
}

func defaultGateway() Gateway {
	return Gateway{
		SessionSeconds: 3600, IdleSeconds: 600, RecentSignInSeconds: 900,
		Limits: GatewayLimits{BodyBytes: 4 << 20, RequestsPerSecond: 5000, ConcurrentCalls: 256, Sessions: 500},
	}
}

func (l loader) completeGateway() {
	g, path := &l.Gateway, datafile.Path{"gateway"}
	g.URL = strings.TrimRight(g.URL, "/")
	if g.OIDC != nil {
		if g.OIDC.Scopes == nil {
			g.OIDC.Scopes = []string{"email", "profile"}
		}
		g.OIDC.GroupsClaim = cmp.Or(g.OIDC.GroupsClaim, "groups")
		l.completeSecret(g.OIDC.ClientSecret, path.Field("oidc").Field("clientSecret"))
	}
	for name, token := range g.Tokens {
		g.Tokens[name] = cmp.Or(token, &Token{})
		l.completeSecret(g.Tokens[name].Token, path.Field("tokens").Field(name).Field("token"))
	}
	l.completeCA(&g.CA, path.Field("ca"))
	l.completeFiles(&g.Files, path.Field("files"))
	l.completeSecret(g.Webhook, path.Field("webhook"))
}
