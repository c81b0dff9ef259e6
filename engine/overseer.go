package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"postern/engine/audit"
	"postern/engine/gate"
	"postern/engine/identity"
	"postern/engine/registry"
)

// This file is what people do on a gateway's page: answer requests, and set and lift locks.

// StepUpError is a refusal that a new sign-in would lift.
type StepUpError struct {
	*gate.Refusal
	Challenge identity.Challenge
}

// Unwrap gives the refusal.
func (e *StepUpError) Unwrap() error { return e.Refusal }

// Pending is a request that waits for an answer. Its Review is never nil.
type Pending struct {
	*audit.Request
	// Refusal is why this user may not approve it now, or nil: a *gate.Refusal, which may be a *StepUpError.
	// Whoever can see a request may refuse it.
	Refusal error
}

// overseer is a user on the page, under one configuration.
type overseer struct {
	*config
	user  *identity.User
	store *audit.Store
}

func (e *Engine) overseer() (*overseer, error) {
	if e.user == nil {
		return nil, errors.New("only a signed-in user can do this; at a terminal, use `postern approve` and `postern lock`")
	}
	if err := e.checkStanding(); err != nil {
		return nil, err
	}
	config, _, err := e.configuration()
	if err != nil {
		return nil, err
	}
	store, err := e.auditStore()
	return &overseer{config, e.user, store}, err
}

func (o *overseer) may(ctx context.Context, act gate.Act) error {
	err := o.gate.JudgeAct(ctx, o.user, act, time.Now())
	if refusal, ok := errors.AsType[*gate.Refusal](err); ok && refusal.Reasons[0].Rule == gate.RuleStepUp {
		return &StepUpError{refusal, o.gate.Challenge()}
	}
	return err
}

// Pending returns the user's own requests and those that their roles may answer, oldest first.
func (e *Engine) Pending(ctx context.Context) ([]Pending, error) {
	o, err := e.overseer()
	if err != nil {
		return nil, err
	}
	ids, err := o.store.Waiting(time.Now())
	var all []Pending
	for _, id := range ids {
		if request, err := o.request(ctx, id); err == nil { // otherwise it is not theirs, or has just gone
			all = append(all, request)
		}
	}
	return all, err
}

// PendingRequest returns one of those that Pending does.
func (e *Engine) PendingRequest(ctx context.Context, id string) (Pending, error) {
	o, err := e.overseer()
	if err != nil {
		return Pending{}, err
	}
	return o.request(ctx, id)
}

// ErrNoRequest is the same for a request that is gone and for one that the user may not know of.
var ErrNoRequest = errors.New("no such request is waiting for you: it has been answered, has expired, is for others to answer, " +
	"or was made before the registry or policy changed")

func (o *overseer) request(ctx context.Context, id string) (Pending, error) {
	request, err := o.store.Pending(id, time.Now())
	if err != nil || request.Review == nil || request.Review.Revision != o.gate.Revision() {
		return Pending{}, ErrNoRequest
	}
	// A change runs on all of its servers or none, so an approval reaches those that did not ask as well.
	act := gate.Act{Action: gate.ActRefuse, Requester: request.Subject, RequesterNames: request.Names}
	for _, named := range request.Review.Steps[0].Servers {
		servers, err := o.registry.Match(named.Name, nil)
		if err != nil {
			return Pending{}, ErrNoRequest
		}
		act.Servers = append(act.Servers, servers...)
	}
	if o.may(ctx, act) != nil {
		return Pending{}, ErrNoRequest
	}
	act.Action = gate.ActApprove
	return Pending{request, o.may(ctx, act)}, nil
}

// Answer approves or refuses a request.
func (e *Engine) Answer(ctx context.Context, requestID string, approve bool) error {
	o, err := e.overseer()
	if err != nil {
		return err
	}
	pending, err := o.request(ctx, requestID)
	state := audit.Refused
	if approve && err == nil {
		state, err = audit.Approved, pending.Refusal
	}
	if err != nil {
		e.RecordRefusal(Call{Tool: "answer", Arguments: map[string]any{"id": requestID, "approve": approve}}, err)
		return err
	}
	pending.AnsweredBy = &identity.User{Subject: o.user.Subject, Name: o.user.Name, Email: o.user.Email}
	return o.store.Answer(pending.Request, state, o.user.Caller(), time.Now())
}

