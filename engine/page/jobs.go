package page

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"time"

	"postern/engine"
	"postern/engine/audit"
	"postern/engine/result"
)

const jobRefresh = 3 * time.Second

// showJobs asks the store, and dials nothing.
func showJobs(v *visit) error {
	jobs, err := v.engine.RunningJobs()
	if err != nil {
		return err
	}
	type entry struct {
		audit.Job
		Link string
	}
	var entries []entry
	for _, job := range slices.Backward(jobs) {
		e := entry{Job: job}
		if job.Owner == v.session.User.Subject && v.has("job") {
			e.Link = jobPath(job.Server, job.ID)
		}
		entries = append(entries, e)
	}
	return v.show("jobs", "Jobs", entries)
}

func showJob(v *visit) error { return v.followJob(v.r.Context(), "poll") }

func stopJob(v *visit) error { return v.followJob(context.WithoutCancel(v.r.Context()), "stop") }

func (v *visit) followJob(ctx context.Context, action string) error {
	server, id := v.r.PathValue("server"), v.r.PathValue("id")
	// A link with a glob in it must not dial a fleet.
	if servers, _, err := v.engine.Select(engine.Request{Server: server}); err != nil || len(servers) > 1 {
		return refusal{http.StatusNotFound, errors.New("this address does not name one of your servers; open the job from the list of jobs")}
	}
	view := struct {
		outcome
		ID, Label, Here    string
		Running, Following bool
	}{ID: id, Here: jobPath(server, id)}
	jobs, err := v.engine.RunningJobs()
	if err != nil {
		return err
	}
	if i := slices.IndexFunc(jobs, func(job audit.Job) bool { return job.ID == id }); i >= 0 {
		view.Label = jobs[i].Label
	}
	if view.outcome, err = v.call(ctx, "job", arguments{"action": action, "server": server, "id": id}); err != nil {
		return err
	}
	for i, answer := range view.Answers {
		view.Running = view.Running || answer.Status == result.Running
		view.Answers[i].Job, view.Answers[i].DurationMS = "", 0 // this is its page, and the time is only that of asking
	}
	if view.Following = view.Running && action == "poll" && v.r.Form.Has("follow"); view.Following {
		v.refreshIn(jobRefresh)
	}
	return v.show("job", "Job "+id, view)
}
