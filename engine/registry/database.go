package registry

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"postern/engine/datafile"
)

// SQLite is the one engine that is a file rather than a server.
const SQLite = "sqlite"

const (
	defaultQuerySeconds = 30
	mostDatabasesListed = 50
)

func (l loader) completeDatabase(d *Database, path datafile.Path) {
	d.Name = path[1]
	d.QuerySeconds = cmp.Or(d.QuerySeconds, defaultQuerySeconds)
	l.completeSecret(d.Password, path.Field("password"))
}

func (l loader) checkDatabase(d *Database, path datafile.Path) {
	if server, ok := l.Hop(d.Server); ok {
		d.Server = server.Name
	} else if d.Server != "" {
		l.unknownServer(d.Server, path.Field("server"), "add it under servers")
	}
	given := map[string]bool{
		"container": d.Container != "", "envFile": d.EnvFile != "", "path": d.Path != "", "database": d.Database != "",
		"user": d.User != "", "password": d.Password != nil, "host": d.Host != "", "port": d.Port != 0, "socket": d.Socket != "",
	}
	refuse := func(why string, fields ...string) {
		for _, field := range fields {
			if given[field] {
				l.document.Problem(path.Field(field), "%s", why)
			}
		}
	}
	switch d.Engine {
	case "":
	case SQLite:
		refuse("SQLite has no server or login; remove this, and give the file as path",
			"envFile", "database", "user", "password", "host", "port", "socket")
	default:
		refuse("path is for SQLite; give this database's name as database", "path")
	}
	if d.RunAs != "" {
		refuse("runAs logs in through sudo -u on the server, which passes on no password; remove one of the two",
			"container", "envFile", "password")
	}
	if d.Host != "" {
		refuse("the client connects to a host or to a socket; remove one", "socket")
	}
}

// SelectDatabase returns the database with that name, or with no name the only one. A server selector or tags narrow
// the choice.
func (r *Registry) SelectDatabase(name, server string, tags []string) (*Database, error) {
	names, where := sortedNames(r.Databases), "in the registry"
	if strings.TrimSpace(server) != "" || len(tags) > 0 {
		servers, err := r.Select(server, tags)
		if err != nil {
			return nil, err
		}
		where = "on the selected servers"
		names = slices.DeleteFunc(names, func(name string) bool { return !slices.Contains(servers, r.Servers[r.Databases[name].Server]) })
	}
	name = strings.TrimSpace(name)
	if i := slices.IndexFunc(names, func(known string) bool { return strings.EqualFold(known, name) }); i >= 0 {
		return r.Databases[names[i]], nil
	}
	listed := strings.Join(names[:min(len(names), mostDatabasesListed)], ", ")
	if len(names) > mostDatabasesListed {
		listed += " and more, which the servers tool lists"
	}
	switch {
	case len(names) == 0:
		return nil, fmt.Errorf("there is no database %s; the operator adds one under databases, such as "+
			`databases: app: {server: "NAME", engine: "postgres", runAs: "postgres"}`, where)
	case name != "":
		return nil, fmt.Errorf("no database %s is named %s; give one of: %s", where, datafile.Quote(name), listed)
	case len(names) > 1:
		return nil, fmt.Errorf("there are %d databases %s; give database as one of: %s", len(names), where, listed)
	}
	return r.Databases[names[0]], nil
}
