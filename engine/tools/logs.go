package tools

import (
	"context"

	"postern/engine"
	"postern/engine/logs"
	"postern/engine/result"
)

type logsArgs struct {
	selection
	Target string `json:"target" help:"Container, unit, path or output id"`
	Kind   string `json:"kind" enum:"container compose unit file system output" help:"Detected if absent"`
	Lines  int    `json:"lines" plain:"true" help:"Most lines to show"`
	Since  string `json:"since" help:"An age such as 15m, or an ISO time"`
	Until  string `json:"until" plain:"true" help:"As since"`
	Grep   string `json:"grep" help:"Regex"`
	Cursor string `json:"cursor" help:"From a result: older or newer lines"`
	Cwd    string `json:"cwd" help:"Compose folder"`
	Sudo   bool   `json:"sudo" plain:"true" help:"As root"`
	format
}

func logsTool() Tool {
	return define(Tool{
		Name:        "logs",
		Title:       "Read a log",
		Description: "Newest lines of a log (no target: the system's), filtered on the host. Cursors page back or follow.",
		ReadOnly:    true,
		Positional:  []string{"server", "target"},
		Example:     `postern logs web-1 nginx --since 1h --grep '(?i)error'`,
	}, func(ctx context.Context, e *engine.Engine, call engine.Call, args logsArgs) (*result.Report, error) {
		return logs.Read(ctx, e, call, args.request(), logs.Query{
			Kind: logs.Kind(args.Kind), Target: args.Target, Lines: args.Lines, Since: args.Since, Until: args.Until,
			Grep: args.Grep, Cursor: args.Cursor, Cwd: args.Cwd, Sudo: args.Sudo, JSON: args.JSON,
		})
	})
}
