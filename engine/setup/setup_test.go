package setup_test

import (
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/pelletier/go-toml/v2"

	"postern/engine/registry"
	"postern/engine/setup"
)

// newHome returns a connection for a user with an empty home, which is the working directory too.
func newHome(t *testing.T) setup.Connection {
	t.Helper()
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Chdir(home)
	for _, name := range []string{"XDG_CONFIG_HOME", "XDG_STATE_HOME", "POSTERN_STATE_DIR", "CLAUDE_CONFIG_DIR", "CODEX_HOME"} {
		t.Setenv(name, "")
	}
	reg, err := registry.Parse("/fleet/registry.cue", []byte(`servers: "web-1": host: "100.64.0.1"`))
	if err != nil {
		t.Fatal(err)
	}
	return setup.Connection{Program: "/opt/postern", Registry: reg, ReadOnlyTools: []string{"servers", "inspect"}}
}

func connect(c setup.Connection, clients ...string) error {
	plan, err := c.Plan(clients)
	if err != nil {
		return err
	}
	return plan.Apply(io.Discard)
}

func write(t *testing.T, path, text string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o640); err != nil {
		t.Fatal(err)
	}
}

func read(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestEveryClientIsValidAndIdempotent(t *testing.T) {
	c := newHome(t)
	c.Program = `/opt/it's "here"/postern`
	t.Setenv("POSTERN_STATE_DIR", "/var/state")
	plan, err := c.Plan(setup.ClientNames())
	if err != nil {
		t.Fatal(err)
	}
	first := map[string]string{}
	for range 2 {
		if err := plan.Apply(io.Discard); err != nil {
			t.Fatal(err)
		}
		for _, edit := range plan.Edits {
			if before, ok := first[edit.Path]; ok && before != read(t, edit.Path) {
				t.Errorf("%s changed on the second run", edit.Path)
			}
			first[edit.Path] = read(t, edit.Path)
		}
	}
	type servers map[string]struct {
		Command string
		Env     map[string]string
	}
	entries := 0
	for path, text := range first {
		var config struct {
			Shared servers `json:"mcpServers" toml:"mcp_servers"`
			VSCode servers `json:"servers"`
		}
		switch filepath.Ext(path) {
		case ".json":
			err = json.Unmarshal([]byte(text), &config)
		case ".toml":
			err = toml.Unmarshal([]byte(text), &config)
		}
		if err != nil {
			t.Errorf("%s: %v", path, err)
		}
		for _, list := range []servers{config.Shared, config.VSCode} {
			if list["postern"].Command == c.Program && list["postern"].Env["POSTERN_STATE_DIR"] == "/var/state" {
				entries++
			}
		}
	}
	if entries != len(setup.ClientNames()) {
		t.Errorf("only %d clients start postern: %v", entries, first)
	}
}

func TestMergeKeepsEverythingElse(t *testing.T) {
	c := newHome(t)
	const before = "{\n\t// mine\n\t\"big\": 12345678901234567890,\n\t\"mcpServers\": {\n\t\t\"other\": {\"command\": \"x\"}, // keep\n\t},\n}\n"
	const after = "{\n\t// mine\n\t\"big\": 12345678901234567890,\n\t\"mcpServers\": {\n\t\t\"other\": {\"command\": \"x\"}, // keep\n" +
		"\t\t\"postern\": {\n\t\t\t\"type\": \"stdio\",\n\t\t\t\"command\": \"/opt/postern\",\n" +
		"\t\t\t\"args\": [\"serve\",\"--registry\",\"/fleet/registry.cue\"]\n\t\t}\n\t},\n}\n"
	windows := func(text string) string { return "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n") }
	write(t, "dotfiles/claude.json", windows(before))
	if err := os.Symlink("dotfiles/claude.json", ".claude.json"); err != nil {
		t.Fatal(err)
	}
	write(t, ".claude/settings.json", `{"permissions": {"allow": ["Bash(ls)", "mcp__postern__servers"]}}`)
	const codex = "# mine\n[mcp_servers]\n[mcp_servers.other]\nurl = 'x'\nenv_vars = [{name = 'A'}]"
	write(t, ".codex/config.toml", codex)

	if err := connect(c, "Claude Code", "codex"); err != nil {
		t.Fatal(err)
	}
	if got := read(t, "dotfiles/claude.json"); got != windows(after) {
		t.Errorf("got\n%s", got)
	}
	if info, err := os.Stat(".claude.json"); err != nil || info.Mode().Perm() != 0o640 {
		t.Errorf("the mode changed: %v, %v", info, err)
	}
	var settings struct{ Permissions struct{ Allow []string } }
	if err := json.Unmarshal([]byte(read(t, ".claude/settings.json")), &settings); err != nil ||
		strings.Join(settings.Permissions.Allow, " ") != "Bash(ls) mcp__postern__servers mcp__postern__inspect" {
		t.Errorf("got %v, %v", settings, err)
	}
	if got := read(t, ".codex/config.toml"); !strings.HasPrefix(got, codex+"\n\n[mcp_servers.postern]\n") ||
		!strings.Contains(got, "[mcp_servers.postern.tools.inspect]\napproval_mode = 'approve'") {
		t.Errorf("got\n%s", got)
	}
}

