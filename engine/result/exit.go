package result

import "slices"

// ExitStatus is the status for a command-line caller: the highest among the
// servers. Where there is no remote status it follows timeout, the shell and ssh.
func (r *Report) ExitStatus() int {
	highest := 0
	for _, answer := range r.Answers {
		status := max(answer.ExitCode, 0)
		switch answer.Status {
		case Failed:
			status = max(status, 1)
		case TimedOut:
			status = 124
		case Denied, NeedsApproval:
			status = 126
		case Unreachable, Lost:
			status = 255
		}
		highest = max(highest, status)
	}
	if highest == 0 && !r.DryRun && slices.ContainsFunc(r.Answers, func(a Answer) bool { return a.Status == Skipped }) {
		return 125
	}
	return highest
}

// HasRemarks reports whether there is more to tell than output and an exit status.
func (r *Report) HasRemarks() bool {
	return len(r.Notices) > 0 || slices.ContainsFunc(r.Answers, func(a Answer) bool { return len(a.Reasons) > 0 || a.Status == Running })
}
