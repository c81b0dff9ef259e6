package page

import (
	"errors"
	"net/http"
	"strings"
	"time"

	"postern/engine/audit"
	"postern/engine/review"
)

// lockForm is one of the two forms, named by its Field, and what was typed into it.
type lockForm struct{ Field, Target, Reason, For string }

func showLocks(v *visit) error { return v.showLocks(lockForm{}, nil) }

// showLocks gives a form that failed back as it was typed.
func (v *visit) showLocks(typed lockForm, failure error) error {
	locks, err := v.engine.Locks(v.r.Context())
	if err != nil {
		return err
	}
	jobs, err := v.engine.RunningJobs()
	if err != nil {
		return err
	}
	view := struct {
		Jobs             []audit.Job
		Locks            []audit.Lock
		Forms            []lockForm
		MayLock, MayLift bool
		Problem          string
	}{Jobs: jobs, Locks: locks, Forms: []lockForm{{Field: "server"}, {Field: "user"}}, MayLock: v.grants.Lock, MayLift: v.grants.Unlock}
	for i, form := range view.Forms {
		if form.Field == typed.Field {
			view.Forms[i] = typed
		}
	}
	status := http.StatusOK
	if failure != nil {
		status, view.Problem = statusOf(failure), "Nothing was locked. "+sentence(failure)
	}
	return v.showAs(status, "locks", "Locks", view)
}

func setLock(v *visit) error {
	form := lockForm{Field: "server", Reason: v.r.PostForm.Get("reason"), For: strings.TrimSpace(v.r.PostForm.Get("for"))}
	if v.r.PostForm.Has("user") {
		form.Field = "user"
	}
	form.Target = strings.TrimSpace(v.r.PostForm.Get(form.Field))
	lock, err := form.lock()
	if err == nil && v.session.User.Is(lock.User) {
		err = errors.New("that user is you, and you could not come back to lift it; have someone else do it, or use `postern lock`")
	}
	if err == nil {
		_, err = v.engine.Lock(v.r.Context(), lock)
	}
	if err != nil {
		return v.showLocks(form, err)
	}
	return v.redirect("/locks")
}

func (f lockForm) lock() (audit.Lock, error) {
	lock := audit.Lock{Reason: f.Reason, Selector: f.Target}
	if f.Field == "user" {
		lock.User, lock.Selector = f.Target, ""
	}
	if f.Target == "" { // which would lock every server
		return lock, errors.New("name the " + f.Field + " to lock")
	}
	if f.For == "" {
		return lock, nil
	}
	length, err := review.ParseDuration(f.For)
	lock.Until = time.Now().Add(length)
	return lock, err
}

func liftLock(v *visit) error {
	if err := v.engine.Unlock(v.r.Context(), v.r.PathValue("id")); err != nil {
		return err
	}
	return v.redirect("/locks")
}
