package logs

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"postern/engine"
	"postern/engine/gate"
	"postern/engine/hostpath"
	"postern/engine/registry"
	"postern/engine/result"
)

const (
	// longestRead ends a search that has outlasted its call and gone on as a job.
	longestRead = 5 * time.Minute
	// mostAttempts is for a file that is rotated while it is being read.
	mostAttempts = 3
	// mostReceived leaves room for a page, and one long line, from each container of a large project.
	mostReceived = 64 << 20
	// failedMark is how l_source in host/start.sh reports the first stage of a pipeline.
	failedMark = "\n@failed\n"
)

// reader reads one page on each selected server.
type reader struct {
	*plan
	room          result.Limit // for a page's lines
	cursors       bool
	searchSeconds int
	renamed       bool // the host has given the target's real name
}

// Read answers a query on the servers that the request selects. An error means that nothing ran.
func Read(ctx context.Context, e *engine.Engine, call engine.Call, request engine.Request, query Query) (*result.Report, error) {
	p, err := query.check(e.Outputs())
	if err != nil {
		return nil, err
	}
	if p.Kind == Output {
		return p.readOutput(e, call)
	}
	servers, limits, err := e.Select(request)
	if err != nil {
		return nil, err
	}
	if !p.first && len(servers) > 1 {
		return nil, errors.New("a cursor is a place in one server's log; select just that server")
	}
	r := &reader{plan: p, searchSeconds: max(1, int(call.Patience(limits, longestRead).Seconds())/2)}
	r.room, r.cursors = pageRoom(call.ResultLimit(limits), len(servers))
	r.Lines = max(1, min(cmp.Or(p.Lines, defaultLines), r.room.Lines()))
	request.Timeout = longestRead
	kind := p.Kind
	if p.detect {
		kind = r.bestGuess(ctx, e, call, request, servers)
	}
	return e.Run(ctx, call, r.request(request, kind))
}

// bestGuess is the kind under which the hosts are asked what the target is: the first that the fewest of them deny.
func (r *reader) bestGuess(ctx context.Context, e *engine.Engine, call engine.Call, request engine.Request, servers []*registry.Server) Kind {
	best, fewest := r.guesses()[0], len(servers)
	for _, guess := range r.guesses() {
		if denials := e.Denials(ctx, call, r.request(request, guess), servers); denials < fewest {
			best, fewest = guess, denials
		}
		if fewest == 0 {
			break
		}
	}
	return best
}

func (r *reader) guesses() []Kind {
	if r.Cwd != "" {
		return []Kind{Compose, Container, Unit}
	}
	return []Kind{Container, Unit, Compose}
}

func (r *reader) request(request engine.Request, kind Kind) engine.Request {
	if kind == File {
		path, _ := hostpath.Clean(r.Target) // checked
		return r.fileAction().On(path, request)
	}
	request.Command, request.Typed = r.command(kind, r.Target, r.detect)
	request.Perform = func(ctx context.Context, v *engine.Visit) result.Answer {
		if refusal, lacks := v.LacksShell(); lacks {
			return refusal
		}
		return r.read(ctx, v, kind, r.detect || kind == System)
	}
	return request
}

func (r *reader) fileAction() hostpath.Action {
	return hostpath.Action{
		Build:   func(path string) (gate.Command, *gate.Typed) { return r.command(File, path, false) },
		Perform: func(ctx context.Context, v *engine.Visit, _ string) result.Answer { return r.read(ctx, v, File, false) },
	}
}

