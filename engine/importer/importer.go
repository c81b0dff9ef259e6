// Package importer reads the server lists of other SSH tools: servers.json, inventory.yaml, .env
// files and Ansible inventories.
//
// Only fields that it knows are copied, so a password never is. Every other field gets a note that
// gives its name and never its value.
package importer

import (
	"errors"
	"fmt"
	"net"
	"path/filepath"
	"regexp"
	"strings"
	"sync"

	"postern/engine/datafile"
	"postern/engine/draft"
)

// maxServers bounds what ranges in an inventory may expand to.
const maxServers = 50_000

// Import converts a file, whose format it tells from the name and the first line. The draft is
// settled, and its notes say what was not carried over.
func Import(path string) (*draft.Draft, error) {
	text, err := readText(path)
	if err != nil {
		return nil, err
	}
	c := &converter{Draft: draft.New(path), report: &datafile.Report{File: path}}
	switch formatOf(path, text) {
	case "json":
		c.readTree(datafile.ParseJSON([]byte(text), c.report))
	case "yaml":
		c.readTree(datafile.ParseYAML([]byte(text), c.report))
	case "env":
		c.readEnv(text)
	default:
		c.readAnsibleINI(text)
	}
	if err := errors.Join(c.report.Err(), c.besideErr); err != nil {
		return nil, err
	}
	if err := c.Settle(); err != nil {
		return nil, err
	}
	if len(c.Servers) == 0 {
		lines := []string{"no server could be imported from " + path + "; it must be a servers.json, an inventory.yaml, " +
			"a .env with REMOTE_HOST or SSH_HOST, or an Ansible inventory"}
		for _, note := range c.Notes() {
			lines = append(lines, note.String())
		}
		return nil, errors.New(strings.Join(lines, "\n"))
	}
	return c.Draft, nil
}

func readText(path string) (string, error) {
	data, err := datafile.Read(path)
	if err != nil {
		return "", err
	}
	text, err := datafile.Text(path, data)
	return string(text), err
}

var (
	assignmentLine = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(?:export\s+)?([A-Za-z_][\w.-]*)\s*=\s*`) })
	yamlLine       = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(---|%YAML|- |\S+\s*:(\s|$))`) })
)

func formatOf(path, text string) string {
	switch strings.ToLower(filepath.Ext(path)) {
	case ".json":
		return "json"
	case ".yaml", ".yml":
		return "yaml"
	case ".env":
		return "env"
	}
	for line := range strings.Lines(text) {
		switch line = strings.TrimSpace(line); {
		case line == "" || line[0] == '#' || line[0] == ';':
		case line[0] == '{':
			return "json"
		case assignmentLine().MatchString(line):
			return "env"
		case yamlLine().MatchString(line):
			return "yaml"
		default:
			return "ini"
		}
	}
	return "ini"
}

// converter fills a draft from one file. A fault in the report stops the import.
type converter struct {
	*draft.Draft
	report    *datafile.Report
	besideErr error // a fault in a file that belongs with this one
}

func (c *converter) at(line int) draft.Place { return draft.Place{File: c.Source, Line: line} }

// skip notes a field that has no place in the registry.
func (c *converter) skip(at draft.Place, name string) {
	advice := "the registry has no such field"
	switch plain := plainKey(name); {
	case containsAny(plain, "become", "sudo") && containsAny(plain, "pass"):
		advice = "passwords are never copied; give the server a sudoPassword reference"
	case containsAny(plain, "pass", "pwd", "secret", "token"):
		advice = "passwords are never copied; postern logs in with a key or ssh-agent"
	}
	c.Note(at, "%s was not carried over: %s", datafile.Quote(name), advice)
}

// setHost takes a host as people write it, [user@]host[:port]. A user or port of its own field wins.
func (c *converter) setHost(entry *draft.Entry, value draft.Value) {
	host := strings.TrimPrefix(strings.TrimSpace(value.Text), "ssh://")
	embedded := map[string]string{}
	if at := strings.LastIndex(host, "@"); at >= 0 {
		user, _, hasPassword := strings.Cut(host[:at], ":")
		if hasPassword {
			c.skip(value.At, "the password in the host")
		}
		embedded["user"], host = user, host[at+1:]
	}
	if name, port, err := net.SplitHostPort(host); err == nil {
		host, embedded["port"] = name, port
	} else if strings.HasPrefix(host, "[") && strings.HasSuffix(host, "]") {
		host = host[1 : len(host)-1]
	}
	entry.Fields["host"] = draft.Value{Text: host, At: value.At}
	for field, text := range embedded {
		if own := strings.TrimSpace(entry.Fields[field].Text); own == "" {
			entry.Fields[field] = draft.Value{Text: text, At: value.At}
		} else if own != text {
			c.Note(value.At, "the %s in the host was not carried over: it is given separately too, and that one is used", field)
		}
	}
}

// addServer adds an entry, unless a field holds something that only the other tool can work out.
func (c *converter) addServer(entry *draft.Entry) {
	for field, value := range entry.Fields {
		switch {
		case !containsAny(value.Text, "{{", "{%", "$", "PRIVATE KEY"):
		case field == "cwd":
			c.Note(value.At, "the directory of %s was not carried over: it is a template; set cwd yourself", datafile.Quote(entry.Name))
			delete(entry.Fields, field)
		default:
			c.Note(value.At, "%s was left out: its %s is a template or a key, not a plain value; write the value there and import again",
				datafile.Quote(entry.Name), field)
			return
		}
	}
	c.Servers = append(c.Servers, entry)
}

// plainKey is the same for every way to spell a field's name.
func plainKey(key string) string {
	return strings.NewReplacer("_", "", "-", "", " ", "").Replace(strings.ToLower(key))
}

func containsAny(text string, parts ...string) bool {
	for _, part := range parts {
		if strings.Contains(text, part) {
			return true
		}
	}
	return false
}

func tooManyServers() error {
	return fmt.Errorf("the inventory has more than %d hosts; narrow its ranges", maxServers)
}
