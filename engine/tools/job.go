package tools

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"time"

	"postern/engine"
	"postern/engine/gate"
	"postern/engine/registry"
	"postern/engine/remote"
	"postern/engine/result"
)

const (
	// jobReadLimit bounds what one poll brings of each stream, over all its servers.
	jobReadLimit = 16 << 20
	// longestWait is the wait of a caller who has no limit and names none.
	longestWait = 7 * 24 * time.Hour
	noSuchJob   = "no-such-job"
)

type jobArgs struct {
	selection
	Action  string  `json:"action" enum:"list poll wait stop" help:"Default: wait with an id, else list"`
	ID      string  `json:"id" help:"From a running result"`
	Cursor  string  `json:"cursor" help:"From the last result: only newer output"`
	Grep    string  `json:"grep" short:"true" help:"Only lines matching this regex"`
	Timeout float64 `json:"timeout" help:"Seconds to wait; the job goes on"`
	purpose
	format
}

func jobTool() Tool {
	return define(Tool{
		Name:  "job",
		Title: "Follow or stop a job",
		Description: "Follow a command that came back as running (it outlasted its call, or used detach). wait returns " +
			"the moment it ends, with output and exit status, so no sleep is needed. stop kills its whole process tree.",
		Positional: []string{"action", "id"},
		Example:    "postern job wait j4f7qzk2ma --server web-1",
	}, runJob)
}

func runJob(ctx context.Context, e *engine.Engine, call engine.Call, args jobArgs) (*result.Report, error) {
	query := remote.JobQuery{Action: remote.JobAction(args.Action), ID: strings.TrimSpace(args.ID)}
	switch {
	case query.Action == remote.ListJobs || query.Action == "" && query.ID == "":
		return listJobs(ctx, e, call, args)
	case query.ID == "":
		return nil, fmt.Errorf("%s needs the job's id; action list shows them", query.Action)
	}
	query.Action = cmp.Or(query.Action, remote.WaitJob)
	var err error
	if query.Cursor, err = remote.ParseCursor(args.Cursor); err != nil {
		return nil, err
	}
	filter, err := regexp.Compile(args.Grep)
	if err != nil {
		return nil, fmt.Errorf("grep: %w; put a backslash before punctuation that should match itself", err)
	}

	known, local := e.FindJob(query.ID, call.Caller)
	request := args.orElse(cmp.Or(strings.Join(known, ","), "*"))
	servers, limits, err := e.Select(request)
	if err != nil {
		return nil, args.explain(err)
	}
	query.Limit = max(result.DefaultBytes, jobReadLimit/len(servers))
	wait := cmp.Or(seconds(args.Timeout), longestWait)
	if query.Action == remote.WaitJob {
		if query.Wait = call.Patience(limits, wait); query.Wait < wait {
			query.Wait = query.Wait.Truncate(time.Second) // a host rounds up
		}
	}
	// Stopping this process's own task takes back what the caller started, which
	// on a read-only host can only be a read.
	local = local && !slices.ContainsFunc(servers, func(s *registry.Server) bool { return !slices.Contains(known, s.Name) })
	if request, err = withJobQuery(request, query, query.Action == remote.StopJob && !local); err != nil {
		return nil, err
	}
	request.Follows = &query
	request.Perform = func(ctx context.Context, v *engine.Visit) result.Answer {
		answer := followJob(ctx, v, query, filter, known)
		if answer.Status == result.Running && args.Timeout > 0 && query.Action == remote.WaitJob && query.Wait < wait {
			answer.Note("call-limit", fmt.Sprintf("waited %v rather than %v, to answer within the call's limit", query.Wait, wait))
		}
		return answer
	}
	report, err := e.Run(ctx, call, request)
	if err == nil && args.empty() && len(report.Answers) > 1 {
		report.Answers = slices.DeleteFunc(report.Answers, func(a result.Answer) bool {
			return len(a.Reasons) > 0 && a.Reasons[0].Rule == noSuchJob
		})
	}
	return report, err
}

// explain accounts for a selection that the caller never made.
func (args jobArgs) explain(err error) error {
	if args.empty() {
		return fmt.Errorf("give server or tags, because without them job asks every server that may have a job: %w", err)
	}
	return err
}

