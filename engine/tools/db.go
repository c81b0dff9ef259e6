package tools

import (
	"context"
	"errors"
	"fmt"

	"postern/engine"
	"postern/engine/database"
	"postern/engine/localfs"
	"postern/engine/result"
	"postern/engine/shell"
)

type dbArgs struct {
	selection
	Database  string `json:"database" help:"As servers lists it; optional if only one"`
	Action    string `json:"action" enum:"query schema dump" help:"Default: query if sql, else schema"`
	SQL       string `json:"sql" piped:"true" help:"One read-only statement"`
	Cursor    string `json:"cursor" help:"From the last page"`
	Local     string `json:"local" short:"true" help:"Folder or .sql.gz file for a dump"`
	Overwrite bool   `json:"overwrite" plain:"true" help:"Replace an existing dump"`
	Sudo      bool   `json:"sudo" plain:"true" help:"As root on the server"`
	format
	purpose
}

func dbTool() Tool {
	return define(Tool{
		Name:  "db",
		Title: "Read a database",
		Description: "Query a registered PostgreSQL, MySQL or SQLite database read-only, list its tables and columns, " +
			"or dump it to a local .sql.gz. It logs in for you.",
		byLink: linkWording{
			description: "Query a registered PostgreSQL, MySQL or SQLite database read-only, list its tables and columns, " +
				"or dump it: a curl line then fetches the .sql.gz. It logs in for you.",
			local: "Folder or .sql.gz file for a dump",
		},
		Positional: []string{"database", "action", "sql"},
		Example:    `postern db app-db query 'SELECT state, count(*) FROM orders GROUP BY 1'`,
	}, func(ctx context.Context, e *engine.Engine, call engine.Call, args dbArgs) (*result.Report, error) {
		request, err := args.dbRequest(e, call)
		if err != nil {
			return nil, err
		}
		return e.Run(ctx, call, request)
	})
}

func (args dbArgs) dbRequest(e *engine.Engine, call engine.Call) (none engine.Request, _ error) {
	reg, _, err := e.Registry()
	if err != nil {
		return none, err
	}
	db, err := reg.SelectDatabase(args.Database, args.Server, args.tagList())
	if err != nil {
		return none, err
	}
	if reg.Servers[db.Server].Shell == shell.DialectNone {
		return none, fmt.Errorf(`db needs a shell on the host, and %s has shell: "none"; use inspect or exec`, db.Server)
	}
	target := database.Target{Database: db, Sudo: args.Sudo}
	paging := database.Paging{Cursor: args.Cursor, JSON: args.JSON, Room: call.ResultLimit(reg.Limits).Share(1)}
	switch {
	case args.SQL != "" && args.Action != "" && args.Action != "query":
		return none, errors.New(args.Action + " takes no sql; leave it out, or use the action query")
	case args.Action == "dump" && e.User() != nil:
		return download(func(space *localfs.Space) (engine.Request, error) {
			return target.Dump(space, database.Destination{Local: intoParcel})
		}).byLink(e, args.Local, 1)
	case args.Action == "dump":
		space, err := e.LocalFiles()
		if err != nil {
			return none, err
		}
		request, err := target.Dump(space, database.Destination{Local: args.Local, Overwrite: args.Overwrite})
		request.LocalBase = space.Base(args.Local)
		return request, err
	case args.Local != "":
		return none, errors.New("only a dump goes to a local file; use the action dump, or leave local out")
	case args.SQL != "" || args.Action == "query":
		return target.Query(args.SQL, paging)
	}
	return target.Schema(paging)
}
