package gate

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"postern/engine/registry"
	"postern/engine/shell"
	"postern/engine/snippet"
)

// fromDatabase gives a hint's value from the registered database that the command reaches.
func (s *subject) fromDatabase(what string) (any, presence) {
	name := s.databaseName()
	switch {
	case name == "":
		return nil, unusable
	case what == "name":
		return name, present
	case s.databases[name].RunAs == "" && slices.Contains(s.Commands[s.index].Via, "sudo"):
		return true, present
	}
	return nil, absent
}

// isQuery reports whether the db tool would take a value as its sql.
func (s *subject) isQuery(value any) bool {
	sql, _ := value.(string)
	return s.index >= 0 && len(snippet.ExamineQuery(sqlLanguage(s.Commands[s.index].Program), sql)) == 0
}

// sqlLanguage takes the name of an engine or of one of its clients.
func sqlLanguage(name string) string {
	switch name {
	case "postgres", "psql", "pg_dump":
		return "postgres"
	case "mysql", "mariadb", "mysqldump", "mariadb-dump":
		return "mysql"
	case "sqlite", "sqlite3":
		return "sqlite"
	}
	return ""
}

// databaseName is empty unless exactly one database on the call's one server fits the command.
func (s *subject) databaseName() (found string) {
	if s.index < 0 || len(s.parties) != 1 || !allKnown(s.Commands[s.index].Words) {
		return ""
	}
	client, container := &s.Commands[s.index], s.container()
	for name, db := range s.databases {
		if db.Server == s.parties[0].server.Name && db.Container == container &&
			sqlLanguage(db.Engine) == sqlLanguage(client.Program) && s.reaches(client, db) {
			if found != "" {
				return ""
			}
			found = name
		}
	}
	return found
}

func (s *subject) container() string {
	for i := s.Commands[s.index].Parent; i >= 0; i = s.Commands[i].Parent {
		if wrapper := &s.Commands[i]; strings.HasPrefix(wrapper.Entry, "docker ") && len(wrapper.Operands) > 0 {
			return wrapper.Operands[0].Text
		}
	}
	return s.call.Command.Container
}

// reaches is false if the client names another file, database or address than the registry does. What the registry
// leaves to be found on the host cannot be compared.
func (s *subject) reaches(client *shell.Command, db *registry.Database) bool {
	given := map[string]string{}
	if len(client.Operands) > 0 {
		given["name"] = client.Operands[0].Text
	}
	if db.Engine == registry.SQLite {
		return slices.ContainsFunc(s.Actions, func(a shell.Action) bool {
			own := path.Clean(within(s.parties[0].server.Cwd, db.Path))
			return a.Command == s.index && a.Kind == shell.KindRead && db.Path != "" && slices.Contains([]string{own, "~/" + own}, a.Path)
		})
	}
	meanings := map[string]string{"-h": "host", "-P": "port", "-D": "name"}
	if db.Engine == "postgres" {
		meanings = map[string]string{"-h": "host", "-p": "port", "-d": "name"}
	}
	for _, option := range client.Options {
		given[meanings[option.Name]] = option.Value.Text
	}
	local := func(host string) bool {
		return slices.Contains([]string{"", "localhost", "127.0.0.1", "::1"}, host) || host[0] == '/'
	}
	return (given["host"] == db.Host || local(given["host"]) && local(db.Host)) &&
		(db.Port == 0 || cmp.Or(given["port"], strconv.Itoa(db.Port)) == strconv.Itoa(db.Port)) &&
		(db.Database == "" || given["name"] == db.Database) && !strings.ContainsAny(given["name"], "=:")
}
