package engine

import (
	"context"
	"slices"
	"time"

	"postern/engine/audit"
	"postern/engine/gate"
	"postern/engine/registry"
)

// This file is what people read on a gateway's page, as far as their roles let them. None of it dials a server.

// Trail is Store.Search over the records that the user may read: their own, or with the audit right everyone's.
func (e *Engine) Trail(ctx context.Context, filter audit.Filter, before int64, count int) ([]audit.Record, error) {
	o, err := e.overseer()
	if err != nil {
		return nil, err
	}
	if !o.grants.Audit {
		filter.Of = o.user
	}
	return o.store.Search(ctx, filter, before, count)
}

// RunningJobs returns those that were running when last seen, oldest first: the user's own on their servers, or with
// the audit right everyone's.
func (e *Engine) RunningJobs() ([]audit.Job, error) {
	o, err := e.overseer()
	if err != nil {
		return nil, err
	}
	jobs, err := o.store.RunningJobs(time.Now())
	if o.grants.Audit {
		return jobs, err
	}
	return slices.DeleteFunc(jobs, func(job audit.Job) bool {
		if job.Owner != o.user.Subject {
			return true
		}
		_, err := o.registry.Match(job.Server, nil)
		return err != nil
	}), err
}

// Locked names those of the servers on which a lock denies changes.
func (e *Engine) Locked(servers []*registry.Server) ([]string, error) {
	locks, err := e.locks()
	return namesWhere(servers, func(server *registry.Server) bool {
		return slices.ContainsFunc(locks, func(lock gate.Lock) bool { return lock.Covers(server) })
	}), err
}
