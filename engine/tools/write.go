package tools

import (
	"context"

	"postern/engine"
	"postern/engine/edit"
	"postern/engine/result"
)

type writeArgs struct {
	selection
	Path     string `json:"path" required:"true" help:"The file"`
	Content  string `json:"content" piped:"true" help:"The whole file"`
	Old      string `json:"old" help:"Exact text, found once"`
	New      string `json:"new" help:"Its replacement"`
	Empty    bool   `json:"empty" help:"Empty content or new is meant"`
	Undo     bool   `json:"undo" help:"Restore the last version"`
	Validate string `json:"validate" help:"Command; rolls back if it fails"`
	Mode     string `json:"mode" help:"As 644"`
	Sudo     bool   `json:"sudo" help:"As root"`
	DryRun   bool   `json:"dry_run" help:"Only the diff"`
	purpose
	format
}

func writeTool() Tool {
	return define(Tool{
		Name:        "write",
		Title:       "Write or edit a file",
		Description: "Write or edit a file atomically, keeping its mode and owner. Returns the diff.",
		Positional:  []string{"server", "path"},
		Example:     "postern write web-1 /etc/nginx/nginx.conf --sudo --old 'gzip off' --new 'gzip on' --validate 'nginx -t'",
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
