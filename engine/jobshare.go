package engine

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"time"

	"postern/engine/audit"
	"postern/engine/output"
	"postern/engine/remote"
	"postern/engine/result"
)

// This file keeps the jobs of a gateway's callers in the store, so that any replica can tell of them. For a job that
// its host keeps, that is only where it is. A task lives in one replica, which keeps an account of it under a lease.

const (
	renewEvery = time.Second
	jobLease   = 6 * time.Second
	// lookEvery is how often a replica that waits for another's task looks at the store.
	lookEvery = 200 * time.Millisecond
	// sharedOutput is how much of the end of each stream other replicas can read.
	sharedOutput = 32 << 10
)

// account is what other replicas know of a task.
type account struct {
	Answer *result.Answer `json:"answer,omitempty"` // once it has ended
	Output [2]ending      `json:"output"`
}

// ending is the end of a stream.
type ending struct {
	Text []byte `json:"text"`
	Size int64  `json:"size"` // of the whole
}

func endingOf(stream *output.Capture) ending {
	var text bytes.Buffer
	size := stream.CopySince(max(0, stream.Size()-sharedOutput), &text)
	return ending{text.Bytes(), size}
}

// copySince returns how much of what was wanted is not there.
func (e ending) copySince(from int64, to io.Writer) (missing int64) {
	start := e.Size - int64(len(e.Text))
	_, _ = to.Write(e.Text[min(max(from, start), e.Size)-start:]) // as in FollowJob
	return max(0, start-from)
}

func (f *fanOut) sharedJob(id, server string, started time.Time) audit.Job {
	return audit.Job{
		ID: id, Server: server, Owner: f.engine.subject(), Caller: f.call.Caller, Label: f.label(), Started: started,
		Expires: time.Now().Add(placeMemory),
	}
}

// tellStore logs a failure, since the job goes on regardless.
func (e *Engine) tellStore(tell func(*audit.Store) error) (told bool) {
	store, err := e.auditStore()
	if err == nil {
		err = tell(store)
	}
	if err != nil {
		e.options.Log.Error("other replicas were not told of a job", "error", err)
	}
	return err == nil
}

// shareHostJobs stores where a call's jobs are, before their id is handed out.
func (f *fanOut) shareHostJobs(answers []result.Answer) {
	if f.engine.user == nil || f.request.Follows != nil {
		return
	}
	for _, a := range answers {
		if a.Job == "" || f.engine.jobs.on(a.Servers[0], f.engine.jobOwner(""))[a.Job] != nil {
			continue
		}
		job := f.sharedJob(a.Job, a.Servers[0], time.Now().Add(-a.Duration))
		job.Ended = a.Status != result.Running && a.Status != result.Lost
		if !f.engine.tellStore(func(store *audit.Store) error { return store.PutJob(job, nil) }) {
			return // the hosts can still be asked
		}
	}
}

// shareTask stores a task before its id is handed out, and keeps that up to date until the end is stored.
func (f *fanOut) shareTask(t *task) {
	e := f.engine
	if e.user == nil {
		return
	}
	job := f.sharedJob(f.jobID, t.server, t.started)
	var stored *remote.Cursor // how much output the store knows of
	renew := func(store *audit.Store) error {
		job.Lease, job.Expires = time.Now().Add(jobLease), time.Now().Add(placeMemory)
		if sizes := (remote.Cursor{t.stdout.Size(), t.stderr.Size()}); stored == nil || *stored != sizes {
			if err := store.PutJob(job, t.account(nil)); err != nil {
				return err
			}
			stored = &sizes
		}
		stop, err := store.RenewJob(job)
		if stop {
			t.cancel(errStopped)
		}
		return err
	}
	finish := func(store *audit.Store) error {
		if t.answer.Job == job.ID { // a plain command, which its host now keeps
			job.Lease = time.Time{}
			return store.PutJob(job, t.account(nil))
		}
		job.Ended, job.Expires = true, time.Now().Add(jobMemory)
		return store.PutJob(job, t.account(e.lastWord(t.answer)))
	}
	e.tellStore(renew)
	e.background.Go(func() {
		for !t.ended() {
			select {
			case <-t.done:
			case <-time.After(renewEvery):
				e.tellStore(renew)
			}
		}
		for !e.tellStore(finish) && e.lifetime.Err() == nil {
			time.Sleep(renewEvery)
		}
	})
}

func (t *task) account(answer *result.Answer) []byte {
	return result.Encode(account{answer, [2]ending{endingOf(t.stdout), endingOf(t.stderr)}})
}

