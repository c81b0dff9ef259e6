package engine

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"time"

	"postern/engine/gate"
	"postern/engine/remote"
	"postern/engine/result"
)

// heartbeat is how often a waiting caller is told that the job is still running.
const heartbeat = 2 * time.Second

// FindJob returns the servers on which a job is known to be, and whether postern
// runs the job itself, so that no host need be asked.
func (e *Engine) FindJob(id, caller string) (servers []string, local bool) {
	if servers, local = e.findShared(id); servers != nil {
		return servers, local
	}
	return e.jobs.find(e.jobKey(id), e.jobOwner(caller))
}

// ListJobs returns the jobs that the host keeps and those that postern runs
// there, oldest first. The visit's permit must be for the list query's script.
func (v *Visit) ListJobs(ctx context.Context) ([]remote.JobInfo, result.Answer) {
	e := v.fan.engine
	shared, storeErr := v.sharedJobsHere() // first, so that the host knows of every one
	report := v.fan.seat.runner.QueryJobs(ctx, v.permit, remote.JobQuery{Action: remote.ListJobs})
	jobs, answer := report.Jobs, v.Describe(ctx, report.Outcome)
	lacks := func(id string) bool {
		return !slices.ContainsFunc(jobs, func(job remote.JobInfo) bool { return job.ID == id })
	}
	for id, t := range e.jobs.on(v.Server().Name, e.jobOwner(v.fan.call.Caller)) {
		if lacks(id) {
			jobs = append(jobs, jobInfo(id, t.label, t.started, v.answerSoFar(t)))
		}
	}
	for _, job := range shared {
		if answer.Status == result.OK {
			e.noteEnd(job, report.Jobs)
		}
		if job.Lease.IsZero() || !lacks(job.ID) {
			continue
		}
		latest, err := v.latest(job)
		if storeErr = cmp.Or(storeErr, err); err == nil {
			jobs = append(jobs, jobInfo(job.ID, job.Label, job.Started, *latest.Answer))
		}
	}
	if storeErr != nil {
		answer.Note("store", "the gateway's store did not answer, so jobs that another replica runs may be missing")
	}
	slices.SortStableFunc(jobs, func(a, b remote.JobInfo) int { return a.Started.Compare(b.Started) })
	return jobs, answer
}

func jobInfo(id, label string, started time.Time, answer result.Answer) remote.JobInfo {
	job := remote.JobInfo{ID: id, Label: label, Started: started, ExitCode: answer.ExitCode, Signal: answer.Signal}
	switch answer.Status {
	case result.Running:
		job.State = remote.Running
	case result.OK, result.Failed:
		job.State = remote.Exited
	case result.TimedOut:
		job.State = remote.Stopped
	default:
		job.State = remote.Lost
	}
	return job
}

func (v *Visit) answerSoFar(t *task) result.Answer {
	if !t.ended() {
		return v.Answer(result.Running)
	}
	answer := t.answer
	answer.Servers, answer.Reasons = slices.Clone(answer.Servers), slices.Clone(answer.Reasons)
	return answer
}

func (t *task) ended() bool {
	select {
	case <-t.done:
		return true
	default:
		return false
	}
}

// leftToHost is true of a change that started after its call had answered, and was then detached or lost its link.
func (t *task) leftToHost() bool {
	return t.keepable && t.ended() && (t.answer.Status == result.Running || t.answer.Status == result.Lost)
}

