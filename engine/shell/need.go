package shell

import (
	"slices"
	"strings"

	"postern/engine/catalogue"
)

// Need is something that a part of a script may need, and that a confined shell lacks.
type Need struct {
	Kind catalogue.Need
	By   string // a catalogue entry, or words such as "a here-document"; never the script's own text
	Span Span
}

// MaxNeeds is more than anyone would read. One is enough to decide.
const MaxNeeds = 5

func (a *analyzer) need(kind catalogue.Need, by string, span Span) {
	needs := a.facts.Needs
	if kind != "" && len(needs) < MaxNeeds && !slices.ContainsFunc(needs, func(n Need) bool { return n.Kind == kind && n.By == by }) {
		a.facts.Needs = append(needs, Need{kind, by, span})
	}
}

// notePath is for a path that a command reads or lists. A confined shell cannot follow the links of other processes,
// and its own status gives it away.
func (a *analyzer) notePath(action Action) {
	switch {
	case !reachesProcesses(action) && action.Path[0] != '.':
	case action.Path[0] == '/':
		a.need(catalogue.NeedProcesses, byProcessPath, action.Span)
	default:
		a.need(catalogue.NeedProcesses, "a path that is not known until run time", action.Span)
	}
}

const byProcessPath = "a path that leads into /proc"

// noteText is for any word or setting, since test, cd and wildcards look at paths without an action.
func (a *analyzer) noteText(text string, span Span) {
	for before, rest, found := strings.Cut(text, "proc"); found; before, rest, found = strings.Cut(rest, "proc") {
		name, inside := strings.CutPrefix(rest, "/")
		whole := strings.HasSuffix(before, "/") && (rest == "" || !isLetter(rest[0])) || before == "" && inside
		if whole && (!inside || name == "" || isProcessName(name)) {
			a.need(catalogue.NeedProcesses, byProcessPath, span)
			return
		}
	}
}

// isProcessName reports whether a path below /proc could start at a process.
func isProcessName(path string) bool {
	name, _, _ := strings.Cut(path, "/")
	return !isLetter(path[0]) || strings.Contains(name, "self") || strings.Contains(path, "..")
}
