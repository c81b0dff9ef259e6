package tools

import (
	"context"

	"postern/engine"
	"postern/engine/files"
	"postern/engine/result"
)

type filesArgs struct {
	selection
	Action   string `json:"action" enum:"read list find stat" help:"Default: read"`
	Path     string `json:"path" plain:"true" help:"File or folder"`
	Offset   int    `json:"offset" help:"First line or entry, from 1"`
	Limit    int    `json:"limit" help:"Most lines or entries"`
	Cursor   string `json:"cursor" help:"From the last page"`
	Name     string `json:"name" short:"true" help:"Glob, as *.conf"`
	Type     string `json:"type" help:"file, directory or symlink"`
	MaxDepth int    `json:"max_depth" plain:"true" help:"Most levels to descend"`
	Sudo     bool   `json:"sudo" plain:"true" help:"As root"`
	format
}

func filesTool() Tool {
	return define(Tool{
		Name:        "files",
		Title:       "Read, list or find files",
		Description: "Read a text file by line range, list a folder, find by name, or stat a path (missing is no error). Paged.",
		ReadOnly:    true,
		Positional:  []string{"server", "action", "path"},
		Example:     "postern files web-1 find /etc/nginx --name '*.conf'",
	}, func(ctx context.Context, e *engine.Engine, call engine.Call, args filesArgs) (*result.Report, error) {
		request := args.request()
		servers, limits, err := e.Select(request)
		if err != nil {
			return nil, err
		}
		request, err = files.Query{
			Action: args.Action, Path: args.Path, Offset: args.Offset, Limit: args.Limit, Cursor: args.Cursor,
			Name: args.Name, Type: args.Type, MaxDepth: args.MaxDepth, Sudo: args.Sudo, JSON: args.JSON,
			Room: call.ResultLimit(limits).Share(len(servers)),
		}.Request(request)
		if err != nil {
			return nil, err
		}
		return e.Run(ctx, call, request)
	})
}
