package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"postern/engine/gate"
	"postern/engine/registry"
	"postern/engine/result"
)

const maxLockNotices = 5

// locks reads the store each time, so that a lock holds at once in every process.
func (e *Engine) locks() ([]gate.Lock, error) {
	store, err := e.auditStore()
	if err != nil {
		return nil, unrecorded(err)
	}
	stored, err := store.Locks(time.Now())
	if err != nil {
		return nil, fmt.Errorf("nothing ran, because the locks could not be read: %w", err)
	}
	var locks []gate.Lock
	for _, lock := range stored {
		selects := registry.Selects(lock.Selector)
		locks = append(locks, gate.Lock{Reason: lock.Reason, Until: lock.Until, Covers: func(server *registry.Server) bool {
			return slices.Contains(lock.Servers, server.Name) || selects(server)
		}})
	}
	return locks, nil
}

// LockNotices tells of the locks on some servers, so that a caller can know before trying a change.
func (e *Engine) LockNotices(servers []*registry.Server) (notices []string) {
	locks, _ := e.locks() // if the store is broken, the first call that needs it says so
	for _, lock := range locks {
		var names []string
		for _, server := range servers {
			if lock.Covers(server) {
				names = append(names, server.Name)
			}
		}
		if len(names) > 0 {
			notices = append(notices, fmt.Sprintf("the operator has locked changes on %.200s: %.200s", result.Ranges(names), cmp.Or(lock.Reason, "no reason given")))
		}
	}
	return notices[:min(len(notices), maxLockNotices)]
}

// lockedOut gives the refusal of a change that has been locked since it was judged.
func (f *fanOut) lockedOut(ctx context.Context, permit *gate.Permit) (refusal result.Answer, locked bool) {
	if permit.Effect() == gate.EffectRead {
		return result.Answer{}, false
	}
	locks, err := f.engine.locks()
	if err == nil {
		err = permit.Holds(ctx, locks)
	}
	if denial, ok := errors.AsType[*gate.Refusal](err); ok {
		return withoutOutput(permit.Server(), result.Denied, reasons(denial.Reasons)...), true
	}
	if err != nil {
		return withoutOutput(permit.Server(), result.Skipped, result.Reason{Rule: "not-started", Message: err.Error()}), true
	}
	return result.Answer{}, false
}
