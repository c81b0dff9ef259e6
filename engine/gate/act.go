package gate

import (
	"context"
	"time"

	"github.com/open-policy-agent/opa/v1/ast"

	"postern/engine/identity"
	"postern/engine/registry"
)

// What a person can do on a gateway's page.
const (
	ActApprove = "approve"
	ActRefuse  = "refuse"
	ActLock    = "lock"
	ActUnlock  = "unlock"
)

// Act is an answer to a request, or a change to the locks.
type Act struct {
	Action         string
	Servers        []*registry.Server // none if it is about all of them, present and to come
	Requester      string             // the subject of whoever made the request
	RequesterNames []string
}

// JudgeAct decides whether a user may act. A refusal is a *Refusal.
func (g *Gate) JudgeAct(ctx context.Context, user *identity.User, act Act, now time.Time) error {
	access, err := g.Access(ctx, user)
	if err != nil {
		return err
	}
	servers := list("servers", act.Servers, func(server *registry.Server) *ast.Term {
		return object(text("tier", server.Tier), rolesField(access.rolesOn(server)))
	})
	if len(act.Servers) == 0 {
		servers = has("servers", ast.ArrayTerm(object(text("tier", "prod"), rolesField(access.rolesThat((*registry.Role).CoversAll)))))
	}
	s := newSession(ctx)
	defer s.close()
	return refusal(s.objections(access.rules.oversight, object(append(g.signInFields(user, now),
		text("action", act.Action), servers, flag("unlimited", access.unlimited),
		text("requester", act.Requester), texts("requester_names", act.RequesterNames),
		flag("second_person", g.registry.Gateway.SecondPerson), texts("approve_at_terminal", g.registry.ApproveAtTerminal),
	)...)))
}
