package remote

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"postern/engine/gate"
	"postern/engine/link"
	"postern/engine/output"
	"postern/engine/shell"
)

// JobAction is what a JobQuery does.
type JobAction string

// Poll, wait and stop all end by reading the job's output from the cursor.
const (
	ListJobs JobAction = "list"
	PollJob  JobAction = "poll"
	WaitJob  JobAction = "wait"
	StopJob  JobAction = "stop"
)

const (
	// maxKept is more than host/keep.sh keeps of one stream.
	maxKept = 20 << 20
	// markerRoom is read past a limit, so that the end marker is never cut unseen.
	markerRoom = 64
	// lookBack is read before a cursor, to tell whether the output ends before it.
	lookBack = 2 * markerRoom
	// maxRecords bounds what a host may send beside output.
	maxRecords = 4 << 20
)

// JobQuery asks a host about the jobs that it keeps for the account.
type JobQuery struct {
	Action JobAction
	ID     string        // for all but ListJobs
	Cursor Cursor        // where the output starts
	Limit  int           // bytes of each stream; 0 is all that is kept
	Wait   time.Duration // for WaitJob, rounded up to seconds
}

// JobInfo describes a job.
type JobInfo struct {
	ID, Label string
	Started   time.Time // by the clock of the postern that started it
	State     State     // Running, Exited, Stopped, or Lost: gone with no status, as after a reboot
	ExitCode  int       // -1 unless it Exited
	Signal    string
	TimedOut  bool // its Timeout passed; it is Lost if it then could not be stopped
	InputCut  bool // the host stopped it, because its link went before all of its input had come
	DiskFull  bool // its output stops short
}

// JobReport answers a JobQuery.
type JobReport struct {
	// Outcome is that of the query itself. The rest is valid if its Err is nil,
	// and also after a stop that could not be confirmed, which is Lost.
	Outcome Outcome
	// Jobs is every job, oldest first, or else the one asked for. It is empty if
	// the host has no job with that id.
	Jobs []JobInfo

	Stdout, Stderr []byte
	Skipped        int64  // bytes between the kept head and tail; a line in the output marks the place
	More           bool   // Limit cut the output short
	PastEnd        bool   // the query's cursor is beyond the output
	Cursor         Cursor // from which to go on
}

// Script is the text for gate.Command.Script, to get the permit for QueryJobs.
// It calls the functions of host/jobs.sh.
func (q JobQuery) Script() (string, error) {
	if q.Action == ListJobs {
		return "p_list\np_say done", nil
	}
	if err := checkJobID(q.ID); err != nil {
		return "", err
	}
	code := "p_find " + shell.Quote(q.ID) + "\n"
	switch q.Action {
	case PollJob:
	case WaitJob:
		code += fmt.Sprintf("p_wait %d\n", wholeSeconds(q.Wait))
	case StopJob:
		code += "p_halt\n"
	default:
		return "", fmt.Errorf("%.40q is not something to do with a job; use list, poll, wait or stop", q.Action)
	}
	limit := ""
	if q.limit() < maxKept {
		limit = strconv.Itoa(lookBack + q.limit() + markerRoom)
	}
	for stream, from := range q.Cursor {
		code += fmt.Sprintf("p_output %d %d %s\n", stream+1, max(0, from-lookBack), limit)
	}
	return code + "p_show\np_say done", nil
}

func (q JobQuery) limit() int {
	if q.Limit <= 0 {
		return maxKept
	}
	return min(q.Limit, maxKept)
}

// QueryJobs carries out q, in one round trip on a warm host. The permit must be
// for q.Script(). Jobs belong to the account, so its cwd, env, sudo and container
// play no part. When ctx ends the query stops, and the job goes on.
func (r *Runner) QueryJobs(ctx context.Context, permit *gate.Permit, q JobQuery) JobReport {
	code, err := q.Script()
	switch {
	case permit == nil || permit.Server() == nil:
		err = link.ErrNoPermit
	case err == nil && permit.Command().Script != code:
		err = errors.New("the permit is for another command than this job query")
	case dialectOf(permit.Server()) == shell.DialectNone:
		err = errors.New(`a server with shell: "none" keeps no jobs`)
	}
	if err != nil {
		return JobReport{Outcome: unreachable(err)}
	}
	marks, functions := newMarkers(), script("process", "store", "jobs")
	if q.Action == StopJob {
		functions += stopScript(stopGrace)
	}
	// A shell of its own, which the profile has not touched.
	o := &order{dialect: dialectOf(permit.Server()), words: []string{"/bin/sh", "-c", functions + code, "sh", marks.private(), r.owner}, reads: true, reusable: true}
	if q.Action == StopJob {
		// Most jobs need no password, and one that does is reported as not stopped.
		if o.Stdin, err = sudoPassword(ctx, permit.Server()); err != nil {
			r.log.Warn("stopping a job without sudo's password", "server", permit.Server().Name, "error", err)
		}
	}
	stdout, stderr := &output.Head{Limit: 2*maxKept + maxRecords}, &output.Head{Limit: 1024}
	outcome := r.carryOut(ctx, permit, o, NewJob(NewJobID(), ""), &sink{writers: [2]io.Writer{stdout, stderr}})
	if outcome.State != Exited || outcome.Err != nil {
		return JobReport{Outcome: outcome}
	}
	report, complete := q.read(sections(marks, stdout.Bytes()))
	if !complete {
		outcome.Err = fmt.Errorf("the host could not read its jobs%s", hostSaid(stderr.String()))
		return JobReport{Outcome: outcome}
	}
	return report
}

