package logs

import (
	"embed"
	"fmt"
	"slices"
	"strings"
	"sync"

	"postern/engine/gate"
	"postern/engine/hostpath"
	"postern/engine/shell"
	"postern/engine/workload"
)

//go:embed host
var hostFiles embed.FS

// scripts holds the script of each kind but File, after the assignment of its awk program.
var scripts = sync.OnceValue(func() map[Kind]string {
	journal := assign("l_awk", source("start.awk", "journal.awk")) + source("journal.sh")
	docker := assign("l_awk", source("start.awk", "docker.awk")) + source("docker.sh")
	return map[Kind]string{
		Unit: journal, System: journal,
		Container: docker + source("container.sh"),
		Compose:   docker + source("project.sh", "compose.sh"),
	}
})

var (
	startScript  = sync.OnceValue(func() string { return source("start.sh") })
	detectScript = sync.OnceValue(func() string { return source("project.sh", "detect.sh") })
)

// systemFiles are where a host without a journal keeps its system log.
var systemFiles = []string{"/var/log/syslog", "/var/log/messages"}

func source(names ...string) string {
	var text strings.Builder
	for _, name := range names {
		data, _ := hostFiles.ReadFile("host/" + name) // embedded, so it cannot fail
		text.WriteString(shell.Compact(string(data)))
	}
	return text.String()
}

func assign(name, value string) string { return name + "=" + shell.Quote(value) + "\n" }

// command is the call that reads a page of a log of this kind. For a file, target is a clean path.
func (r *reader) command(kind Kind, target string, detect bool) (gate.Command, *gate.Typed) {
	var script strings.Builder
	if kind == File {
		script.WriteString(hostpath.Locate(target, r.Sudo))
	}
	back, grep, want := "", "", r.Lines+1 // the one more tells whether there are more
	if r.from.back {
		back = "1"
	}
	if r.pattern != nil {
		grep, want = r.pattern.forAwk, r.Lines // finding another could take a search of the whole log
	}
	script.WriteString(assign("l_target", target) + assign("l_back", back) + assign("l_grep", grep) +
		assign("l_at", r.from.at.forHost(kind)) + assign("l_since", r.since) + assign("l_until", r.until))
	fmt.Fprintf(&script, "l_want=%d l_room=%d l_seconds=%d l_shortest_id=%d\n%s",
		want, r.room, r.searchSeconds, workload.ShortestID, startScript())
	if detect {
		fmt.Fprintf(&script, "l_kind=%s l_kinds='%s file'\n%s", kind, strings.Trim(fmt.Sprint(r.guesses()), "[]"), detectScript())
	}
	if kind == File {
		script.WriteString(r.fileScript())
	} else {
		script.WriteString(scripts()[kind])
	}

	command := gate.Command{Script: script.String(), Sudo: r.Sudo}
	if kind == File && r.Kind != System || kind == Compose || detect {
		command.Cwd = r.Cwd
	}
	return command, r.typed(kind, target)
}

// fileScript has only the parts that this call can need, since a shell takes longer to read them than to run them.
func (r *reader) fileScript() string {
	// Some awks refuse a program that names a function it lacks.
	stamp, parts := "function stamp(line) {}\n", ""
	if r.since+r.until != "" {
		stamp, parts = source("stamp.awk"), source("bisect.sh")
	}
	if len(r.from.at) > 0 {
		parts += source("seek.sh")
	}
	if r.pattern != nil {
		parts += fmt.Sprintf("l_sees_nul=%t\n", r.pattern.seesNUL()) + source("sift.sh")
	}
	return assign("l_awk", source("start.awk")+stamp+source("file.awk")) + parts + source("file.sh")
}

func (r *reader) typed(kind Kind, target string) *gate.Typed {
	typed := &gate.Typed{Words: []string{"logs", string(kind)}, Contained: true}
	operand := ""
	if target != "" {
		operand = " " + shell.Quote(target)
		typed.Words = append(typed.Words, hostpath.Text(target))
	}
	switch kind {
	case Container:
		typed.StandsFor = "docker logs" + operand
	case Compose:
		typed.StandsFor = "docker compose logs" + operand
	case Unit:
		typed.StandsFor = "journalctl -u" + operand
	case File:
		typed.StandsFor = "tail " + hostpath.Word(target)
	default:
		typed.StandsFor = "journalctl"
	}
	if r.Kind == System && slices.Contains(systemFiles, target) {
		typed.Words = []string{"logs", string(System)}
	}
	return typed
}
