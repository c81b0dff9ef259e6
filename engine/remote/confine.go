package remote

import (
	"cmp"
	"fmt"
	"strings"

	"postern/engine/gate"
)

// wall is what a shell that was to be confined says of itself, in __postern_wall.
type wall string

const (
	wallUp     wall = "up"
	wallTraps  wall = "traps"
	wallBroken wall = "broken" // also for a shell that did not survive the attempt
)

// obstacle says why the host cannot confine.
func (w wall) obstacle() string {
	return cmp.Or(map[wall]string{
		"perl":    "the host has no perl",
		"kernel":  "the host's kernel offers no Landlock",
		"machine": "postern does not know the system calls of the host's processor",
		wallTraps: "the login profile sets an EXIT, ERR or DEBUG trap",
	}[w], "the host could not start a confined shell")
}

// refusal is the error of a read that had to be confined.
func (w wall) refusal() error {
	return &gate.Refusal{Reasons: []gate.Reason{{Rule: "confine", Command: -1, Message: fmt.Sprintf(
		`Nothing ran: this server has confine: "require", and %s. The operator can mend that or set confine: "auto".`, w.obstacle())}}}
}

// CanConfine reports whether a server's host confined a shell when last asked, and whether it has been asked.
func (r *Runner) CanConfine(server string) (can, known bool) {
	last, known := r.walls.Load(server)
	return last == wallUp, known
}

// confinedDriver has the login shell replaced by a confined one. Whichever of them is left goes on with serving.
func confinedDriver(serving string) string {
	return bash.driver("login") + " " + assign("__postern_serve", serving, "__postern_perl", oneLine("confine.pl"), "__postern_resume", bash.driver("resume")) +
		oneLine("confine") + `\builtin eval "$__postern_serve"`
}

// reportConfinement adds to the outcome of a read that started. said is the end of its stderr.
func (o *order) reportConfinement(outcome *Outcome, w wall, said string) {
	switch {
	case w == wallUp:
		outcome.Confined = true
		outcome.MetWall = strings.Contains(strings.ToLower(said), "permission denied")
	case o.confinement.Wanted:
		outcome.Unconfined = w.obstacle()
	default:
		outcome.Unconfined = o.confinement.Obstacle
	}
}