func withJobQuery(request engine.Request, query remote.JobQuery, kills bool) (_ engine.Request, err error) {
	request.Typed = &gate.Typed{Words: strings.Fields("job " + string(query.Action) + " " + query.ID), StandsFor: "true"}
	if kills {
		request.Typed.StandsFor = "kill -TERM %1"
		request.Batch = everyServerAtOnce
	}
	request.Command.Script, err = query.Script()
	return request, err
}

func followJob(ctx context.Context, v *engine.Visit, query remote.JobQuery, filter *regexp.Regexp, known []string) result.Answer {
	writers := [2]io.Writer{v.Stdout, v.Stderr}
	var unfiltered [2]bytes.Buffer
	if filter.String() != "" {
		writers = [2]io.Writer{&unfiltered[0], &unfiltered[1]}
	}
	answer, found := v.FollowJob(ctx, query, writers[0], writers[1])
	if !found && len(known) > 0 && !slices.Contains(known, v.Server().Name) {
		return v.Answer(result.Skipped, result.Reason{Rule: noSuchJob, Message: "the job is not here, but on " + result.Ranges(known) + "; leave server out"})
	}
	if !found {
		return v.Answer(result.Skipped, result.Reason{Rule: noSuchJob, Message: "no job has this id here: it has expired, " +
			"or was a read that ended with the postern that ran it; action list shows the jobs"})
	}
	if cursor, err := remote.ParseCursor(answer.Cursor); filter.String() != "" && answer.Cursor != "" && err == nil {
		for stream, to := range []io.Writer{v.Stdout, v.Stderr} {
			cursor[stream] -= int64(grepLines(to, unfiltered[stream].Bytes(), filter, answer.Status == result.Running))
		}
		answer.Cursor = cursor.String()
	}
	if query.Action == remote.StopJob && answer.Status == result.TimedOut {
		answer.Status, answer.ExitCode = result.OK, result.NoExitCode // which is what was asked for
	}
	return answer
}

// grepLines writes the matching lines. If more may follow it leaves an unfinished
// last line for the next poll, and returns its length.
func grepLines(to io.Writer, text []byte, filter *regexp.Regexp, growing bool) (left int) {
	for line := range bytes.Lines(text) {
		content, finished := bytes.CutSuffix(line, []byte{'\n'})
		if growing && !finished {
			return len(line)
		}
		if filter.Match(content) {
			_, _ = to.Write(line) // as in FollowJob
		}
	}
	return 0
}

type jobEntry struct {
	ID       string    `json:"id"`
	State    string    `json:"state"`
	ExitCode int       `json:"exit_code"`
	Started  time.Time `json:"started"`
	Command  string    `json:"command"`
}

func listJobs(ctx context.Context, e *engine.Engine, call engine.Call, args jobArgs) (*result.Report, error) {
	if args.Grep != "" || args.Cursor != "" {
		return nil, errors.New("grep and cursor apply to one job's output; give its id")
	}
	request, err := withJobQuery(args.orElse("*"), remote.JobQuery{Action: remote.ListJobs}, false)
	if err != nil {
		return nil, err
	}
	if _, _, err := e.Select(request); err != nil {
		return nil, args.explain(err)
	}
	request.Perform = func(ctx context.Context, v *engine.Visit) result.Answer {
		jobs, answer := v.ListJobs(ctx)
		entries, text := []jobEntry{}, []byte{}
		for i, job := range slices.Backward(jobs) {
			entry := jobEntry{job.ID, job.State.String(), job.ExitCode, job.Started.UTC().Truncate(time.Second), fmt.Sprintf("%.120s", job.Label)}
			state := entry.State
			if job.State == remote.Exited {
				state = fmt.Sprint("exit ", job.ExitCode)
			}
			if args.JSON && !v.Room().Holds(result.Encode(append(entries, entry))) {
				answer.Note("more", fmt.Sprintf("%d older jobs are left out; the text form has them", i+1))
				break
			}
			entries = append(entries, entry)
			text = fmt.Appendf(text, "%s  %-8s %s  %q\n", entry.ID, state, entry.Started.Format(time.RFC3339), entry.Command)
		}
		if args.JSON {
			answer.Fields = result.Encode(map[string][]jobEntry{"jobs": entries})
		} else if _, _ = v.Stdout.Write(text); len(jobs) == 0 && answer.Status == result.OK {
			fmt.Fprintln(v.Stdout, "no jobs")
		}
		return answer
	}
	return e.Run(ctx, call, request)
}
