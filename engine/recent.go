package engine

import (
	"hash/maphash"
	"slices"
	"sync"
	"time"

	"postern/engine/gate"
	"postern/engine/registry"
	"postern/engine/result"
)

const (
	// What is remembered, of how many callers and for how long.
	recentCallers = 256
	recentCalls   = 32
	recentServers = 16 // a call to more than these is already a fan-out
	recentFor     = 10 * time.Minute

	// A caller hears a hint freshHints times, and after that once in hintPause calls.
	freshHints = 3
	hintPause  = 50
)

// recentTable remembers just enough of each caller's last calls for hints. It holds no command text.
type recentTable struct {
	mu      sync.Mutex
	seed    maphash.Seed
	callers map[string]*recentCaller
}

type recentCaller struct {
	calls  []recentCall // oldest first
	count  int
	seen   time.Time
	hinted map[string]hinted
}

type recentCall struct {
	at      time.Time
	command uint64
	servers []string
	job     string // that it left running
}

type hinted struct{ times, lastCall int }

func recentKey(call gate.Call) string {
	if call.User != nil {
		return "\x00" + call.User.Subject // no local caller's name starts so
	}
	return call.Caller
}

// before tells what the caller did ahead of a call to these servers.
func (t *recentTable) before(call gate.Call, servers []*registry.Server) (recent gate.Recent) {
	t.mu.Lock()
	defer t.mu.Unlock()
	caller := t.callers[recentKey(call)]
	if caller == nil || call.Typed != nil {
		return recent
	}
	for rule, told := range caller.hinted {
		if told.times >= freshHints && caller.count-told.lastCall < hintPause {
			recent.Heard = append(recent.Heard, rule)
		}
	}
	command := t.digest(call)
	for _, earlier := range caller.calls {
		for _, name := range earlier.servers {
			selected := slices.ContainsFunc(servers, func(s *registry.Server) bool { return s.Name == name })
			switch {
			case selected && earlier.job != "":
				recent.Job = earlier.job
			case !selected && earlier.command == command && call.Time.Sub(earlier.at) < recentFor && !slices.Contains(recent.Servers, name):
				recent.Servers = append(recent.Servers, name)
			}
		}
	}
	return recent
}

// note remembers a call, by its answers on each server and the hints that it was given.
func (t *recentTable) note(call gate.Call, answers []result.Answer, hints []gate.Hint) {
	t.mu.Lock()
	defer t.mu.Unlock()
	caller := t.caller(recentKey(call))
	caller.count++
	caller.seen = call.Time
	for _, hint := range hints {
		caller.hinted[hint.Rule] = hinted{caller.hinted[hint.Rule].times + 1, caller.count}
	}
	for i, earlier := range caller.calls {
		if earlier.job != "" && slices.ContainsFunc(answers, func(a result.Answer) bool { return a.Job == earlier.job && a.Exited() }) {
			caller.calls[i].job = ""
		}
	}
	if call.Typed != nil || len(answers) > recentServers {
		return
	}
	made := recentCall{at: call.Time, command: t.digest(call)}
	for _, answer := range answers {
		if answer.Stdout == nil { // it did not run
			continue
		}
		if made.servers = append(made.servers, answer.Servers[0]); answer.Status == result.Running {
			made.job = answer.Job
		}
	}
	caller.calls = append(caller.calls[max(0, len(caller.calls)+1-recentCalls):], made)
}

// caller makes room for a new one by forgetting the one who has been quiet longest.
func (t *recentTable) caller(name string) *recentCaller {
	if t.callers == nil {
		t.callers, t.seed = map[string]*recentCaller{}, maphash.MakeSeed()
	}
	if t.callers[name] == nil {
		if len(t.callers) == recentCallers {
			var quietest string
			for other, caller := range t.callers {
				if t.callers[quietest] == nil || caller.seen.Before(t.callers[quietest].seen) {
					quietest = other
				}
			}
			delete(t.callers, quietest)
		}
		t.callers[name] = &recentCaller{hinted: map[string]hinted{}}
	}
	return t.callers[name]
}

func (t *recentTable) digest(call gate.Call) uint64 {
	c := call.Command
	return maphash.Comparable(t.seed, struct {
		script, cwd, container string
		sudo                   bool
	}{c.Script, c.Cwd, c.Container, c.Sudo})
}