// section is a marker of host/jobs.sh and the text after it.
type section struct {
	word, details string
	text          []byte
}

func sections(marks markers, data []byte) (all []section) {
	(&scanner{
		markers: marks, sealed: true,
		marker: func(word, details string) bool {
			all = append(all, section{word: word, details: details})
			return false
		},
		text: func(text []byte) {
			if len(all) > 0 {
				all[len(all)-1].text = append(all[len(all)-1].text, text...)
			}
		},
	}).scan(bytes.NewReader(data))
	return all
}

// piece is part of a job's stream.
type piece struct {
	offset int64
	text   []byte
}

func (q JobQuery) read(all []section) (report JobReport, complete bool) {
	var pieces [2][]piece
	var endKey string
	for _, s := range all {
		switch s.word {
		case "job":
			var job JobInfo
			if job, endKey = parseRecord(s.details, string(s.text)); job.ID != "" {
				report.Jobs = append(report.Jobs, job)
			}
		case "output":
			var stream int
			var offset uint64
			if _, err := fmt.Sscan(s.details, &stream, &offset); err != nil || stream != 1 && stream != 2 || offset >= 1<<48 {
				return report, false
			}
			pieces[stream-1] = append(pieces[stream-1], piece{int64(offset), s.text})
		case "left":
			report.Outcome = unconfirmed(survivors(s.details))
		case "done":
			complete = true
		}
	}
	slices.SortFunc(report.Jobs, func(a, b JobInfo) int { return cmp.Or(a.Started.Compare(b.Started), cmp.Compare(a.ID, b.ID)) })
	report.Cursor = q.Cursor
	report.Stdout = report.join(stdoutStream, pieces[stdoutStream], endKey, q.limit())
	report.Stderr = report.join(stderrStream, pieces[stderrStream], endKey, q.limit())
	return report, complete
}

// join gives a stream up to the limit or its end marker, and moves the cursor.
func (r *JobReport) join(stream int, pieces []piece, endKey string, room int) (text []byte) {
	cursor, seen, ended := &r.Cursor[stream], int64(0), false
	for len(pieces) > 0 {
		run := pieces[0]
		for pieces = pieces[1:]; len(pieces) > 0 && pieces[0].offset == run.offset+int64(len(run.text)); pieces = pieces[1:] {
			run.text = append(run.text, pieces[0].text...)
		}
		if len(run.text) == 0 {
			continue
		}
		if gap := run.offset - *cursor; gap > 0 {
			r.Skipped, *cursor = r.Skipped+gap, run.offset
			text = fmt.Appendf(text, "\n[... %d bytes were not kept ...]\n", gap)
		}
		end := len(run.text)
		if endKey != "" {
			end = indexOrPrefix(run.text, markerStart+endKey)
		}
		seen, ended = run.offset+int64(end), end < len(run.text)
		fresh := run.text[min(*cursor-run.offset, int64(end)):end]
		n := min(len(fresh), room)
		text, room, *cursor = append(text, fresh[:n]...), room-n, *cursor+int64(n)
		if r.More = r.More || n < len(fresh); ended || n < len(fresh) {
			break
		}
	}
	// The files lag a little behind the output that a call has already delivered.
	r.PastEnd = r.PastEnd || *cursor > seen && (ended || *cursor > seen+markerRoom)
	return text
}

// parseRecord reads a NAME.job file. endKey begins the marker that follows the
// job's output, once it has ended.
func parseRecord(state, record string) (job JobInfo, endKey string) {
	job.State, job.ExitCode = Lost, -1
	end, stopped := (*ending)(nil), false
	for line := range strings.Lines(record) {
		key, rest, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		switch fields := strings.Fields(rest); {
		case key == "job" && len(fields) >= 2 && checkJobID(fields[0]) == nil:
			seconds, _ := strconv.ParseInt(fields[1], 10, 64) // else it sorts first
			job.ID, job.Started = fields[0], time.Unix(seconds, 0)
		case key == "label":
			job.Label = rest
		case key == "ended" && len(fields) == 3:
			end, endKey = parseEnding(fields[0], fields[1]), fields[2]
		case key == "stopped":
			stopped = true
		case key == "timeout":
			job.TimedOut = true
		case key == "cut":
			job.InputCut = true
		case key == "full":
			job.DiskFull = true
		}
	}
	switch {
	case state == "running": // an end recorded since then came after the output was read
		job.State = Running
	case stopped:
		job.State = Stopped
	case end != nil && !job.TimedOut:
		job.State, job.ExitCode, job.Signal = Exited, end.status, end.signal
	}
	return job, endKey
}
