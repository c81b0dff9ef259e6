//go:build real

package faults

import (
	"crypto/sha256"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"

	"postern/engine/result"
)

// The lengths of the files in each account's stock. The longer travels in several pieces.
const (
	fewLines  = 200
	manyLines = 500_000
)

// forever stands in every command that only postern can end, so that one which it leaves behind is found.
const forever = "sleep 86400"

type kind struct {
	name    string
	weight  int
	perform func(*errand)
}

var kinds = []kind{
	{"read", 30, func(e *errand) { e.read(args{}, "") }},
	{"slow read", 5, func(e *errand) { e.read(args{}, "sleep 0.2;") }},
	{"read everywhere", 4, func(e *errand) { e.read(args{"server": "*"}, "") }},
	{"long read", 4, (*errand).longRead},
	{"endless read", 2, func(e *errand) { e.endless("inspect", args{"timeout": 0.3}) }},
	{"change", 16, func(e *errand) { e.change(args{}, "") }},
	{"slow change", 5, func(e *errand) { e.change(args{}, "sleep 0.2;") }},
	{"change everywhere", 2, func(e *errand) { e.change(args{"server": "*"}, "") }},
	{"change with input", 3, (*errand).changeWithInput},
	{"endless change", 1, func(e *errand) { e.endless("exec", args{"timeout": 0.3}) }},
	{"job", 3, func(e *errand) { e.change(args{"detach": true}, "sleep 0.2;") }},
	{stoppedJob, 1, func(e *errand) { e.endless("exec", args{"detach": true, "timeout": 8}) }},
	{"files", 8, (*errand).readFile},
	{"logs", 3, (*errand).readLog},
	{"write", 5, (*errand).write},
	{"upload", 4, (*errand).upload},
	{"download", 4, (*errand).download},
}

const stoppedJob = "stopped job"

func (k kind) followUp() string {
	if k.name == stoppedJob {
		return "stop"
	}
	return "wait"
}

func pickKind(random *rand.Rand) kind {
	total := 0
	for _, k := range kinds {
		total += k.weight
	}
	n := random.IntN(total)
	for _, k := range kinds {
		if n -= k.weight; n < 0 {
			return k
		}
	}
	panic("unreachable")
}

// speech is a script that names its call and its server on both streams, with a step in the middle.
func (e *errand) speech(step string) (script string, on func(server string) printed) {
	exitCode := max(0, e.random.IntN(12)-8)
	script = fmt.Sprintf(`echo %[1]s "$USER"; echo %[1]s warns >&2; %[2]s echo %[1]s ends; exit %[3]d`, e.nonce, step, exitCode)
	return script, func(server string) printed {
		return printed{fmt.Sprintf("%[1]s %[2]s\n%[1]s ends\n", e.nonce, server), e.nonce + " warns\n", exitCode}
	}
}

func (e *errand) read(arguments args, step string) {
	script, on := e.speech(step)
	arguments["command"] = script
	for server, answer := range e.call("inspect", arguments) {
		e.expect(answer, on(server))
	}
}

func (e *errand) longRead() {
	lines := 1 + e.random.IntN(20_000)
	answer := e.call("inspect", args{"command": fmt.Sprintf("seq -f '%s %%.0f' %d", e.nonce, lines)})[e.server]
	e.expect(answer, printed{stdout: numbered(e.nonce, lines)})
}

func (e *errand) enter() string { return "echo " + e.nonce + " >>ledger; " }

func (e *errand) change(arguments args, step string) {
	script, on := e.speech(step)
	arguments["command"] = e.enter() + script
	for server, answer := range e.call("exec", arguments) {
		e.expect(answer, on(server))
		e.note(change{server: server, answer: answer, entered: true})
	}
}

// changeWithInput enters its nonce twice if it sees its input end early.
func (e *errand) changeWithInput() {
	input := numbered(e.nonce, 1+e.random.IntN(40_000))
	script := fmt.Sprintf(`%[1]s [ "$(wc -c)" = %[2]d ] || %[1]s echo %[3]s`, e.enter(), len(input), e.nonce)
	answer := e.call("exec", args{"command": script, "stdin": input})[e.server]
	e.expect(answer, printed{stdout: e.nonce + "\n"})
	e.note(change{server: e.server, answer: answer, entered: true})
}

