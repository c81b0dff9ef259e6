package audit

import (
	"fmt"
	"testing"
	"time"
)

func TestJobsAreFoundByTheirOwnerUntilTheyEndOrLapse(t *testing.T) {
	t.Parallel()
	store, later := open(t, t.TempDir()), epoch.Add(time.Minute)
	onHost := Job{ID: "a", Server: "web-1", Owner: "deployer", Started: epoch, Expires: epoch.Add(time.Hour)}
	task := Job{ID: "b", Server: "web-1", Owner: "deployer", Started: later, Lease: epoch.Add(time.Second), Expires: onHost.Expires}
	want := func(want string) func([]Job, error) {
		return func(jobs []Job, err error) {
			t.Helper()
			var got string
			for _, job := range jobs {
				got += fmt.Sprint(job.ID, ":", job.Lapsed(later), " ")
			}
			if must(t, err); got != want {
				t.Errorf("got %q, want %q", got, want)
			}
		}
	}
	must(t, store.PutJob(onHost, nil))
	must(t, store.PutJob(task, []byte("so far")))
	want("a:false b:true ")(store.JobsOn("deployer", "web-1", epoch))
	want("")(store.JobsOn("tester", "web-1", epoch))
	want("")(store.FindJob("tester", "a", epoch))
	want("a:false ")(store.RunningJobs(later))

	task.Lease = later
	for _, asked := range []bool{false, true} {
		if stop, err := store.RenewJob(task); err != nil || stop != asked {
			t.Errorf("asked to stop %v: got %v, %v", asked, stop, err)
		}
		must(t, store.AskToStop(task))
		must(t, store.PutJob(task, []byte("more")))
	}
	if account, err := store.JobAccount(task); string(account) != "more" {
		t.Errorf("got %q, %v", account, err)
	}
	must(t, store.EndJob(onHost))
	want("b:false ")(store.RunningJobs(later))
	want("a:false ")(store.FindJob("deployer", "a", epoch))
}

func TestPruningRemovesExpiredJobsAndClaims(t *testing.T) {
	t.Parallel()
	store := open(t, t.TempDir())
	for id, expires := range map[string]time.Time{"gone": epoch, "kept": epoch.Add(time.Hour)} {
		must(t, store.PutJob(Job{ID: id, Expires: expires}, nil))
		_, err := store.AddClaim(Claim{ID: id}, epoch, expires)
		must(t, err)
	}
	must(t, store.Prune(epoch, Retention{time.Hour, 1 << 30}))
	if ids, err := column(store.db.Query(`SELECT id FROM jobs UNION ALL SELECT id FROM claims`)); fmt.Sprint(ids) != "[kept kept]" {
		t.Errorf("got %v, %v", ids, err)
	}
}
