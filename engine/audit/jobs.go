package audit

import (
	"cmp"
	"encoding/json"
	"slices"
	"time"
)

// Job is what a gateway's replicas know of a job on one server.
type Job struct {
	ID      string    `json:"id"`
	Server  string    `json:"server"`
	Owner   string    `json:"owner"`  // the subject whose job it is
	Caller  string    `json:"caller"` // the same, for people
	Label   string    `json:"label"`  // masked
	Started time.Time `json:"started"`

	// Lease is zero if the host keeps the job. Otherwise a replica runs it, and keeps moving this on until it ends.
	Lease time.Time `json:"-"`
	// Ended is set once some replica has seen the end. A job that its host keeps may have ended unseen.
	Ended   bool      `json:"-"`
	Expires time.Time `json:"-"`
}

// Lapsed reports that the replica that ran the job has stopped saying so, with no word of its end.
func (j Job) Lapsed(now time.Time) bool { return !j.Ended && !j.Lease.IsZero() && now.After(j.Lease) }

// PutJob stores a job, or replaces what was known of it. The account, if any, is what its replica has to tell of it.
func (s *Store) PutJob(job Job, account []byte) error {
	body, err := encode(job)
	if err != nil {
		return s.explain(err)
	}
	var lease, ended int64
	if !job.Lease.IsZero() {
		lease = job.Lease.UnixMicro()
	}
	if job.Ended {
		ended = 1
	}
	return s.updateJob(`INSERT INTO jobs (id, server, owner, lease, ended, stop, expires, body, account) VALUES ($1, $2, $3, $4, $5, 0, $6, $7, $8)
		ON CONFLICT (id, server) DO UPDATE SET lease = $4, ended = $5, expires = $6, body = $7, account = $8`,
		job.ID, job.Server, digest(job.Owner), lease, ended, job.Expires.UnixMicro(), string(body), account)
}

// RenewJob stores a job's lease and expiry, and tells whether it has been asked to stop.
func (s *Store) RenewJob(job Job) (stop bool, err error) {
	err = s.db.QueryRow(`UPDATE jobs SET lease = $1, expires = $2 WHERE id = $3 AND server = $4 RETURNING stop <> 0`,
		job.Lease.UnixMicro(), job.Expires.UnixMicro(), job.ID, job.Server).Scan(&stop)
	return stop, s.explain(err)
}

// AskToStop tells the replica that runs a job to stop it.
func (s *Store) AskToStop(job Job) error {
	return s.updateJob(`UPDATE jobs SET stop = 1 WHERE id = $1 AND server = $2`, job.ID, job.Server)
}

// EndJob notes that a job has ended on its host.
func (s *Store) EndJob(job Job) error {
	return s.updateJob(`UPDATE jobs SET ended = 1 WHERE id = $1 AND server = $2`, job.ID, job.Server)
}

func (s *Store) updateJob(statement string, args ...any) error {
	return s.explain(s.retry(func() error {
		_, err := s.db.Exec(statement, args...)
		return err
	}))
}

// JobAccount returns what was last stored with a job.
func (s *Store) JobAccount(job Job) (account []byte, err error) {
	err = s.db.QueryRow(`SELECT account FROM jobs WHERE id = $1 AND server = $2`, job.ID, job.Server).Scan(&account)
	return account, s.explain(err)
}

// FindJob returns an owner's job with an id, on each of its servers.
func (s *Store) FindJob(owner, id string, now time.Time) ([]Job, error) {
	return s.jobs(`id = $2 AND owner = $3`, now.UnixMicro(), id, digest(owner))
}

// JobsOn returns an owner's jobs on a server, but for those that are known to have ended on the host.
func (s *Store) JobsOn(owner, server string, now time.Time) ([]Job, error) {
	return s.jobs(`owner = $2 AND server = $3 AND (lease <> 0 OR ended = 0)`, now.UnixMicro(), digest(owner), server)
}

// RunningJobs returns everybody's jobs that were running when they were last seen, oldest first.
func (s *Store) RunningJobs(now time.Time) ([]Job, error) {
	return s.jobs(`ended = 0 AND (lease = 0 OR lease >= $1)`, now.UnixMicro())
}

func (s *Store) jobs(condition string, args ...any) (jobs []Job, _ error) {
	err := s.retry(func() error {
		rows, err := s.db.Query(`SELECT lease, ended <> 0, expires, body FROM jobs WHERE expires > $1 AND `+condition, args...)
		if err != nil {
			return err
		}
		defer rows.Close()
		for jobs = nil; rows.Next(); {
			var job Job
			var lease, expires int64
			var body []byte
			if err := cmp.Or(rows.Scan(&lease, &job.Ended, &expires, &body), json.Unmarshal(body, &job)); err != nil {
				return err
			}
			if job.Expires = time.UnixMicro(expires); lease != 0 {
				job.Lease = time.UnixMicro(lease)
			}
			jobs = append(jobs, job)
		}
		return rows.Err()
	})
	slices.SortFunc(jobs, func(a, b Job) int { return a.Started.Compare(b.Started) })
	return jobs, s.explain(err)
}
