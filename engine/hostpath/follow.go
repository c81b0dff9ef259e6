package hostpath

import (
	"bytes"
	"context"
	_ "embed"
	"fmt"
	"io"
	"strings"
	"sync"

	"postern/engine"
	"postern/engine/gate"
	"postern/engine/result"
	"postern/engine/shell"
)

//go:embed locate.sh
var locateSource string

var locateScript = sync.OnceValue(func() string { return shell.Compact(locateSource) })

// How locate.sh says that a path resolves elsewhere: this status, and on stderr this marker, the path and a NUL.
const (
	movedStatus = 113
	movedMarker = "\x00elsewhere\x00"
)

// mostJudgements leaves room for a link that is replaced once while we look.
const mostJudgements = 3

// Locate is the start of a script that acts on a clean path. After it, $p_path is absolute and, below the account's
// home, leads through no link; it need not exist. `p_missing` tests for that, `p_fail MESSAGE` ends the script with
// status 1, and the profile's aliases and options are off. Under sudo, "~" is still the account's home.
func Locate(path string, sudo bool) string { return locate(path, sudo, "") }

// LocateItself is Locate for an action that does not follow a link at the end of the path.
func LocateItself(path string, sudo bool) string { return locate(path, sudo, "1") }

func locate(path string, sudo bool, itself string) string {
	elevated := ""
	if sudo {
		elevated = "1"
	}
	return fmt.Sprintf("p_given=%s p_sudo=%s p_itself=%s\n%s", shell.Quote(path), elevated, itself, locateScript())
}

// Action is what a tool does with one path.
type Action struct {
	// Build makes the call for a clean path. The script begins with Locate, and the Typed is Contained.
	Build func(path string) (gate.Command, *gate.Typed)
	// Perform runs the visit's permitted script with the visit's Stderr, and returns a failure's answer as it got it.
	// It is called again if the path resolves elsewhere.
	Perform func(ctx context.Context, visit *engine.Visit, path string) result.Answer
}

// On completes a request with the action on a clean path.
func (a Action) On(path string, request engine.Request) engine.Request {
	request.Command, request.Typed = a.Build(path)
	request.Perform = func(ctx context.Context, visit *engine.Visit) result.Answer { return Follow(ctx, visit, path, a) }
	return request
}

// Follow performs an action in a visit that was permitted for action.Build(path). If the host says that the path
// resolves elsewhere, that path is judged and acted on in its place.
func Follow(ctx context.Context, visit *engine.Visit, path string, action Action) result.Answer {
	if refusal, lacks := visit.LacksShell(); lacks {
		return refusal
	}
	answer, resolved := attempt(ctx, visit, path, action)
	for judged := 1; resolved != ""; judged++ {
		if judged == mostJudgements {
			return visit.Answer(result.Failed, result.Reason{
				Rule: "resolved", Message: Show(path) + " resolves somewhere else each time, so nothing was touched; try again",
			})
		}
		current := resolved
		command, typed := action.Build(current)
		next, refusal := visit.Then(ctx, command, typed)
		if answer, resolved = refusal, ""; next != nil {
			answer, resolved = attempt(ctx, next, current, action)
		}
		answer.Note("resolved", fmt.Sprintf("%s resolves to %s, and was judged as that", Show(path), Show(current)))
	}
	return answer
}

// attempt returns the action's answer, or the path to judge in its place.
func attempt(ctx context.Context, visit *engine.Visit, path string, action Action) (result.Answer, string) {
	stderr := &markerFilter{out: visit.Stderr}
	filtered := *visit
	filtered.Stderr = stderr
	answer := action.Perform(ctx, &filtered, path)

	rest, marked := strings.CutPrefix(string(stderr.held), movedMarker)
	resolved, _, whole := strings.Cut(rest, "\x00")
	if marked && whole && answer.ExitCode == movedStatus {
		if resolved, err := Clean(Show(resolved)); err == nil {
			return answer, resolved
		}
	}
	_ = stderr.release() // the answer stands even if its stderr cannot be shown
	return answer, ""
}

// markerFilter passes a stream on, but holds back what follows a NUL while that could be the marker.
type markerFilter struct {
	out  io.Writer
	held []byte
}

func (f *markerFilter) Write(p []byte) (int, error) {
	plain := 0
	if len(f.held) == 0 {
		if plain = bytes.IndexByte(p, 0); plain < 0 {
			return f.out.Write(p)
		}
		if n, err := f.out.Write(p[:plain]); err != nil {
			return n, err
		}
	}
	if f.held = append(f.held, p[plain:]...); len(f.held) > 2*longest {
		return len(p), f.release()
	}
	return len(p), nil
}

func (f *markerFilter) release() (err error) {
	if len(f.held) > 0 {
		_, err = f.out.Write(f.held)
	}
	f.held = nil
	return err
}
