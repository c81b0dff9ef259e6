package approval

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"slices"

	"postern/engine/gate"
)

// digest gives different values different results: Go's syntax keeps every byte, marks where each text ends, and
// sorts a map's keys.
func digest(values ...any) string {
	hash := sha256.New()
	fmt.Fprintf(hash, "%#v", values)
	return hex.EncodeToString(hash.Sum(nil))
}

// Binding is the same only for the same caller, tool, arguments, command, servers and policy.
func (q Question) Binding(revision string) string {
	var servers []string
	for _, d := range q.Steps[0].Decisions {
		servers = append(servers, d.Server.Name)
	}
	return digest(q.Caller, q.Subject, q.Tool, q.Arguments, q.Steps[0].Digest(), servers, revision)
}

// Digest identifies what a step does. A typed tool's own script is left out, as it is from the judgement.
func (s Step) Digest() string {
	command := s.Call.Judged()
	if typed := s.Call.Typed; typed != nil {
		return digest(s.Call.Tool, command, typed.Words, typed.Actions)
	}
	return digest(s.Call.Tool, command)
}

// Grants has a key for each server that asks, by its name. The key holds the rules that ask, so that an approval
// does not answer one that has begun to apply since.
func (s Step) Grants() map[string]string {
	grants, step := map[string]string{}, ""
	for _, d := range s.Decisions {
		if d.Verdict != gate.Ask {
			continue
		}
		if step == "" {
			step = s.Digest()
		}
		grants[d.Server.Name] = digest(step, d.Server.Name, d.Rules())
	}
	return grants
}

// Serves reports whether a typed call's approval covers the step on a server. The step must only look at what the call
// acts on, or be the other form that was shown with it, and no rule may ask about it that did not ask about the call.
func (s Step) Serves(call Step, server string) bool {
	typed, approved := s.Call.Typed, call.Call.Typed
	if typed == nil || approved == nil || !slices.Equal(typed.Words, approved.Words) {
		return false
	}
	own, whole := s.on(server), call.on(server)
	looks := own.Effect == gate.EffectRead && whole.Effect != gate.EffectRead
	wasShown := approved.Otherwise != "" && typed.StandsFor == approved.Otherwise && own.Effect == whole.Effect
	return (looks || wasShown) && (call.Call.Command.Sudo || !s.Call.Command.Sudo) &&
		!slices.ContainsFunc(own.Rules(), func(rule string) bool { return !slices.Contains(whole.Rules(), rule) })
}

func (s Step) on(server string) gate.Decision {
	if i := slices.IndexFunc(s.Decisions, func(d gate.Decision) bool { return d.Server.Name == server }); i >= 0 {
		return s.Decisions[i]
	}
	return gate.Decision{}
}

// Within reports whether approving another step would approve all of this one.
func (s Step) Within(other Step) bool {
	wider := slices.Collect(maps.Values(other.Grants()))
	for _, key := range s.Grants() {
		if !slices.Contains(wider, key) {
			return false
		}
	}
	return true
}