// Locks returns the locks in force, as far as the user may know of them.
func (e *Engine) Locks(ctx context.Context) ([]audit.Lock, error) {
	o, err := e.overseer()
	if err != nil {
		return nil, err
	}
	locks, err := o.store.Locks(time.Now())
	if o.grants.Audit || o.may(ctx, gate.Act{Action: gate.ActLock}) == nil {
		return locks, err
	}
	var known []audit.Lock
	for _, lock := range locks {
		if lock.User == "" && lock.Selector == "" {
			known = append(known, lock)
		} else if names := namesWhere(o.registry.Sorted(), covers(lock)); len(names) > 0 {
			lock.Servers, lock.Selector = names, strings.Join(names, ",")
			known = append(known, lock)
		}
	}
	return known, err
}

// Lock takes the User or Selector, Reason and Until of a lock, and puts it in force. With neither it locks every server.
func (e *Engine) Lock(ctx context.Context, wanted audit.Lock) (audit.Lock, error) {
	o, err := e.overseer()
	if err != nil {
		return audit.Lock{}, err
	}
	lock := audit.Lock{
		ID: audit.NewID(), User: strings.TrimSpace(wanted.User), Selector: strings.TrimSpace(wanted.Selector),
		Reason: wanted.Reason, Until: wanted.Until.UTC(), By: o.user.Caller(),
	}
	if err := o.permitLock(ctx, &lock); err != nil {
		e.RecordRefusal(Call{Tool: gate.ActLock, Arguments: map[string]any{"user": lock.User, "server": lock.Selector}}, err)
		return audit.Lock{}, err
	}
	if lock.User != "" {
		lock.Subjects = o.store.SubjectsOf(ctx, lock.User)
	}
	return lock, o.store.Lock(lock, time.Now())
}

func (o *overseer) permitLock(ctx context.Context, lock *audit.Lock) error {
	everywhere := o.may(ctx, gate.Act{Action: gate.ActLock})
	switch {
	case lock.User != "" && lock.Selector != "":
		return errors.New("a lock is on a user or on servers; give one of the two")
	case lock.Selector == "":
		return everywhere
	}
	servers, err := o.registry.Match(lock.Selector, nil)
	if err != nil {
		return err
	}
	if lock.Servers = serverNames(servers); everywhere == nil {
		return nil
	}
	// A glob would go on to cover servers that are not this user's. A selector of only commas names them all.
	if lock.Selector = strings.Join(lock.Servers, ","); len(servers) == 0 {
		return everywhere
	}
	return o.may(ctx, gate.Act{Action: gate.ActLock, Servers: servers})
}

// Unlock lifts the lock with an id.
func (e *Engine) Unlock(ctx context.Context, id string) error {
	o, err := e.overseer()
	if err != nil {
		return err
	}
	if err := o.permitUnlock(ctx, id); err != nil {
		e.RecordRefusal(Call{Tool: gate.ActUnlock, Arguments: map[string]any{"id": id}}, err)
		return err
	}
	_, err = o.store.Unlock(id, o.user.Caller(), time.Now())
	return err
}

func (o *overseer) permitUnlock(ctx context.Context, id string) error {
	locks, err := o.store.Locks(time.Now())
	if err != nil {
		return err
	}
	i := slices.IndexFunc(locks, func(lock audit.Lock) bool { return lock.ID == id })
	if i < 0 {
		return fmt.Errorf("no lock has the id %.40q; it has ended or been lifted", id)
	}
	// Only a list of the user's own servers is theirs alone. Anything else may cover others, now or later.
	act := gate.Act{Action: gate.ActUnlock}
	if lock := locks[i]; lock.User == "" && lock.Selector != "" && lock.Selector == strings.Join(lock.Servers, ",") {
		act.Servers, _ = o.registry.Match(lock.Selector, nil)
	}
	return o.may(ctx, act)
}

func serverNames(servers []*registry.Server) (names []string) {
	for _, server := range servers {
		names = append(names, server.Name)
	}
	return names
}
