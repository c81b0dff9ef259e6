package doctor

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"postern/engine/gate"
	"postern/engine/output"
	"postern/engine/registry"
	"postern/engine/remote"
)

const (
	maxAnswer      = 300
	statusNotFound = 127
)

// answer is what came of a probe.
type answer struct {
	ok         bool
	notFound   bool
	unconfined string // why, if it was to be confined
	text       string // the output if ok, and otherwise what went wrong
}

// quoted keeps a host's words from passing for the report's, or steering the terminal.
func quoted(said *output.Head) string { return fmt.Sprintf("%q", strings.TrimSpace(said.String())) }

func (d doctor) probe(ctx context.Context, server *registry.Server, probe gate.Probe) answer {
	permit, err := d.gate.Probe(server, probe)
	if err != nil {
		return answer{text: err.Error()}
	}
	patience := time.Duration(d.reg.Limits.ConnectSeconds) * time.Second
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	stdout, stderr := &output.Head{Limit: maxAnswer}, &output.Head{Limit: maxAnswer}
	switch outcome := d.runner.Run(ctx, permit, stdout, stderr); {
	case outcome.State == remote.Exited && outcome.ExitCode == 0 && outcome.Signal == "":
		return answer{ok: true, text: quoted(stdout), unconfined: outcome.Unconfined}
	case ctx.Err() != nil:
		return answer{text: fmt.Sprintf("no answer within %v", patience)}
	case outcome.Err != nil:
		return answer{text: outcome.Err.Error()}
	default:
		end := cmp.Or(outcome.Signal, fmt.Sprint("exit status ", outcome.ExitCode))
		return answer{notFound: outcome.ExitCode == statusNotFound, text: end + ": " + quoted(stderr)}
	}
}

func (d doctor) checkShell(ctx context.Context, server *registry.Server) Step {
	a := d.probe(ctx, server, gate.ProbeShell)
	if a.ok {
		return Step{Name: stepShell, Status: OK, Detail: server.Shell + " runs commands"}
	}
	return Step{Name: stepShell, Status: Failed, Detail: a.text,
		Fix: `check the account's login profile and the server's cwd; set shell: "sh" for a host without bash, or "none" for one without a shell`}
}

func (d doctor) checkSudo(ctx context.Context, server *registry.Server) Step {
	switch a := d.probe(ctx, server, gate.ProbeSudo); {
	case a.ok:
		return Step{Name: stepSudo, Status: OK, Detail: "works"}
	case a.notFound:
		return Step{Name: stepSudo, Status: Note, Detail: "not installed"}
	default:
		return Step{Name: stepSudo, Status: Note, Detail: a.text,
			Fix: "if calls need sudo, add a NOPASSWD rule or set sudoPassword in the registry; rules for single commands may still work"}
	}
}

func (d doctor) checkDocker(ctx context.Context, server *registry.Server) Step {
	a := d.probe(ctx, server, gate.ProbeDocker)
	switch {
	case a.ok:
		return Step{Name: stepDocker, Status: OK, Detail: "version " + a.text}
	case a.notFound:
		return Step{Name: stepDocker, Status: Note, Detail: "not installed"}
	}
	return Step{Name: stepDocker, Status: Note, Detail: a.text,
		Fix: "if calls need Docker, start its daemon; without access to its socket, calls must set sudo"}
}

func (d doctor) checkConfinement(ctx context.Context, server *registry.Server) Step {
	if server.Confine == "off" {
		return Step{Name: stepConfine, Status: Skipped, Detail: "off: reads run unconfined"}
	}
	obstacle := fmt.Sprintf("the server has shell: %q", server.Shell)
	if server.Confines() {
		a := d.probe(ctx, server, gate.ProbeConfine)
		if obstacle = a.unconfined; !a.ok {
			obstacle = a.text
		}
	}
	const needed = "confinement takes bash, perl, a Linux kernel with Landlock on, and a profile that sets no EXIT, ERR or DEBUG trap"
	switch {
	case obstacle == "":
		return Step{Name: stepConfine, Status: OK, Detail: server.Confine + ": Landlock keeps reads from writing files"}
	case server.Confine == "require":
		return Step{Name: stepConfine, Status: Failed, Detail: "require: reads are refused, as " + obstacle, Fix: needed + `; or set confine: "auto"`}
	}
	return Step{Name: stepConfine, Status: Note, Detail: "auto: reads run unconfined, as " + obstacle, Fix: needed}
}
