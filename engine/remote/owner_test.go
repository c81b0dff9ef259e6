package remote

import (
	"testing"

	"postern/engine/gate"
)

func TestAJobIsItsOwners(t *testing.T) { inBothShells(t, testOwnership) }

func testOwnership(t *testing.T, operator *box) {
	t.Helper()
	as := func(owner string) *box {
		b := operator.another()
		b.Runner = operator.For(owner, b.pool)
		t.Cleanup(b.Close)
		return b
	}
	deployer, outsider := as("deployer"), as("deploy")
	id := deployer.detach(gate.Command{Script: "sleep 300\nowner deploy"})
	for _, action := range []JobAction{ListJobs, PollJob, StopJob} {
		if report := outsider.query(JobQuery{Action: action, ID: id}); len(report.Jobs) > 0 {
			t.Errorf("%s gave another caller %+v", action, report.Jobs)
		}
	}
	deployer.wantJob(deployer.query(JobQuery{Action: ListJobs}), Running, -1)
	operator.wantJob(operator.query(JobQuery{Action: StopJob, ID: id}), Stopped, -1)
}
