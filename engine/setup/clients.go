package setup

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"postern/engine/datafile"
)

type client struct {
	name string
	add  func(*planner) error
}

func clients() []client {
	return []client{
		{"claude-code", (*planner).addClaudeCode},
		{"claude-desktop", (*planner).addClaudeDesktop},
		{"codex", (*planner).addCodex},
		{"cursor", (*planner).addCursor},
		{"vscode", (*planner).addVSCode},
	}
}

// ClientNames returns the clients that Plan knows.
func ClientNames() []string {
	var names []string
	for _, client := range clients() {
		names = append(names, client.name)
	}
	return names
}

func findClient(name string) (client, error) {
	plain := strings.NewReplacer("-", "", "_", "", " ", "")
	for _, client := range clients() {
		if strings.EqualFold(plain.Replace(client.name), plain.Replace(name)) {
			return client, nil
		}
	}
	return client{}, fmt.Errorf("unknown client %s; choose from %s", datafile.Quote(name), strings.Join(ClientNames(), ", "))
}

// entry is the server's entry under a top-level key, in the JSON form that most clients share.
func (p *planner) entry(key string, withType bool) []addition {
	at := func(fields ...string) []string { return append([]string{key, serverName}, fields...) }
	var additions []addition
	if withType {
		additions = append(additions, addition{path: at("type"), value: "stdio"})
	}
	additions = append(additions, addition{path: at("command"), value: p.Program}, addition{path: at("args"), value: p.arguments()})
	for name, value := range p.environment() {
		additions = append(additions, addition{path: at("env", name), value: value})
	}
	return additions
}

// ownFiles returns globs for what decides how postern is started, which the agent must not change.
func (p *planner) ownFiles(files ...string) []string {
	var globs []string
	for _, file := range append(files, p.Program) {
		globs = append(globs, globsFor(file, "")...)
	}
	return globs
}

func (p *planner) programs() []string { return []string{serverName, filepath.ToSlash(p.Program)} }

// rules puts each item into a rule's format.
func rules(format string, items []string) []string {
	var all []string
	for _, item := range items {
		all = append(all, fmt.Sprintf(format, item))
	}
	return all
}

func permissions(allow, deny []string) []addition {
	return []addition{
		{path: []string{"permissions", "allow"}, items: allow},
		{path: []string{"permissions", "deny"}, items: deny},
	}
}

func (p *planner) addClaudeCode() error {
	dir := os.Getenv("CLAUDE_CONFIG_DIR")
	servers := p.place(".mcp.json", filepath.Join(cmp.Or(dir, p.home), ".claude.json"))
	settings := p.place(".claude/settings.local.json", filepath.Join(cmp.Or(dir, filepath.Join(p.home, ".claude")), "settings.json"))
	// Only Read and Edit rules take paths, and an absolute one starts with two slashes.
	deny := slices.Concat(
		rules("Bash(%s *)", p.programs()),
		rules("Read(/%s)", fromRoot(p.guarded())),
		rules("Edit(/%s)", fromRoot(append(p.guarded(), p.ownFiles(servers)...))),
	)
	p.edit(jsonEdit(servers, p.entry("mcpServers", true)))
	p.edit(jsonEdit(settings, permissions(rules("mcp__"+serverName+"__%s", p.ReadOnlyTools), deny)))
	return nil
}

// fromRoot writes C:/Users as /c/Users, as Claude Code's rules do.
func fromRoot(globs []string) []string {
	for i, glob := range globs {
		if drive, rest, ok := strings.Cut(glob, ":"); ok && len(drive) == 1 && drive != "/" {
			globs[i] = "/" + strings.ToLower(drive) + rest
		}
	}
	return globs
}

func (p *planner) addClaudeDesktop() error {
	if p.Project != nil {
		return errors.New("there are no per-project settings in Claude Desktop; connect it without --project and --only")
	}
	p.edit(jsonEdit(filepath.Join(p.applications, "Claude", "claude_desktop_config.json"), p.entry("mcpServers", false)))
	p.note("Claude Desktop keeps permissions in the app: restart it, then always allow %s.", strings.Join(p.ReadOnlyTools, ", "))
	return nil
}

func (p *planner) addCodex() error {
	dir := cmp.Or(os.Getenv("CODEX_HOME"), filepath.Join(p.home, ".codex"))
	server := codexServer{
		Command: p.Program, Args: p.arguments(), Env: p.environment(),
		EnvVars: []string{"SSH_AUTH_SOCK"}, // Codex passes on only the variables that are listed
		Tools:   map[string]codexTool{},
	}
	for _, tool := range p.ReadOnlyTools {
		server.Tools[tool] = codexTool{ApprovalMode: "approve"}
	}
	edit, err := codexEdit(p.place(".codex/config.toml", filepath.Join(dir, "config.toml")), server)
	if err != nil {
		return err
	}
	p.edit(edit)
	p.edit(appendEdit(filepath.Join(dir, "rules", serverName+".rules"), fmt.Sprintf(
		"prefix_rule(\n    pattern = [[%q, %q]],\n    decision = \"forbidden\",\n    justification = %q,\n)\n",
		serverName, p.Program, "postern's commands are the operator's; use its MCP tools")))
	p.note("Codex's sandbox keeps its shell from changing the registry and the state, but not from reading them; leave the sandbox on.")
	return nil
}

func (p *planner) addCursor() error {
	dir := filepath.Join(p.home, ".cursor")
	servers := p.place(".cursor/mcp.json", filepath.Join(dir, "mcp.json"))
	tools := rules(serverName+":%s", p.ReadOnlyTools)
	deny := slices.Concat(
		rules("Shell(%s)", p.programs()),
		rules("Read(%s)", p.guarded()),
		rules("Write(%s)", append(p.guarded(), p.ownFiles(servers)...)),
	)
	p.edit(jsonEdit(servers, p.entry("mcpServers", true)))
	p.edit(jsonEdit(p.place(".cursor/cli.json", filepath.Join(dir, "cli-config.json")), permissions(rules("Mcp(%s)", tools), deny)))
	// Writing mcpAllowlist would switch off the list that the user keeps in the editor.
	for i, tool := range tools {
		tools[i] = strconv.Quote(tool)
	}
	p.note("These permissions bind Cursor's command-line agent. For the editor, add %s to its MCP allowlist (in its settings, or mcpAllowlist in %s).",
		strings.Join(tools, ", "), filepath.Join(dir, "permissions.json"))
	return nil
}

func (p *planner) addVSCode() error {
	dir := filepath.Join(p.applications, "Code", "User")
	servers := p.place(".vscode/mcp.json", filepath.Join(dir, "mcp.json"))
	var settings []addition
	for _, program := range []string{serverName, `/^\S*[\\/]` + serverName + `(\.exe)?(\s|$)/`} {
		settings = append(settings, addition{path: []string{"chat.tools.terminal.autoApprove", program}, value: false})
	}
	for _, glob := range append(p.guarded(), p.ownFiles(servers)...) {
		settings = append(settings, addition{path: []string{"chat.tools.edits.autoApprove", glob}, value: false})
	}
	p.edit(jsonEdit(servers, p.entry("servers", true)))
	p.edit(jsonEdit(filepath.Join(dir, "settings.json"), settings))
	p.note("VS Code has no setting that refuses a command or an edit, so these make it ask. If it asks about %s, choose to always allow them.",
		strings.Join(p.ReadOnlyTools, ", "))
	return nil
}
