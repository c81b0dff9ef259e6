package audit

import (
	"slices"
	"time"
)

// Job is what the store knows of a job on one server.
type Job struct {
	ID      string    `json:"id"`
	Server  string    `json:"server"`
	Owner   string    `json:"owner"`  // the subject whose job it is
	Caller  string    `json:"caller"` // the same, for people
	Label   string    `json:"label"`  // masked
	Started time.Time `json:"started"`
	// End is nil until some process has seen the job end. One that its host keeps may have ended unseen.
	End     *Outcome  `json:"end,omitempty"`
	Expires time.Time `json:"-"`
}

// PutJob stores a job, or replaces what was known of it.
func (s *Store) PutJob(job Job) error {
	body, err := encode(job)
	if err != nil {
		return s.explain(err)
	}
	ended := 0
	if job.End != nil {
		ended = 1
	}
	_, err = s.db.Exec(`INSERT INTO jobs (id, server, owner, ended, stop, expires, body) VALUES ($1, $2, $3, $4, 0, $5, $6)
		ON CONFLICT (id, server) DO UPDATE SET ended = $4, expires = $5, body = $6`,
		job.ID, job.Server, digest(job.Owner), ended, job.Expires.UnixMicro(), string(body))
	return s.explain(err)
}

// RunningJobs returns everybody's jobs that were running when they were last seen, oldest first.
func (s *Store) RunningJobs(now time.Time) ([]Job, error) {
	jobs, err := decoded[Job](s.db.Query(`SELECT body FROM jobs WHERE ended = 0 AND expires > $1`, now.UnixMicro()))
	slices.SortFunc(jobs, func(a, b Job) int { return a.Started.Compare(b.Started) })
	return jobs, s.explain(err)
}
