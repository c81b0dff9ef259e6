package health

import (
	"embed"
	"fmt"
	"strconv"
	"strings"

	"postern/engine/shell"
	"postern/engine/workload"
)

//go:embed host/*.sh
var hostFiles embed.FS

func hostScript(name string) string { return shell.Scripts(hostFiles, name) }

// section is one command's share of a script's output. host/section.sh writes them.
type section struct {
	name   string
	status int
	text   string
}

type sections []section

// statusUnanswered is the status of a section that never arrived.
const statusUnanswered = -1

func parseSections(output, mark string) (all sections) {
	for {
		text, rest, found := strings.Cut(output, "\n"+mark+" ")
		if !found {
			return all
		}
		var line string
		line, output, _ = strings.Cut(rest, "\n")
		number, name, _ := strings.Cut(line, " ")
		status, err := strconv.Atoi(number)
		if err != nil {
			status = statusUnanswered
		}
		all = append(all, section{strings.TrimSpace(name), status, text})
	}
}

func (all sections) get(name string) section {
	for _, s := range all {
		if s.name == name {
			return s
		}
	}
	return section{name: name, status: statusUnanswered}
}

// hung reports that host/bounded.sh ended the command, or that the script was stopped before it answered.
func (s section) hung() bool { return hung(s.status) }

func hung(status int) bool { return status == 124 || status == 137 || status == statusUnanswered }

// trouble is the finding about a section that gave no usable answer. program is what was asked.
func (s section) trouble(program string) finding {
	advice := workload.Advice(s.text)
	switch {
	case s.hung():
		return finding{Result: fail, Summary: program + " did not answer in time, and may be hung"}
	case s.status == 127:
		return finding{Result: absent, Summary: "the host has no " + program}
	case advice != "":
		return finding{Result: unknown, Summary: advice}
	}
	return finding{Result: unknown, Summary: fmt.Sprintf("%s gave no usable answer: %s", program, lastLine(s.text))}
}

func lastLine(text string) string {
	text = strings.TrimSpace(text)
	return fmt.Sprintf("%.300s", text[strings.LastIndexByte(text, '\n')+1:])
}
