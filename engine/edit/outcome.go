package edit

import (
	"bytes"
	"fmt"
	"strings"

	"postern/engine"
	"postern/engine/hostpath"
	"postern/engine/result"
)

var untouched = result.Reason{Rule: "untouched", Message: "the file was not changed"}

// fields are a write's own JSON fields. The diff is the result's stdout.
type fields struct {
	Path       string `json:"path"`
	Changed    bool   `json:"changed"`
	Created    bool   `json:"created,omitempty"`
	Removed    bool   `json:"removed,omitempty"`
	InPlace    bool   `json:"in_place,omitempty"`
	RolledBack bool   `json:"rolled_back,omitempty"`
}

// explain adds what host/commit.sh said became of the file, and reports whether the change stands.
func (c Change) explain(answer *result.Answer, file, events string) (done bool) {
	f := fields{Path: hostpath.Show(file)}
	for line := range strings.Lines(events) {
		switch event, detail, _ := strings.Cut(strings.TrimSpace(line), ": "); event {
		case "replaced", "created", "removed":
			done, f.Changed, f.Created, f.Removed = true, true, event == "created", event == "removed"
			message := event + " " + f.Path
			if c.Validate != "" {
				message += ", and validate passed"
			}
			answer.Note("written", message)
		case "in place":
			f.InPlace = true
			answer.Note("in-place", fmt.Sprintf("backed up and then written in place, not by an atomic rename, because %.80s", detail))
		case "validate failed":
			answer.Note("validate", fmt.Sprintf("the validate command failed with status %.3s; its output is under stderr", detail))
		case "rolled back":
			f.RolledBack = true
			answer.Note("rolled-back", "the change was rolled back, and the file is as it was")
		case "not rolled back":
			f.Changed = true
			answer.Note("not-rolled-back", "the change could not be rolled back; stderr says where the old content is")
		}
	}
	switch {
	case f.Changed || f.RolledBack:
	case answer.Status == result.OK:
		answer.Status = result.Lost
		fallthrough
	case answer.Status == result.Lost || answer.Status == result.Running || answer.Status == result.TimedOut || answer.Signal != "":
		answer.Note("unconfirmed", "the host finishes the write or rolls it back by itself; read the file to see which")
		return false
	default:
		answer.Note(untouched.Rule, untouched.Message)
	}
	answer.Fields = result.Encode(f)
	return done
}

// show gives the caller the diff, and notes what a diff does not show well.
func (r revision) show(visit *engine.Visit, file string, answer *result.Answer) {
	text, whyNot := r.unified(hostpath.Show(file))
	_, _ = visit.Stdout.Write(text) // a reader that has gone needs no answer
	if whyNot != "" {
		answer.Note("no-diff", whyNot)
	}
	if r.before.exists() && r.after.exists() && r.before.mode != r.after.mode {
		answer.Note("mode", fmt.Sprintf("the mode goes from %s to %s", r.before.mode, r.after.mode))
	}
	crlf, lf := []byte("\r\n"), []byte("\n")
	switch {
	case r.toCRLF:
		answer.Note("line-endings", "the file has CRLF line endings there, so the edit was given them too")
	case bytes.Contains(r.before.content, crlf) && bytes.Contains(r.after.content, lf) && !bytes.Contains(r.after.content, crlf):
		answer.Note("line-endings", "the file had CRLF line endings, and the new content has LF")
	}
}
