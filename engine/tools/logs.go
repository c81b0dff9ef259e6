package tools

import (
	"context"

	"postern/engine"
	"postern/engine/logs"
	"postern/engine/result"
)

type logsArgs struct {
	selection
	Target string `json:"target" help:"Name, path or output id; none: system log"`
	Kind   string `json:"kind" enum:"container compose unit file system output" help:"Default: detected"`
	Lines  int    `json:"lines" help:"Default 100"`
	Since  string `json:"since" help:"15m, today, 2027-01-31 14:30"`
	Until  string `json:"until" help:"As since"`
	Grep   string `json:"grep" help:"Regex; (?i) ignores case"`
	Cursor string `json:"cursor" help:"From the last result"`
	Cwd    string `json:"cwd" help:"Compose project's directory"`
	Sudo   bool   `json:"sudo" help:"As root"`
	format
}

func logsTool() Tool {
	return define(Tool{
		Name:  "logs",
		Title: "Read a log",
		Description: "Newest lines of a container, Compose service, systemd unit or file (with its rotations), filtered " +
			"on the host. Cursors page back or follow. Also pages a cut result.",
		ReadOnly:   true,
		Positional: []string{"server", "target"},
		Example:    `postern logs web-1 nginx --since 1h --grep '(?i)error'`,
	}, func(ctx context.Context, e *engine.Engine, call engine.Call, args logsArgs) (*result.Report, error) {
		return logs.Read(ctx, e, call, args.request(), logs.Query{
			Kind: logs.Kind(args.Kind), Target: args.Target, Lines: args.Lines, Since: args.Since, Until: args.Until,
			Grep: args.Grep, Cursor: args.Cursor, Cwd: args.Cwd, Sudo: args.Sudo, JSON: args.JSON,
		})
	})
}
