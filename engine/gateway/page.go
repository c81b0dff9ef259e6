package gateway

import (
	"fmt"
	"net/http"

	"postern/engine/page"
	"postern/engine/registry"
	"postern/engine/webhook"
)

func (g *gateway) page() http.Handler {
	return g.public(page.New(page.Gateway{
		Engine: g.engine, Store: g.store, Auth: g.auth, Settings: g.settings, URL: g.url, TakeCall: g.takeCall, Log: g.log,
	}))
}

func (g *gateway) takeCall(subject string) (release func(), _ error) {
	c := g.callers.get(subject)
	c.limitTo(g.settings().Limits)
	if !c.calls.Take() {
		return nil, fmt.Errorf("nothing ran, because %d calls of yours are in progress, which is the limit; wait for one to end", c.calls.Taken())
	}
	return c.calls.Release, nil
}

// announceRequests tells gateway.webhook of each new request for approval, until stop is called.
func (g *gateway) announceRequests() (stop func()) {
	announcer := webhook.Start(func() (*registry.Secret, string) { return g.settings().Webhook, g.url() }, g.log)
	g.engine.OnRequest(announcer.Announce)
	return announcer.Close
}
