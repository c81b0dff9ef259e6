package health

import (
	"errors"
	"fmt"
	"strings"

	"postern/engine/shell"
	"postern/engine/workload"
)

const nothingToShow = "nothing to show"

func logsProbe(target string) (probe, error) {
	const lines = 30
	units, err := workload.Names(target)
	switch {
	case err != nil:
		return probe{}, err
	case len(units) > 1:
		return probe{}, errors.New("check logs takes one unit as its target, or none for the whole system")
	case len(units) == 0:
		return logProbe(fmt.Sprintf("journalctl -n %d", lines), hostScript("logs")+fmt.Sprint("p_logs ", lines), "the latest lines", nothingToShow), nil
	}
	command := fmt.Sprintf("journalctl --no-pager -o short-iso -n %d -u %s", lines, shell.Quote(units[0]))
	p := logProbe(command, "p_ask logs 5 "+command, "the latest lines",
		"no lines under this name; the logs tool tells a quiet unit from an alias or a wrong name")
	p.targets = units
	return p, nil
}

// recentErrorsProbe is the summary's share of the log.
func recentErrorsProbe() probe {
	const options = "8 -p err --since=-1h"
	return logProbe("journalctl -n "+options, hostScript("logs")+"p_logs "+options, "recent errors, or without a journal the latest lines", nothingToShow)
}

func logProbe(standsFor, script, what, ifEmpty string) probe {
	return probe{name: "logs", slow: true, standsFor: standsFor, script: script, read: func(r reply, _ *facts) finding {
		const longestLine = 400
		section := r.get("logs")
		lower := strings.ToLower(section.text)
		switch {
		case section.status > 0 && (strings.Contains(lower, "insufficient permissions") || strings.Contains(lower, "permission denied")):
			return finding{Result: unknown, Summary: "the account may not read the system log; set sudo"}
		case section.status != 0:
			return section.trouble("system log")
		}
		found := finding{Result: pass, Summary: what}
		text, partial := cutAccessNotice(section.text)
		for line := range strings.Lines(text) {
			if line = strings.TrimSuffix(line, "\n"); !strings.HasPrefix(line, "-- ") { // journalctl's own remarks
				found.quoted += clip(line, longestLine) + "\n"
			}
		}
		const ownPart = "the account sees only its own part of the system log; set sudo"
		switch {
		case partial && found.quoted == "":
			return finding{Result: unknown, Summary: ownPart}
		case partial:
			found.Summary += " (" + ownPart + ")"
		case found.quoted == "":
			found.Summary = ifEmpty
		}
		return found
	}}
}

// cutAccessNotice removes the notice with which journalctl starts when it may not open the system's journal.
func cutAccessNotice(text string) (rest string, found bool) {
	if !strings.HasPrefix(text, "Hint: You are currently not seeing messages") {
		return text, false
	}
	if _, rest, ok := strings.Cut(text, "turn off this notice."); ok {
		text = strings.TrimPrefix(rest, "\n")
	}
	return text, true
}

// clip keeps whole words, so that no secret is cut into something that redaction does not recognise.
func clip(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return text[:strings.LastIndexAny(text[:limit], " \t\n,")+1] + "[...]"
}
