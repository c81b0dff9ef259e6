package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"postern/engine/gate"
	"postern/engine/registry"
	"postern/engine/testagent"
	"postern/engine/tools"
)

func pagePaths() []string {
	pages, _ := filepath.Glob("../../docs/*.md")
	return append(pages, "../../README.md")
}

// example is a fenced block of a page.
type example struct {
	language, text string
	file           string // if the paragraph before it starts with a file's name
}

// page is the examples of one document, and a folder in which they are files.
type page struct {
	*testing.T
	text, dir string
	examples  []example
}

// TestTheExamplesInTheDocs checks every fenced block by what it is:
//
//	cue             loads as a registry, or as the fields of a server
//	rego, yaml      load as rules, cases, hints or catalogue entries, and pass `postern policy test`
//	json            parses
//	postern ...     is a subcommand with flags and arguments that exist
//	tool({...})     is a call that the tool takes
//	$ postern check gives the output shown, and so does a table of verdicts
//
// Rules and verdicts meet the last registry on their page. A page that names its files has its script run on them.
func TestTheExamplesInTheDocs(t *testing.T) {
	for _, path := range pagePaths() {
		t.Run(filepath.Base(path), func(t *testing.T) {
			p := readPage(t, path)
			p.checkCommandLines() // before the others start, as cobra has global settings
			t.Parallel()
			p.checkData()
			p.checkPolicy()
			p.checkVerdicts()
			p.checkScript()
		})
	}
}

func readPage(t *testing.T, path string) *page {
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	p := &page{T: t, text: string(text), dir: t.TempDir()}
	block := regexp.MustCompile("(?m)(?:^`([\\w./-]+\\.(?:cue|rego|yaml))`.*:\n\n)?^ *```(\\w*)\n((?s).*?)^ *```$")
	for _, match := range block.FindAllStringSubmatch(p.text, -1) {
		p.examples = append(p.examples, example{file: match[1], language: match[2], text: match[3]})
	}
	if fences := len(regexp.MustCompile("(?m)^ *```").FindAllString(p.text, -1)); fences != 2*len(p.examples) {
		t.Fatalf("%d fences make %d examples", fences, len(p.examples))
	}
	return p
}

func (p *page) write(name, text string) string {
	path := filepath.Join(p.dir, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		p.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		p.Fatal(err)
	}
	return path
}

// assumed is what an example of a registry may leave out.
const assumed = `
policyDirs: *["site-policy"] | _
servers: [_]: host: *"100.64.0.1" | _
servers: {"web-1": {}, "db-1": {}, "dev-1": {}}
`

func (p *page) checkData() {
	p.write("site-policy/.keep", "")
	p.write("registry.cue", assumed)
	for _, e := range p.examples {
		switch {
		case e.file != "":
			p.write(e.file, e.text)
		case e.language == "json" && !json.Valid([]byte(e.text)):
			p.Errorf("not JSON:\n%s", e.text)
		case e.language == "cue":
			if asRegistry := p.load(e.text); asRegistry != nil {
				if asServer := p.load("servers: \"web-1\": {\n" + e.text + "}"); asServer != nil {
					p.Errorf("%s\nas a registry: %v\nas a server: %v", e.text, asRegistry, asServer)
				}
			}
		}
	}
}

func (p *page) load(text string) error {
	reg, err := registry.Load(p.write("registry.cue", text+assumed))
	if err == nil {
		_, err = gate.Load(reg)
	}
	return err
}

func (p *page) postern(args ...string) (string, error) {
	output, err := testagent.Command(program(p.T), filepath.Join(p.dir, "registry.cue"), p.TempDir(), args...).CombinedOutput()
	return string(output), err
}

func (p *page) checkPolicy() {
	check := ""
	for i, e := range p.examples {
		name := "catalogue/%d.yaml"
		switch {
		case e.file != "" || e.language != "rego" && e.language != "yaml":
			continue
		case e.language == "rego":
			name = "%d.rego"
		case strings.HasPrefix(e.text, "cases:"):
			name = "%d_test.yaml"
		case strings.HasPrefix(e.text, "hints:"):
			name = "hints/%d.yaml"
		}
		p.write("site-policy/"+fmt.Sprintf(name, i), e.text)
		if e.language == "yaml" {
			check = "policy test"
		} else if check == "" {
			check = "vet"
		}
	}
	if check == "" {
		return
	}
	if output, err := p.postern(strings.Fields(check)...); err != nil {
		p.Errorf("postern %s: %v\n%s", check, err, output)
	}
}

func (p *page) checkVerdicts() {
	for _, e := range p.examples {
		for _, session := range strings.Split("\n"+e.text, "\n$ ")[1:] {
			if line, want, _ := strings.Cut(session, "\n"); strings.HasPrefix(line, "postern check ") {
				if got, _ := p.postern(p.commandLines(line)[0]...); strings.TrimSpace(got) != strings.TrimSpace(want) {
					p.Errorf("%s printed\n%s", line, got)
				}
			}
		}
	}
	for _, table := range regexp.MustCompile("(?m)^\\| command \\| on `(.*)` \\|\n.*\n((?:\\|.*\n)*)").FindAllStringSubmatch(p.text, -1) {
		for row := range strings.Lines(table[2]) {
			command, want, _ := strings.Cut(strings.TrimPrefix(row, "| `"), "` | ")
			got, _ := p.postern("check", "--server", table[1], strings.ReplaceAll(command, `\|`, "|"))
			if verdict, _, _ := strings.Cut(got, " "); verdict+" |\n" != want {
				p.Errorf("%s gave\n%s", row, got)
			}
		}
	}
}

