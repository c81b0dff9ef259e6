package gate

import (
	"context"
	"crypto/sha256"
	"maps"
	"slices"
	"time"

	"github.com/open-policy-agent/opa/v1/ast"

	"postern/engine/identity"
	"postern/engine/registry"
)

// mostUsersKept is well above the number of people who use one gateway at a time.
const mostUsersKept = 8192

// Access is what a gateway's caller has by their roles.
type Access struct {
	Grants
	Registry *registry.Registry // only the servers, networks and databases that they may know of

	rules     *gatewayRules
	roles     []*registry.Role
	unlimited bool             // there are no roles, and this is the one token
	answers   memo[objections] // of these roles, by roleQuestion
}

// Grants is what a caller may do somewhere. It decides what is offered; each action is still judged on its own servers.
type Grants struct {
	Roles                        []string
	Tools                        []string // "*" is all of them
	Approve, Audit, Lock, Unlock bool
}

// HasTool reports whether a tool is on offer.
func (g Grants) HasTool(name string) bool {
	return slices.Contains(g.Tools, name) || slices.Contains(g.Tools, "*")
}

// Access asks Rego which roles a user holds. Users who get the same answer share one Access.
func (g *Gate) Access(ctx context.Context, user *identity.User) (*Access, error) {
	question := holderKey(user)
	if access, known := g.holders.get(question[:]); known {
		return access, nil
	}
	rules, err := compileGateway()
	if err != nil {
		return nil, policyFault(err)
	}
	s := newSession(ctx)
	defer s.close()
	// The sign-in is left out, so that the answer cannot depend on what the key lacks.
	holder := identity.User{Subject: user.Subject, Email: user.Email, Groups: user.Groups, Static: user.Unattended()}
	names := slices.Sorted(maps.Keys(g.registry.Roles))
	answer, err := s.ask(rules.access, object(userField(&holder), list("roles", names, func(name string) *ast.Term {
		role := g.registry.Roles[name]
		return roleTerm(role, texts("users", role.Users), texts("groups", role.Groups))
	})))
	if err != nil {
		return nil, err
	}
	shared := sha256.Sum256([]byte(answer.String()))
	access, known := g.accesses.get(shared[:])
	if !known {
		if access, err = g.readAccess(answer); err != nil {
			return nil, err
		}
		access.rules = rules
		g.accesses.keep(shared[:], access)
	}
	g.holders.keep(question[:], access)
	return access, nil
}

// holderKey differs for users who could hold different roles.
func holderKey(user *identity.User) [sha256.Size]byte {
	key := append(make([]byte, 0, 256), boolByte(user.Unattended()))
	key = appendText(appendText(key, user.Subject), user.Email)
	for _, group := range user.Groups {
		key = appendText(key, group)
	}
	return sha256.Sum256(key)
}

func (g *Gate) readAccess(answer *ast.Term) (*Access, error) {
	a, whole := &Access{Registry: g.registry}, true
	for name, target := range map[string]*bool{
		"unlimited": &a.unlimited, "approve": &a.Approve, "audit": &a.Audit, "lock": &a.Lock, "unlock": &a.Unlock,
	} {
		value, ok := member[ast.Boolean](answer, name)
		*target, whole = bool(value), whole && ok
	}
	var hasRoles, hasTools bool
	a.Roles, hasRoles = textSet(answer, "roles")
	a.Tools, hasTools = textSet(answer, "tools")
	for _, name := range a.Roles {
		a.roles = append(a.roles, g.registry.Roles[name])
	}
	if !whole || !hasRoles || !hasTools || slices.Contains(a.roles, nil) {
		return nil, misshapen("a user's roles and grants", answer)
	}
	if !a.unlimited {
		a.Registry = g.registry.Granted(a.roles)
	}
	return a, nil
}

func (a *Access) rolesThat(hold func(*registry.Role) bool) []*registry.Role {
	return slices.DeleteFunc(slices.Clone(a.roles), func(role *registry.Role) bool { return !hold(role) })
}

func (a *Access) rolesOn(server *registry.Server) []*registry.Role {
	return a.rolesThat(func(role *registry.Role) bool { return role.Covers(server) })
}

func rolesField(roles []*registry.Role) field {
	return list("roles", roles, func(role *registry.Role) *ast.Term { return roleTerm(role) })
}

func roleTerm(role *registry.Role, more ...field) *ast.Term {
	return object(append(more,
		text("name", role.Name), texts("tools", role.Tools), text("effect", role.Effect),
		flag("approve", role.Approve), flag("audit", role.Audit), flag("lock", role.Lock),
	)...)
}

func userField(user *identity.User, more ...field) field {
	signedIn := int64(0)
	if user.SignedIn.After(time.Unix(0, 0)) {
		// Past the year 2262 a count of nanoseconds would wrap around, perhaps to just now.
		signedIn = user.SignedIn.Sub(time.Unix(0, 0)).Nanoseconds()
	}
	return has("user", object(append(more,
		text("subject", user.Subject), text("name", user.Name), text("email", user.Email), texts("groups", user.Groups),
		has("signed_in_ns", ast.InternedTerm(signedIn)), text("acr", user.ACR), texts("amr", user.AMR), flag("static", user.Unattended()),
	)...))
}