// lastWord is a task's answer for those who ask when this process may be gone.
func (e *Engine) lastWord(answer result.Answer) *result.Answer {
	answer.Stdout, answer.Stderr, answer.Reasons = nil, nil, slices.Clone(answer.Reasons)
	if e.lifetime.Err() != nil && !answer.Exited() {
		answer.Note("shutdown", "the gateway process that ran this job was shut down")
	}
	if answer.Status == result.Running {
		answer.Status = result.Lost
		answer.Note("lost", "the command that it had begun was left to the host, and no later step will run; action list shows that command")
	}
	return &answer
}

// findShared is FindJob by the store, which knows of all the servers even if this process has been asked about few.
func (e *Engine) findShared(id string) (servers []string, inReplicas bool) {
	jobs, _ := e.sharedJobs(func(store *audit.Store) ([]audit.Job, error) { // a call that follows will report a failure
		return store.FindJob(e.subject(), id, time.Now())
	})
	inReplicas = len(jobs) > 0
	for _, job := range jobs {
		servers, inReplicas = append(servers, job.Server), inReplicas && !job.Lease.IsZero() && !job.Lapsed(time.Now())
	}
	return servers, inReplicas
}

func (e *Engine) sharedJobs(read func(*audit.Store) ([]audit.Job, error)) ([]audit.Job, error) {
	if e.user == nil {
		return nil, nil
	}
	store, err := e.auditStore()
	if err != nil {
		return nil, err
	}
	return read(store)
}

func (v *Visit) sharedJobsHere() ([]audit.Job, error) {
	e := v.fan.engine
	return e.sharedJobs(func(store *audit.Store) ([]audit.Job, error) {
		return store.JobsOn(e.subject(), v.Server().Name, time.Now())
	})
}

// sharedJob returns nil if the store has no such job here, or knows it to have ended on the host.
func (v *Visit) sharedJob(id string) (*audit.Job, error) {
	jobs, err := v.sharedJobsHere()
	if i := slices.IndexFunc(jobs, func(job audit.Job) bool { return job.ID == id }); i >= 0 {
		return &jobs[i], nil
	}
	return nil, err
}

// noteEnd takes a job off the list of those that run, if what its host has just said of it shows that it does not.
func (e *Engine) noteEnd(job audit.Job, onHost []remote.JobInfo) {
	runs := slices.ContainsFunc(onHost, func(info remote.JobInfo) bool { return info.ID == job.ID && info.State == remote.Running })
	if job.Lease.IsZero() && !runs {
		e.tellStore(func(store *audit.Store) error { return store.EndJob(job) })
	}
}

// latest is a task's answer as far as the store can tell, with its output.
func (v *Visit) latest(job audit.Job) (a account, _ error) {
	store, err := v.fan.engine.auditStore()
	if err != nil {
		return a, err
	}
	stored, err := store.JobAccount(job)
	if err := cmp.Or(err, json.Unmarshal(stored, &a)); err != nil || a.Answer != nil {
		return a, err
	}
	if a.Answer = new(v.Answer(result.Running)); job.Lapsed(time.Now()) {
		a.Answer.Status = result.Lost
		a.Answer.Note("lost", "the gateway process that ran this job has gone silent and left no result, so it may have done "+
			"part of its work, or still be at it; check the host before repeating it")
	}
	return a, nil
}

// followShared is followTask for the task of another replica, or of an earlier process.
func (v *Visit) followShared(ctx context.Context, job audit.Job, query remote.JobQuery, stdout, stderr io.Writer) result.Answer {
	wait := query.Wait
	if query.Action == remote.StopJob {
		wait = v.Patience(time.Minute)
		if !v.fan.engine.tellStore(func(store *audit.Store) error { return store.AskToStop(job) }) {
			return v.storeFailed(query)
		}
	}
	waiting, cancel := context.WithTimeout(ctx, wait)
	defer cancel()
	for !job.Ended && time.Now().Before(job.Lease) && waiting.Err() == nil {
		select {
		case <-waiting.Done():
		case <-time.After(lookEvery):
		}
		now, _ := v.sharedJob(job.ID)
		if now == nil {
			return v.storeFailed(query)
		}
		job = *now
	}
	a, err := v.latest(job)
	if err != nil {
		return v.storeFailed(query)
	}
	answer, cursor := *a.Answer, query.Cursor
	var missing int64
	for i, to := range []io.Writer{stdout, stderr} {
		missing += a.Output[i].copySince(cursor[i], to)
		cursor[i] = max(cursor[i], a.Output[i].Size) // the account may be behind what the job's own replica has given out
	}
	if missing > 0 {
		answer.Note("gap", fmt.Sprintf("%d bytes of earlier output are left out: only the gateway process that ran the job has them", missing))
	}
	answer.Job, answer.Cursor = job.ID, cursor.String()
	return answer
}

func (v *Visit) storeFailed(query remote.JobQuery) result.Answer {
	return onlyRequestFailed(v.Answer(result.Unreachable, result.Reason{Rule: "store", Message: "the gateway's store did not answer"}), query)
}