// FollowJob polls, awaits or stops a job, and writes its output from the query's
// cursor on. The answer is the job's own. The visit's permit must be for the
// query's script, unless FindJob said that the job is local.
func (v *Visit) FollowJob(ctx context.Context, query remote.JobQuery, stdout, stderr io.Writer) (answer result.Answer, found bool) {
	if query.Action == remote.WaitJob {
		defer v.beat(query.ID)()
	}
	// A stop that was judged as that of a task must not go to the host.
	stopsTask := query.Action == remote.StopJob && v.permit.Effect() == gate.EffectRead
	t := v.fan.engine.jobs.on(v.Server().Name, v.fan.engine.jobOwner(v.fan.call.Caller))[query.ID]
	if t != nil && (!t.leftToHost() || stopsTask) {
		return v.followTask(ctx, t, query, stdout, stderr), true
	}
	shared, err := v.sharedJob(query.ID)
	if err != nil {
		return v.storeFailed(query), true
	}
	isTask := shared != nil && !shared.Lease.IsZero()
	// A command that started late may have been left to its host by the replica's end.
	if isTask && t == nil && (!shared.Lapsed(time.Now()) || stopsTask) {
		return v.followShared(ctx, *shared, query, stdout, stderr), true
	}

	report := v.fan.seat.runner.QueryJobs(ctx, v.permit, query)
	answer = v.Describe(ctx, report.Outcome)
	if shared != nil && answer.Status == result.OK {
		v.fan.engine.noteEnd(*shared, report.Jobs)
	}
	switch {
	case len(report.Jobs) > 0:
	case answer.Status != result.OK:
		return onlyRequestFailed(answer, query), true
	case t != nil:
		return v.followTask(ctx, t, query, stdout, stderr), true
	case isTask:
		return v.followShared(ctx, *shared, query, stdout, stderr), true
	default:
		return answer, false
	}
	if answer.Status == result.OK {
		answer = v.describeJob(report.Jobs[0])
	}
	if report.More {
		answer.Note("more", "there is more output; poll again from the cursor")
	}
	if report.PastEnd {
		notePastEnd(&answer, query.Cursor)
	}
	answer.Job, answer.Cursor = query.ID, report.Cursor.String()

	screen := newScreen(v.Registry(), stdout, stderr)
	_, _ = screen.stdout.Write(report.Stdout) // a caller that has gone can ask again from the same cursor
	_, _ = screen.stderr.Write(report.Stderr)
	if answer.Status == result.Running || report.More {
		screen.pause(&answer)
	} else {
		screen.finish(&answer)
	}
	return answer, true
}

func onlyRequestFailed(answer result.Answer, query remote.JobQuery) result.Answer {
	answer.Job, answer.Cursor = query.ID, query.Cursor.String()
	answer.Note("job", "only this request failed, which says nothing about the job; ask again")
	return answer
}

func (v *Visit) describeJob(job remote.JobInfo) result.Answer {
	answer := v.Answer(result.Running)
	switch {
	case job.State == remote.Exited && job.InputCut:
		answer = v.Answer(result.TimedOut) // its exit status is the host's doing
	case job.State == remote.Exited:
		answer = v.Describe(context.Background(), remote.Outcome{State: job.State, ExitCode: job.ExitCode, Signal: job.Signal})
	case job.TimedOut:
		answer = v.Answer(result.TimedOut, result.Reason{Rule: "timeout", Message: "stopped, and confirmed gone: its timeout passed"})
	case job.State == remote.Stopped:
		answer = v.Answer(result.TimedOut, result.Reason{Rule: "stopped", Message: "stopped, and confirmed gone: the job was stopped"})
	case job.State == remote.Lost:
		answer = v.Answer(result.Lost, result.Reason{
			Rule: "lost", Message: "the job is gone and left no exit status, as after a reboot; check what it did before repeating it",
		})
	}
	if job.InputCut {
		answer.Note("input-cut", "the link went before all of stdin had arrived, so the host stopped the command; check what it did before repeating it")
	}
	if job.DiskFull {
		answer.Note("disk-full", "the host's disk was full, so the output stops short")
	}
	return answer
}

func (v *Visit) followTask(ctx context.Context, t *task, query remote.JobQuery, stdout, stderr io.Writer) result.Answer {
	wait := query.Wait
	if query.Action == remote.StopJob {
		t.cancel(errStopped)
		wait = v.Patience(time.Minute)
	}
	select {
	case <-t.done:
	case <-ctx.Done():
	case <-time.After(wait):
	}
	answer := v.answerSoFar(t) // before the copy, so that an ended job's output is whole
	end := t.copySince(query.Cursor, stdout, stderr)
	if end[0] < query.Cursor[0] || end[1] < query.Cursor[1] {
		notePastEnd(&answer, query.Cursor)
	}
	if answer.Job != query.ID { // else the host has the rest, and its cursor counts bytes before masking
		answer.Job, answer.Cursor = query.ID, end.String()
	}
	return answer
}

func notePastEnd(answer *result.Answer, cursor remote.Cursor) {
	answer.Note("bad-cursor", fmt.Sprintf("the cursor %v is past the end of this job's output here, so output may be missing; "+
		"pass the cursor of this job's last result on this server, or none to read from the start", cursor))
}

// beat reports progress until the returned function is called.
func (v *Visit) beat(id string) (stop func()) {
	started, ticker, done := time.Now(), time.NewTicker(heartbeat), make(chan struct{})
	go func() {
		for {
			select {
			case <-ticker.C:
				v.Progress(fmt.Sprintf("job %s is still running after %v of waiting", id, time.Since(started).Round(time.Second)))
			case <-done:
				ticker.Stop()
				return
			}
		}
	}()
	return func() { close(done) }
}
