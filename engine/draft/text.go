package draft

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"cuelang.org/go/cue/format"
	"cuelang.org/go/cue/literal"

	"postern/engine/datafile"
)

const preamble = `// postern's registry: the servers that an agent may use, and what it may do there.
// A policy is "readonly", "restricted" (with an allow list) or "full".
// Check an edit with ` + "`postern vet`" + `, or with ` + "`cue vet`" + ` in this folder.
package registry

import "` + datafile.SchemaImport + `"

`

// Text returns a settled draft as plain CUE, which can stand alone or be added to a registry.
func (d *Draft) Text() ([]byte, error) { return format.Source([]byte(d.body())) }

func (d *Draft) fileText() ([]byte, error) {
	return format.Source([]byte(preamble + "schema.#Registry & {\n" + d.body() + "}\n"))
}

func (d *Draft) body() string {
	var out strings.Builder
	text := func(name, value string) {
		if value != "" {
			fmt.Fprintf(&out, "%s: %s\n", name, quote(value))
		}
	}
	list := func(name string, values []string) {
		var quoted []string
		for _, value := range values {
			quoted = append(quoted, quote(value))
		}
		if quoted != nil {
			fmt.Fprintf(&out, "%s: [%s]\n", name, strings.Join(quoted, ", "))
		}
	}
	if _, ok := d.Settings["requireTailnet"]; ok {
		fmt.Fprintf(&out, "requireTailnet: %t\n", d.settled.RequireTailnet)
	}
	if _, ok := d.Settings["sshConfig"]; ok {
		text("sshConfig", fromHome(d.settled.SSHConfig))
	}
	if len(d.Servers) == 0 {
		out.WriteString("servers: {\n// \"web-1\": {host: \"100.64.0.11\", user: \"deploy\"}\n}\n")
	}
	for _, entry := range d.Servers {
		server := d.settled.Servers[entry.Name]
		if out.Len() > 0 {
			out.WriteString("\n")
		}
		fmt.Fprintf(&out, "servers: %s: {\n", quote(server.Name))
		if entry.Address != "" {
			fmt.Fprintf(&out, "// ssh_config leads to %s\n", oneLine(entry.Address))
		}
		text("host", server.Host)
		if server.Port != 0 {
			fmt.Fprintf(&out, "port: %d\n", server.Port)
		}
		text("user", server.User)
		text("identityFile", fromHome(server.IdentityFile))
		text("jump", server.Jump)
		text("cwd", server.Cwd)
		if _, ok := entry.Fields["shell"]; ok {
			text("shell", server.Shell)
		}
		if _, ok := entry.Fields["tier"]; ok {
			text("tier", server.Tier)
		}
		text("policy", server.Policy)
		list("aliases", server.Aliases)
		list("tags", server.Tags)
		if server.AllowNonTailnet {
			out.WriteString("allowNonTailnet: true\n")
		} else if d.isOutside(entry) {
			out.WriteString("// allowNonTailnet: true // admits this server although it is outside the tailnet\n")
		}
		out.WriteString("}\n")
	}
	for _, entry := range d.Databases {
		database := d.settled.Databases[entry.Name]
		fmt.Fprintf(&out, "\ndatabases: %s: {\n", quote(database.Name))
		text("server", database.Server)
		text("container", database.Container)
		text("engine", database.Engine)
		out.WriteString("}\n")
	}
	return out.String()
}

func quote(text string) string { return literal.String.WithGraphicOnly().Quote(text) }

// oneLine keeps text from ending the comment or the message that it is put in.
func oneLine(text string) string { return strings.Trim(strconv.Quote(text), `"`) }

// fromHome writes a path under the home folder with ~, so that the registry suits other machines.
func fromHome(path string) string {
	home, err := os.UserHomeDir()
	if inside, relErr := filepath.Rel(home, path); err == nil && relErr == nil && filepath.IsLocal(inside) {
		return "~/" + filepath.ToSlash(inside)
	}
	return path
}