// read runs the permitted script. If undecided, the host may answer that the log is of another kind.
func (r *reader) read(ctx context.Context, v *engine.Visit, kind Kind, undecided bool) result.Answer {
	for range mostAttempts {
		found, answer := r.scan(ctx, v, kind)
		switch {
		case found == nil:
			return answer
		case found.otherKind != "" && undecided:
			return r.readAs(ctx, v, found.otherKind, found.otherPath)
		case found.realName != "":
			return r.readRenamed(ctx, v, kind, found.realName)
		case found.untimed:
			return failure(v, "no-timestamps", "since and until cannot be applied, because the file's last lines have no "+
				"timestamp in a known form (ISO 8601, syslog, web server or Unix time); use grep or lines instead")
		case found.gone && r.from.back:
			return failure(v, "gone", "the cursor's line has been rotated away or truncated, and older ones with it; leave the cursor out")
		case len(r.from.at) > 0 && r.from.at.forHost(kind) == "":
			return failure(v, "gone", "the host now keeps this log in another way; leave the cursor out")
		case !found.changed:
			r.writePage(v, &answer, kind, found)
			return answer
		}
	}
	return failure(v, "changing", "the file was rotated or truncated each time it was read; try again")
}

// readAs has the call judged again, as what the host found it to be.
func (r *reader) readAs(ctx context.Context, v *engine.Visit, kind Kind, path string) result.Answer {
	target := r.Target
	switch {
	case r.Kind == System && kind == File && slices.Contains(systemFiles, path):
		target = path
	case r.Kind == System || kind != File && !slices.Contains(r.guesses(), kind):
		return failure(v, "host", "the host named a kind of log that it was not asked about; give the kind")
	}
	command, typed := r.command(kind, target, false)
	next, refusal := v.Then(ctx, command, typed)
	switch {
	case next == nil:
		return refusal
	case kind == File:
		return hostpath.Follow(ctx, next, target, r.fileAction())
	}
	return r.read(ctx, next, kind, false)
}

// readRenamed has the call judged again, under the name that the host has for the target.
func (r *reader) readRenamed(ctx context.Context, v *engine.Visit, kind Kind, name string) result.Answer {
	if r.renamed || !isName(name) {
		return failure(v, "host", "the host gave no usable name for the target; give its real name")
	}
	command, typed := r.command(kind, name, false)
	next, refusal := v.Then(ctx, command, typed)
	if next == nil {
		return refusal
	}
	renamed := *r
	renamed.renamed = true
	answer := renamed.read(ctx, next, kind, false)
	answer.Note("name", "this is the log of "+name)
	return answer
}

// scan returns nil and the answer if the script failed.
func (r *reader) scan(ctx context.Context, v *engine.Visit, kind Kind) (*scan, result.Answer) {
	stderr := &remarks{}
	quiet := *v
	quiet.Stderr = stderr
	data, answer := quiet.Collect(ctx, mostReceived)
	said := bytes.ReplaceAll(stderr.text, []byte(failedMark), nil)
	if answer.Status == result.OK {
		found, err := parseScan(data, kind, r.from.back)
		if err != nil {
			return nil, failure(v, "host", err.Error()+"; read this log with inspect instead")
		}
		failed := len(said) < len(stderr.text)
		if said = append(said, found.complaints...); !failed || found.changed {
			if text := strings.Join(strings.Fields(string(said)), " "); text != "" {
				answer.Note("host", clip(text))
				r.suggestSudo(&answer, text)
			}
			return found, answer
		}
		answer.Status, answer.ExitCode = result.Failed, 1
	}
	_, _ = v.Stderr.Write(said) // the status stands even if this cannot be shown
	r.suggestSudo(&answer, string(said))
	return nil, answer
}

func (r *reader) suggestSudo(answer *result.Answer, said string) {
	refused := func(sign string) bool { return strings.Contains(said, sign) }
	if !r.Sudo && slices.ContainsFunc([]string{"insufficient permissions", "not seeing messages", "permission denied while"}, refused) {
		answer.Note("sudo", "this account may not see all of that log; try sudo: true")
	}
}

func failure(v *engine.Visit, rule, message string) result.Answer {
	answer := v.Answer(result.Failed, result.Reason{Rule: rule, Message: message})
	answer.ExitCode = 1
	return answer
}

// remarks keeps the start of what the script writes to stderr, and the end, where a failure is marked.
type remarks struct{ text []byte }

func (r *remarks) Write(p []byte) (int, error) {
	const half = 16 << 10
	if r.text = append(r.text, p...); len(r.text) > 2*half {
		r.text = slices.Delete(r.text, half, len(r.text)-half)
	}
	return len(p), nil
}
