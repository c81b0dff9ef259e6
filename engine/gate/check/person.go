package check

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"postern/engine/gate"
	"postern/engine/identity"
	"postern/engine/registry"
	"postern/engine/result"
)

// Person describes a gateway's caller, as an operator does to try the roles.
type Person struct {
	User   string // a subject, a verified email address, or token:NAME
	Groups []string

	// Left alone, these describe a sign-in that is just good enough.
	SignInSeconds int // how long ago
	ACR           string
	AMR           []string
}

// Identity is the person calling at a time, or nil if none is described.
func (p Person) Identity(reg *registry.Registry, at time.Time) (*identity.User, error) {
	user := &identity.User{Subject: strings.TrimSpace(p.User), ACR: p.ACR, AMR: p.AMR}
	for _, group := range p.Groups {
		user.Groups = append(user.Groups, strings.TrimSpace(group))
	}
	switch name, named := strings.CutPrefix(user.Subject, identity.TokenSubject+":"); {
	case user.Subject == "" && len(p.Groups) > 0:
		user.Subject = "someone"
	case user.Subject == "" && (p.SignInSeconds != 0 || p.ACR != "" || len(p.AMR) > 0):
		return nil, errors.New("a sign-in is a gateway caller's; give a user or groups too")
	case user.Subject == "":
		return nil, nil
	case named && reg.Gateway.Tokens[name] == nil:
		return nil, fmt.Errorf("no token is named %q under gateway.tokens", name)
	case named:
		user.Groups = append(user.Groups, reg.Gateway.Tokens[name].Groups...)
		user.Person = reg.Gateway.Tokens[name].Person
	case strings.Contains(user.Subject, "@"):
		user.Email = user.Subject
	}
	if user.Name, user.Static = user.Subject, identity.IsTokenSubject(user.Subject); user.Unattended() {
		return user, nil
	}
	user.SignedIn = at.Add(-time.Duration(p.SignInSeconds) * time.Second)
	if strong := reg.Gateway.StrongSignIn; p.ACR == "" && len(p.AMR) == 0 {
		user.ACR, user.AMR = strings.Join(strong.ACR[:min(1, len(strong.ACR))], ""), strong.AMR
	}
	return user, nil
}

// WriteAccess says what each of a user's roles grants.
func WriteAccess(ctx context.Context, g *gate.Gate, user *identity.User, out io.Writer) error {
	access, err := g.Access(ctx, user)
	if err != nil {
		return err
	}
	var text strings.Builder
	switch {
	case len(access.Tools) == 0:
		fmt.Fprintf(&text, "%s holds no role, so nothing is granted\n", user.Subject)
	case len(access.Roles) == 0:
		fmt.Fprintf(&text, "the registry has no roles, so %s has every tool under the servers' own policies\n", user.Subject)
	}
	for _, name := range access.Roles {
		role := access.Registry.Roles[name]
		own := access.Registry.Granted([]*registry.Role{role})
		places := slices.AppendSeq(slices.Collect(maps.Keys(own.Servers)), maps.Keys(own.Networks))
		slices.SortFunc(places, registry.CompareNames)
		where := "no server"
		if len(places) > 0 {
			where = result.Ranges(places)
		}
		fmt.Fprintf(&text, "role %s: %s; on %s\n", name, role.Summary(), where)
	}
	_, err = io.WriteString(out, text.String())
	return err
}
