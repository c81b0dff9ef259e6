// Package logs pages through the logs of containers, Compose services, units and files on a host, and through
// postern's own stored outputs.
//
// The host filters and limits in one round trip, and says where each line stands in its log. A cursor is the place of
// one line and a direction, so pages meet exactly however the log has grown or been rotated meanwhile.
package logs

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"postern/engine/hostpath"
	"postern/engine/output"
)

// Kind is a sort of log.
type Kind string

// The kinds.
const (
	Container Kind = "container"
	Compose   Kind = "compose"
	Unit      Kind = "unit"
	File      Kind = "file"
	System    Kind = "system"
	Output    Kind = "output"
)

var kinds = []Kind{Container, Compose, Unit, File, System, Output}

const (
	defaultLines = 100
	// mostLines is more than any page holds, at the largest limits.outputBytes in sensible use.
	mostLines   = 100_000
	longestName = 255
)

// Query is a caller's question.
type Query struct {
	Kind                       Kind // "" to detect it
	Target                     string
	Lines                      int
	Since, Until, Grep, Cursor string
	Cwd                        string
	Sudo, JSON                 bool
}

// plan is a checked query.
type plan struct {
	Query
	since, until string // for the host
	pattern      *pattern
	from         cursor // where this page starts
	first        bool   // there was no cursor
	detect       bool   // Kind is a guess, which the host must confirm
}

func (q Query) check(outputs *output.Store) (*plan, error) {
	p := &plan{Query: q, first: strings.TrimSpace(q.Cursor) == "", from: cursor{back: true}}
	p.Target, p.Lines = strings.TrimSpace(q.Target), min(q.Lines, mostLines)
	var faults [4]error
	p.since, faults[0] = parseMoment("since", q.Since)
	p.until, faults[1] = parseMoment("until", q.Until)
	p.pattern, faults[2] = parsePattern(q.Grep)
	if !p.first {
		if p.from, faults[3] = parseCursor(strings.TrimSpace(q.Cursor), p.Target); faults[3] == nil {
			if p.Kind = cmp.Or(q.Kind, p.from.kind); p.Kind != p.from.kind {
				faults[3] = fmt.Errorf("the cursor is for the kind %s, not %s; leave it out to start anew", p.from.kind, p.Kind)
			}
		}
	}
	if err := errors.Join(faults[:]...); err != nil {
		return nil, err
	}
	if p.Kind == "" {
		p.Kind = plainKind(p.Target, outputs)
	}
	p.detect = p.Kind == ""
	return p, p.checkTarget()
}

// plainKind is the kind that a target's form gives away, if any.
func plainKind(target string, outputs *output.Store) Kind {
	ending := path.Ext(target)
	switch {
	case target == "":
		return System
	case outputs.Has(target):
		return Output
	case slices.Contains([]string{".service", ".socket", ".timer", ".mount", ".scope", ".slice"}, ending) && !strings.Contains(target, "/"):
		return Unit
	case !isName(target) || ending == ".log" || strings.Contains(target, ".log."):
		return File
	}
	return ""
}

// isName leaves out wildcards, with which journalctl would read units that were not judged.
func isName(target string) bool {
	const alphanumeric = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
	return target != "" && len(target) <= longestName && strings.Trim(target, alphanumeric+`_.-@:\`) == "" &&
		strings.Contains(alphanumeric+"_", target[:1])
}

func (p *plan) checkTarget() error {
	switch {
	case p.Kind == System && p.Target != "":
		return errors.New("the system log takes no target; use grep, or the kind unit")
	case p.Kind == Output && p.since+p.until != "":
		return errors.New("since and until do not apply to a stored output; use grep")
	case p.Kind == System || p.Kind == Compose && p.Target == "":
	case p.Target == "":
		return fmt.Errorf("the kind %s needs a target", p.Kind)
	case p.Kind == File:
		_, err := hostpath.Clean(p.Target)
		return err
	case p.Kind != Output && !isName(p.Target):
		return fmt.Errorf("the target %.80q is not one %s's name; give one name, with no wildcard or option", p.Target, p.Kind)
	}
	return nil
}
