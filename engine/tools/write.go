package tools

import (
	"context"

	"postern/engine"
	"postern/engine/edit"
	"postern/engine/result"
)

type writeArgs struct {
	selection
	Path     string `json:"path" required:"true" plain:"true" help:"The file"`
	Content  string `json:"content" piped:"true" help:"The whole file"`
	Old      string `json:"old" help:"Exact text that occurs once"`
	New      string `json:"new" help:"Replaces old"`
	Empty    bool   `json:"empty" help:"Allow content or new to be empty"`
	Undo     bool   `json:"undo" help:"Undo last write"`
	Validate string `json:"validate" help:"Command run after the write; failure rolls back"`
	Mode     string `json:"mode" help:"Octal, as 644"`
	Sudo     bool   `json:"sudo" plain:"true" help:"As root"`
	DryRun   bool   `json:"dry_run" help:"Diff only"`
	purpose
	format
}

func writeTool() Tool {
	return define(Tool{
		Name:  "write",
		Title: "Write a file",
		Description: "Write a file, or edit it by replacing old with new: atomic, keeping mode and owner. Returns a diff. " +
			"For a config, set validate (such as nginx -t).",
		Positional: []string{"server", "path"},
		Example:    "postern write web-1 /etc/nginx/nginx.conf --sudo --old 'gzip off' --new 'gzip on' --validate 'nginx -t'",
	}, func(ctx context.Context, e *engine.Engine, call engine.Call, args writeArgs) (*result.Report, error) {
		request, err := edit.Change{
			Path: args.Path, Content: args.Content, Old: args.Old, New: args.New, Empty: args.Empty, Undo: args.Undo,
			Validate: args.Validate, Mode: args.Mode, Sudo: args.Sudo, DryRun: args.DryRun,
		}.Request(args.request())
		if err != nil {
			return nil, err
		}
		return e.Run(ctx, call, request)
	})
}
