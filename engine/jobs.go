package engine

import (
	"context"
	"fmt"
	"io"
	"slices"
	"time"

	"postern/engine/remote"
	"postern/engine/result"
)

// heartbeat is how often a waiting caller is told that the job is still running.
const heartbeat = 2 * time.Second

// FindJob returns the servers on which this process knows a job to be, and
// whether it runs the job itself, so that no host need be asked.
func (e *Engine) FindJob(id, caller string) (servers []string, local bool) {
	return e.jobs.find(e.jobKey(id), e.jobOwner(caller))
}

// ListJobs returns the jobs that the host keeps and those that this process runs
// there, oldest first. The visit's permit must be for the list query's script.
func (v *Visit) ListJobs(ctx context.Context) ([]remote.JobInfo, result.Answer) {
	report := v.fan.seat.runner.QueryJobs(ctx, v.permit, remote.JobQuery{Action: remote.ListJobs})
	jobs := report.Jobs
	for id, t := range v.fan.engine.jobs.on(v.Server().Name, v.fan.engine.jobOwner(v.fan.call.Caller)) {
		if !slices.ContainsFunc(jobs, func(job remote.JobInfo) bool { return job.ID == id }) {
			jobs = append(jobs, t.info(id))
		}
	}
	slices.SortStableFunc(jobs, func(a, b remote.JobInfo) int { return a.Started.Compare(b.Started) })
	return jobs, v.Describe(ctx, report.Outcome)
}

func (t *task) info(id string) remote.JobInfo {
	job := remote.JobInfo{ID: id, Label: t.label, Started: t.started, State: remote.Running, ExitCode: result.NoExitCode}
	if !t.ended() {
		return job
	}
	job.ExitCode, job.Signal = t.answer.ExitCode, t.answer.Signal
	switch t.answer.Status {
	case result.OK, result.Failed:
		job.State = remote.Exited
	case result.TimedOut:
		job.State = remote.Stopped
	default:
		job.State = remote.Lost
	}
	return job
}

func (t *task) ended() bool {
	select {
	case <-t.done:
		return true
	default:
		return false
	}
}

// FollowJob polls, awaits or stops a job, and writes its output from the query's
// cursor on. The answer is the job's own. The visit's permit must be for the
// query's script, unless FindJob said that the job is local.
func (v *Visit) FollowJob(ctx context.Context, query remote.JobQuery, stdout, stderr io.Writer) (answer result.Answer, found bool) {
	if query.Action == remote.WaitJob {
		defer v.beat(query.ID)()
	}
	if t := v.fan.engine.jobs.on(v.Server().Name, v.fan.engine.jobOwner(v.fan.call.Caller))[query.ID]; t != nil {
		return v.followTask(ctx, t, query, stdout, stderr), true
	}

	report := v.fan.seat.runner.QueryJobs(ctx, v.permit, query)
	answer = v.Describe(ctx, report.Outcome)
	if len(report.Jobs) == 0 && answer.Status == result.OK {
		return answer, false
	}
	if len(report.Jobs) == 0 {
		answer.Job, answer.Cursor = query.ID, query.Cursor.String()
		answer.Note("job", "only this request failed, which says nothing about the job; ask again")
		return answer, true
	}
	if answer.Status == result.OK {
		answer = v.describeJob(report.Jobs[0])
	}
	if report.More {
		answer.Note("more", "there is more output; poll again from the cursor")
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

func (v *Visit) describeJob(job remote.JobInfo) result.Answer {
	answer := v.Answer(result.Running)
	switch {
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
	answer := v.Answer(result.Running)
	if t.ended() { // before the copy, so that an ended job's output is whole
		answer = t.answer
		answer.Servers, answer.Reasons = slices.Clone(answer.Servers), slices.Clone(answer.Reasons)
	}
	answer.Job, answer.Cursor = query.ID, t.copySince(query.Cursor, stdout, stderr).String()
	return answer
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
