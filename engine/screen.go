package engine

import (
	"fmt"
	"io"
	"slices"

	"postern/engine/redact"
	"postern/engine/registry"
	"postern/engine/remote"
	"postern/engine/result"
)

// screen masks the secrets in all that one server says to the caller. It comes
// before captures, progress and the terminal, so none of them holds a secret.
type screen struct {
	stdout, stderr io.Writer
	streams        []*redact.Writer // the same two, unless redaction is off
}

func newScreen(reg *registry.Registry, stdout, stderr io.Writer) screen {
	if !reg.Redact {
		return screen{stdout: stdout, stderr: stderr}
	}
	streams := []*redact.Writer{redact.NewWriter(stdout), redact.NewWriter(stderr)}
	return screen{streams[0], streams[1], streams}
}

// pause is finish for an answer that may be a job with more to come. What could be
// the start of a secret is then left for the next poll, by moving the cursor back.
func (s screen) pause(answer *result.Answer) {
	cursor, err := remote.ParseCursor(answer.Cursor)
	if answer.Job == "" || err != nil {
		s.finish(answer)
		return
	}
	for i, stream := range s.streams {
		cursor[i] = max(0, cursor[i]-int64(stream.Held()))
	}
	answer.Cursor = cursor.String()
	s.cover(answer)
}

// finish ends the streams.
func (s screen) finish(answer *result.Answer) {
	for _, stream := range s.streams {
		_ = stream.Close() // only a terminal that has gone can fail
	}
	s.cover(answer)
}

// cover masks the rest of the answer, and says if anything was masked.
func (s screen) cover(answer *result.Answer) {
	if s.streams == nil {
		return
	}
	for i, reason := range answer.Reasons {
		answer.Reasons[i].Message = redact.String(reason.Message)
	}
	masked := false
	if answer.Fields != nil {
		answer.Fields, masked = redact.JSON(answer.Fields)
	}
	if masked || s.streams[0].Masks()+s.streams[1].Masks() > 0 {
		NoteMasks(answer)
	}
}

// NoteMasks tells the caller, once, that secrets were masked. It is for a tool that masks text itself, to measure it.
func NoteMasks(answer *result.Answer) {
	const rule = "redacted"
	if !slices.ContainsFunc(answer.Reasons, func(r result.Reason) bool { return r.Rule == rule }) {
		answer.Note(rule, "secrets are shown as [REDACTED:...]; the host has the real values, so never write a mask back")
	}
}

// refuseMasks keeps a mask that the caller copied from a result from taking the
// place of the real value. Reads may mention masks.
func refuseMasks(call Call) error {
	if !redact.HasMask(result.Encode(call.Arguments)) {
		return nil
	}
	return fmt.Errorf("nothing ran: this %s call holds a [REDACTED:...] mask, which would replace the real secret; "+
		"change only the lines that you mean to, with write's old and new, leaving the masked ones out", call.Tool)
}
