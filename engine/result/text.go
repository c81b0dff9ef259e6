package result

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
)

// Text renders the report for a model or a person to read.
func (r *Report) Text() string {
	return strings.TrimSuffix(string(r.fit(renderText, r.Limit.room())), "\n")
}

// Statuses renders the report without output, for the command line, which streamed it.
func (r *Report) Statuses() string {
	var text bytes.Buffer
	for _, answer := range r.Answers {
		answer.writeStatus(&text, answer.jobCommand)
	}
	r.writeFooter(&text)
	return text.String()
}

func renderText(r *Report, l layout) []byte {
	var text bytes.Buffer
	for _, answer := range r.Answers[:l.shown] {
		answer.writeText(&text, l.stream, l.keep)
	}
	if groups, _, where := r.storeUnshown(l); len(groups) > 0 {
		for _, group := range groups {
			fmt.Fprintf(&text, "status=%s on %s\n", group.status, serverList(group.servers))
		}
		text.WriteString(Notice(fmt.Sprintf("no room for those %d answers; %s", len(r.Answers)-l.shown, where)))
	}
	r.writeFooter(&text)
	return text.Bytes()
}

func (r *Report) writeFooter(text *bytes.Buffer) {
	for _, notice := range r.Notices {
		text.WriteString(Notice(notice))
	}
	if len(r.Hints) > 0 {
		text.WriteString("--- postern hints ---\n")
	}
	for _, hint := range r.Hints {
		text.WriteString(Plain([]byte(hint.Why + ": " + hint.Example + "\n")))
	}
}

func (a *Answer) writeStatus(text *bytes.Buffer, pickUp func() string) {
	if a.ExitCode == NoExitCode {
		text.WriteString("status=" + string(a.Status))
	} else {
		fmt.Fprintf(text, "exit=%d", a.ExitCode)
	}
	for _, fact := range a.facts() {
		if fact[1] != "" {
			// A host has a say in some of these.
			text.WriteString(" " + fact[0] + "=" + strings.Trim(fmt.Sprintf("%+.300q", fact[1]), `"`))
		}
	}
	if a.Duration > 0 {
		fmt.Fprintf(text, "  %dms", a.Duration.Milliseconds())
	}
	text.WriteString(" on " + serverList(a.Servers) + a.Confinement.suffix() + "\n")
	for _, reason := range slices.Concat(a.Reasons, a.nextStep(pickUp)) {
		text.WriteString(Notice(reason.Rule + ": " + reason.Message))
	}
}

// nextStep says how to pick a job up.
func (a *Answer) nextStep(pickUp func() string) []Reason {
	if a.Job == "" || a.Status != Running {
		return nil
	}
	return []Reason{{"job", "do not run it again; for the rest, " + pickUp()}}
}

func (a *Answer) jobCommand() string {
	return fmt.Sprintf("postern job wait %s --server '%s' --cursor %s", a.Job, Ranges(a.Servers), a.Cursor)
}

func (a *Answer) jobCall() string {
	call := Encode(struct {
		Action string `json:"action"`
		Server string `json:"server"`
		ID     string `json:"id"`
		Cursor string `json:"cursor"`
	}{"wait", Ranges(a.Servers), a.Job, a.Cursor})
	return fmt.Sprintf("job(%s)", call)
}

func (a *Answer) writeText(text *bytes.Buffer, space room, keep keeper) {
	a.writeStatus(text, a.jobCall)
	stdout, stderr, notes := a.excerpts(style{terminal: a.Terminal}, space, keep)
	for _, note := range notes {
		text.WriteString(Notice(note.Rule + ": " + note.Message))
	}
	for _, stream := range [][2]string{{"stdout", stdout.text}, {"stderr", stderr.text}} {
		if stream[1] != "" {
			text.WriteString(stream[0] + ":\n" + strings.TrimSuffix(stream[1], "\n") + "\n")
		}
	}
}

// excerpts shows both streams, with a note for any substitution in them.
func (a *Answer) excerpts(s style, space room, keep keeper) (stdout, stderr excerpt, notes []Reason) {
	stdout, stderr = s.excerpt(a.Stdout, space, keep), s.excerpt(a.Stderr, space, keep)
	switch {
	case stdout.undecodable || stderr.undecodable:
		notes = []Reason{{"escaped", `bytes that are not UTF-8 are shown as \xNN; for the exact bytes, pipe through base64`}}
	case stdout.control || stderr.control:
		notes = []Reason{{"escaped", `control characters are shown as escapes, such as \r or \x1b; json: true keeps them`}}
	}
	return stdout, stderr, notes
}
