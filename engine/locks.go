package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"postern/engine/audit"
	"postern/engine/gate"
	"postern/engine/identity"
	"postern/engine/registry"
	"postern/engine/result"
)

const maxLockNotices = 5

// ErrLocked is why a locked user can do nothing.
var ErrLocked = errors.New("the operator has locked your access")

// storedLocks reads the store each time, so that a lock holds at once in every process.
func (e *Engine) storedLocks() ([]audit.Lock, error) {
	store, err := e.auditStore()
	if err != nil {
		return nil, unrecorded(err)
	}
	stored, err := store.Locks(time.Now())
	if err != nil {
		return nil, fmt.Errorf("nothing ran, because the locks could not be read: %w", err)
	}
	return stored, nil
}

// lockOn returns an ErrLocked if one of the locks is on the user.
func lockOn(user *identity.User, locks []audit.Lock) error {
	i := slices.IndexFunc(locks, func(lock audit.Lock) bool { return user.Is(lock.User) || slices.Contains(lock.Subjects, user.Subject) })
	if i < 0 {
		return nil
	}
	term := "further notice"
	if !locks[i].Until.IsZero() {
		term = locks[i].Until.UTC().Format(time.RFC3339)
	}
	return fmt.Errorf("%w until %s (%.200q); do not look for a way round", ErrLocked, term, cmp.Or(locks[i].Reason, "no reason given"))
}

// locks gives those on servers.
func (e *Engine) locks() (locks []gate.Lock, _ error) {
	stored, err := e.storedLocks()
	for _, lock := range stored {
		if lock.User == "" {
			locks = append(locks, gate.Lock{Reason: lock.Reason, Until: lock.Until, Covers: covers(lock)})
		}
	}
	return locks, err
}

func covers(lock audit.Lock) func(*registry.Server) bool {
	selects := registry.Selects(lock.Selector)
	return func(server *registry.Server) bool {
		return lock.User == "" && (slices.Contains(lock.Servers, server.Name) || selects(server))
	}
}

func namesWhere(servers []*registry.Server, holds func(*registry.Server) bool) (names []string) {
	for _, server := range servers {
		if holds(server) {
			names = append(names, server.Name)
		}
	}
	return names
}

// LockNotices tells of the locks on some servers, so that a caller can know before trying a change.
func (e *Engine) LockNotices(servers []*registry.Server) (notices []string) {
	locks, _ := e.locks() // if the store is broken, the first call that needs it says so
	for _, lock := range locks {
		if names := namesWhere(servers, lock.Covers); len(names) > 0 {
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
