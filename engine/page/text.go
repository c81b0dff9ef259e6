package page

import (
	"fmt"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"postern/engine/approval"
)

// This file turns values into what the templates show. All of it is plain text, which html/template escapes.

// span is a piece of text. A spelt one stands for something that a reader could miss.
type span struct {
	Text  string
	Spelt bool
}

// spans relies on approval.Visible spelling out each ⟨ of the text's own.
func spans(text string) (all []span) {
	for rest := approval.Visible(text); rest != ""; {
		before, after, found := strings.Cut(rest, "⟨")
		if before != "" {
			all = append(all, span{Text: before})
		}
		if !found {
			break
		}
		var name string
		name, rest, _ = strings.Cut(after, "⟩")
		all = append(all, span{"⟨" + name + "⟩", true})
	}
	return all
}

// quotation splits a message into what is before, within and after its backquotes, if it has just one pair.
func quotation(message string) []string {
	if pieces := strings.Split(message, "`"); len(pieces) == 3 {
		return pieces
	}
	return nil
}

func lines(text string) []string { return strings.Split(text, "\n") }

type diffLine struct{ Tone, Sign, Text string }

// diffLines reads a unified diff. Only the lines before its first hunk are headers: later on, "--- x" is the removal of "-- x".
func diffLines(diff string) (all []diffLine) {
	inHunk := false
	for _, line := range lines(strings.TrimSuffix(diff, "\n")) {
		switch {
		case strings.HasPrefix(line, "@@"):
			inHunk = true
			all = append(all, diffLine{Tone: "info", Text: line})
		case inHunk && line != "":
			all = append(all, diffLine{map[byte]string{'+': "good", '-': "bad"}[line[0]], line[:1], line[1:]})
		default:
			all = append(all, diffLine{Text: line})
		}
	}
	return all
}

// tone gives the colour of a status, verdict, effect or tier, and "" for one that needs none.
func tone(word string) string {
	switch word {
	case "ok", "pass", "allow", "approved", "accepted", "healthy":
		return "good"
	case "ask", "needs_approval", "pending", "change", "unknown", "timed_out":
		return "warn"
	case "deny", "denied", "refused", "declined", "destructive", "wipe", "fail", "failed", "lost", "unreachable", "unhealthy", "invalid", "locked":
		return "bad"
	case "prod", "bastion", "running":
		return "info"
	}
	return ""
}

func words(name string) string { return strings.ReplaceAll(name, "_", " ") }

func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// Without a script the reader's time zone is unknown, so a moment is given from now, and in UTC.

func utc(moment time.Time) string { return moment.UTC().Format(time.DateTime) + " UTC" }

func relative(moment time.Time) string {
	switch left := time.Until(moment); {
	case left > 0:
		return "in " + strings.TrimSpace(humanize.RelTime(time.Time{}, time.Time{}.Add(left+time.Second), "", ""))
	case left > -5*time.Second:
		return "just now"
	}
	return humanize.Time(moment)
}
