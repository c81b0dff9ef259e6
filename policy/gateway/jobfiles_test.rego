package postern.jobfiles_test

import data.postern.fixture_test as fixture
import data.postern.jobfiles

_refused(facts) if count(jobfiles.deny) > 0 with input as facts

test_the_folders_of_jobs_are_closed if {
	_refused(fixture.actions("cat ~/.postern/jobs/1.job"))
	_refused(fixture.actions("echo 'owner x' >> ~/.postern/jobs/1.job"))
	_refused(fixture.actions("cat ~/.p*/j*/*"))
	_refused(fixture.actions("grep -r x /tmp"))
}

test_their_neighbours_are_not if {
	not _refused(fixture.actions("cat /tmp/*.log"))
	not _refused(fixture.actions("ls ~/.postern/jobs"))
}