// checkScript runs the lines for an operator's CI, and sees that they fail once any one of the files is wrong.
func (p *page) checkScript() {
	at := slices.IndexFunc(p.examples, func(e example) bool { return e.language == "sh" && strings.Contains(e.text, "\nopa test") })
	if at < 0 {
		return
	}
	built, _ := filepath.Abs("../../bin/tools")
	if _, err := os.Stat(filepath.Join(built, "opa")); err != nil && os.Getenv("CI") == "" {
		p.Skip("the script needs opa and cue, which `make test` builds")
	}
	run := func() (string, error) {
		cmd := exec.Command("sh", "-exc", p.examples[at].text)
		cmd.Dir, cmd.Env = p.dir, []string{"PATH=" + built + ":" + os.Getenv("PATH"), "HOME=" + p.TempDir(), "GORACE=atexit_sleep_ms=0"}
		output, err := cmd.CombinedOutput()
		return string(output), err
	}
	if output, err := run(); err != nil {
		p.Fatalf("%v\n%s", err, output)
	}
	for _, fault := range []struct{ right, wrong, finder string }{
		{"tags: [", "tag: [", "cue vet"}, {"== 1 with", "== 2 with", "opa test"}, {"verdict: deny", "verdict: ask", "postern policy test"},
	} {
		e := p.examples[slices.IndexFunc(p.examples, func(e example) bool { return strings.Contains(e.text, fault.right) })]
		p.write(e.file, strings.Replace(e.text, fault.right, fault.wrong, 1))
		if output, err := run(); err == nil || !strings.HasPrefix(output[strings.LastIndex(output, "\n+ ")+3:], fault.finder) {
			p.Errorf("%s did not find %q in %s:\n%s", fault.finder, fault.wrong, e.file, output)
		}
		p.write(e.file, e.text)
	}
}

func (p *page) checkCommandLines() {
	for _, e := range p.examples {
		script := e.text
		if e.language != "sh" {
			script = strings.Join(regexp.MustCompile(`(?m)^(\$ )?postern .*`).FindAllString(e.text, -1), "\n")
		}
		for _, args := range p.commandLines(script) {
			if err := parseCommandLine(args); err != nil && !strings.Contains(err.Error(), unknown) {
				p.Errorf("postern %q: %v", args, err)
			}
		}
		for _, call := range regexp.MustCompile(`\b(\w+)\((\{".*\})\)`).FindAllStringSubmatch(e.text, -1) {
			if tool, known := toolNamed(call[1]); !known {
				p.Errorf("%s: there is no such tool", call[0])
			} else if _, err := tool.Parse(json.RawMessage(call[2])); err != nil {
				p.Errorf("%s: %v", call[0], err)
			}
		}
	}
}

// unknown stands for a word that is known only at run time, so a complaint about it does not count.
const unknown = "UNKNOWN"

// commandLines gives the arguments of each run of postern in a script.
func (p *page) commandLines(script string) (lines [][]string) {
	file, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	if err != nil {
		p.Fatalf("%s: %v", script, err)
	}
	for node := range syntax.Preorder(file) {
		call, isCall := node.(*syntax.CallExpr)
		if !isCall {
			continue
		}
		var words []string
		for _, word := range call.Args {
			text, err := expand.Literal(&expand.Config{Env: expand.FuncEnviron(func(string) string { return unknown })}, word)
			if err != nil {
				text = unknown
			}
			if len(words) > 0 || text != "$" && text != "sudo" {
				words = append(words, text)
			}
		}
		if len(words) > 0 && filepath.Base(words[0]) == "postern" {
			lines = append(lines, words[1:])
		}
	}
	return lines
}

// parseCommandLine does all that postern does with its arguments, short of acting on them.
func parseCommandLine(args []string) error {
	root := rootCommand()
	var disarm func(*cobra.Command)
	disarm = func(cmd *cobra.Command) {
		if cmd.RunE != nil {
			cmd.RunE = func(cmd *cobra.Command, words []string) (err error) {
				if tool, isTool := toolNamed(cmd.Name()); isTool {
					_, err = toolValues(tool, cmd, words)
				}
				return err
			}
		}
		for _, child := range cmd.Commands() {
			disarm(child)
		}
	}
	disarm(root)
	root.SetArgs(args)
	root.SetOut(&strings.Builder{})
	return root.Execute()
}

func toolNamed(name string) (tools.Tool, bool) {
	all := tools.All()
	if at := slices.IndexFunc(all, func(tool tools.Tool) bool { return tool.Name == name }); at >= 0 {
		return all[at], true
	}
	return tools.Tool{}, false
}