func TestTheAgentsShellIsKeptFromEverySubcommandAndTheState(t *testing.T) {
	if err := connect(newHome(t), "claude-code", "codex", "cursor"); err != nil {
		t.Fatal(err)
	}
	for path, lines := range map[string][]string{
		".claude/settings.json":      {`"Bash(postern *)"`, `"Bash(/opt/postern *)"`, `state/postern/**)"`},
		".codex/rules/postern.rules": {`pattern = [["postern", "/opt/postern"]],` + "\n" + `    decision = "forbidden"`},
		".cursor/cli-config.json":    {`"Shell(postern)"`, `"Shell(/opt/postern)"`, `state/postern/**)"`},
	} {
		text := read(t, path)
		for _, line := range lines {
			if !strings.Contains(text[max(0, strings.Index(text, `"deny"`)):], line) {
				t.Errorf("%s does not deny with %s:\n%s", path, line, text)
			}
		}
	}
}

func TestMergeRefusesRatherThanDamages(t *testing.T) {
	for _, test := range []struct{ path, text, want string }{
		{".claude/settings.json", `{"token": hunter2}`, "not valid JSON at line 1"},
		{".claude/settings.json", `[]`, "not an object"},
		{".claude/settings.json", `{"permissions": {"deny": "all"}}`, "not a list"},
		{".claude/settings.json", `{"permissions": {}, "permissions": {}}`, "twice"},
		{".claude/settings.json", "\xff\xfe{\x00}\x00", "not UTF-8"},
		{".cursor/mcp.json", `{"mcpServers": {"postern": {"args": ["serve", "--only", "dev"]}}}`, "never overwritten"},
		{".codex/config.toml", "token = hunter2", "not valid TOML at line 1"},
		{".codex/config.toml", "mcp_servers = {a = {command = 'x'}}", "on one line"},
		{".codex/config.toml", "[mcp_servers.postern]\ncommand = 'old'", "never overwritten"},
	} {
		c := newHome(t)
		write(t, test.path, test.text)
		err := connect(c, "claude-code", "cursor", "codex")
		if err == nil || !strings.Contains(err.Error(), test.want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: got %v, want %s", test.text, err, test.want)
		}
		if _, err := os.Stat(".claude.json"); err == nil || read(t, test.path) != test.text {
			t.Errorf("%s: a file was written", test.text)
		}
	}
}

func TestTheRegistryStaysOutsideTheProject(t *testing.T) {
	c := newHome(t)
	write(t, "project/ops/registry.cue", "")
	write(t, "outside/real.cue", "")
	home := os.Getenv("HOME")
	for link, target := range map[string]string{"outside/ops": "../project/ops", "project/link.cue": "../outside/real.cue"} {
		if err := os.Symlink(target, link); err != nil {
			t.Fatal(err)
		}
	}
	c.Project = &setup.Project{Dir: filepath.Join(home, "project"), Only: "web-1"}
	for _, path := range []string{"project/ops/registry.cue", "outside/ops/registry.cue", "project/link.cue", "project/new/registry.cue"} {
		c.Registry.Path = filepath.Join(home, path)
		if err := connect(c); err == nil || !strings.Contains(err.Error(), "is inside the project") {
			t.Errorf("%s: got %v", path, err)
		}
	}
}
