package transfer

import (
	"context"
	"slices"
	"sync"

	"postern/engine"
	"postern/engine/gate"
	"postern/engine/result"
)

// screenBatch is how many paths are judged at once, well within what one call may hold.
const screenBatch = 128

// builder makes the call for a clean path, standing for what is done to the given paths.
type builder func(remote string, touched ...string) (gate.Command, *gate.Typed)

// screen asks the policy about each path in a tree, so that naming a folder gets round no rule about what is in it.
// It calls refused, for as long as that returns true, with the index and answer of each path that may not be touched.
func screen(ctx context.Context, visit *engine.Visit, build builder, remote string, paths []string, refused func(int, result.Answer) bool) {
	would := func(touched ...string) result.Answer {
		command, typed := build(remote, touched...)
		return visit.Would(ctx, command, typed)
	}
	// The transfer is under way, so whatever was asked about the tree as a whole has been approved.
	approved := sync.OnceValue(func() []result.Reason { return would(remote).Reasons })
	isNew := func(reason result.Reason) bool {
		return !slices.ContainsFunc(approved(), func(r result.Reason) bool { return r.Rule == reason.Rule })
	}
	var judge func(from, to int) bool
	judge = func(from, to int) bool {
		switch answer := would(paths[from:to]...); {
		case answer.Verdict == gate.Allow, answer.Verdict == gate.Ask && !slices.ContainsFunc(answer.Reasons, isNew):
			return true
		case to-from == 1:
			return refused(from, answer)
		}
		middle := (from + to) / 2
		return judge(from, middle) && judge(middle, to)
	}
	for from := 0; from < len(paths) && judge(from, min(from+screenBatch, len(paths))); from += screenBatch {
	}
}