func (e *errand) endless(tool string, arguments args) {
	script := fmt.Sprintf("echo %s; %s", e.nonce, forever)
	if tool == "exec" {
		script = e.enter() + script
	}
	arguments["command"] = script
	answer := e.call(tool, arguments)[e.server]
	switch {
	case answer.Status == result.TimedOut:
	case answer.Status == result.OK && e.kind.name == stoppedJob:
		answer.Status = result.TimedOut
	case answer.Status == result.Unreachable: // the timeout also bounds the wait for a channel
	case answer.ExitCode == 128+int(syscall.SIGTERM) && e.stormy: // the stop was not confirmed, and the job shows only its signal
	default:
		e.excuse(answer)
	}
	if !strings.HasPrefix(e.nonce+"\n", answer.Stdout) {
		e.failf("output that is not this call's: %s", brief(answer))
	}
	if tool == "exec" {
		e.note(change{server: e.server, answer: answer, entered: true})
	}
}

func (e *errand) readFile() {
	line := 1 + e.random.IntN(fewLines)
	answer := e.call("files", args{"path": fmt.Sprint("stock/", fewLines), "offset": line, "limit": 1})[e.server]
	e.expect(answer, printed{stdout: fmt.Sprintln(e.server, line)})
}

func (e *errand) readLog() {
	line := 1 + e.random.IntN(fewLines)
	answer := e.call("logs", args{"kind": "file", "target": fmt.Sprint("~/stock/", fewLines), "grep": fmt.Sprintf(" %d$", line)})[e.server]
	e.expect(answer, printed{stdout: fmt.Sprintln(e.server, line)})
}

func (e *errand) write() {
	content := numbered(e.nonce, 1+e.random.IntN(5000))
	answer := e.call("write", args{"path": "made/" + e.nonce, "content": content, "validate": e.enter()})[e.server]
	e.succeeded(answer)
	e.note(change{server: e.server, answer: answer, entered: true, digest: digest(content)})
}

func (e *errand) fileLines() int {
	if e.random.IntN(10) == 0 {
		return manyLines
	}
	return fewLines
}

func (e *errand) upload() {
	content, path := numbered(e.nonce, e.fileLines()), filepath.Join(e.local, "up", e.nonce)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		e.failf("%v", err)
	}
	defer os.Remove(path)
	answer := e.call("transfer", args{"direction": "up", "local": path, "remote": "made/"})[e.server]
	e.succeeded(answer)
	e.note(change{server: e.server, answer: answer, digest: digest(content)})
}

// download names its copy after the source, so that a copy which appears late can be checked too.
func (e *errand) download() {
	lines := e.fileLines()
	path := filepath.Join(e.local, "down", fmt.Sprintf("%s %d %s", e.server, lines, e.nonce))
	answer := e.call("transfer", args{"direction": "down", "local": path, "remote": fmt.Sprint("stock/", lines)})[e.server]
	if e.succeeded(answer) {
		if complaint := checkDownload(path); complaint != "" {
			e.failf("false success: %s", complaint)
		}
	}
}

var stockDigests sync.Map

// checkDownload removes a whole copy, and complains of anything else.
func checkDownload(path string) string {
	var server string
	var lines int
	if _, err := fmt.Sscan(filepath.Base(path), &server, &lines); err != nil {
		return path + " is no download"
	}
	source := fmt.Sprint(server, lines)
	want, known := stockDigests.Load(source)
	if !known {
		want = digest(numbered(server, lines))
		stockDigests.Store(source, want)
	}
	if content, err := os.ReadFile(path); err != nil || digest(string(content)) != want {
		return fmt.Sprintf("%s has %d bytes that are not its source's (%v)", path, len(content), err)
	}
	os.Remove(path)
	return ""
}

func numbered(word string, lines int) string {
	var text strings.Builder
	for n := 1; n <= lines; n++ {
		fmt.Fprintln(&text, word, n)
	}
	return text.String()
}

func digest(content string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(content))) }
