package tools

import (
	"context"
	"slices"

	"postern/engine"
	"postern/engine/gate"
	"postern/engine/result"
	"postern/engine/shell"
)

type inspectArgs struct {
	selection
	Command   string   `json:"command" required:"true" help:"Shell text; pipes, loops and several lines are fine"`
	Args      []string `json:"args" help:"Words to append to command, quoted for you"`
	Cwd       string   `json:"cwd" help:"Directory to run in"`
	Sudo      bool     `json:"sudo" help:"Run all of it as root"`
	Container string   `json:"container" help:"Run inside this Docker container, with sh"`
	Timeout   float64  `json:"timeout" help:"Seconds after which it is killed"`
	format
}

type execArgs struct {
	inspectArgs
	Stdin  string   `json:"stdin" piped:"true" help:"Text for standard input"`
	Env    []string `json:"env" help:"NAME=value items"`
	PTY    bool     `json:"pty" help:"Give it a terminal"`
	Fresh  bool     `json:"fresh" help:"Log in anew first, as after a group change"`
	Detach bool     `json:"detach" help:"Return at once with a job id"`
	DryRun bool     `json:"dry_run" help:"Only ask the policy"`
	rolling
	purpose
}

func inspectTool() Tool {
	return define(Tool{
		Name:  "inspect",
		Title: "Run a read-only command",
		Description: "Run a shell command that only reads, on one server or many. The policy parses it and refuses " +
			"anything that could change the host, which makes it the way to look around without approval.",
		ReadOnly:   true,
		Positional: []string{"server", "command", "args"},
		Example:    `postern inspect 'web-*' -- 'journalctl -u app --since today | grep -c ERROR'`,
	}, func(ctx context.Context, e *engine.Engine, call engine.Call, args inspectArgs) (*result.Report, error) {
		return runCommand(ctx, e, call, execArgs{inspectArgs: args})
	})
}

func execTool() Tool {
	return define(Tool{
		Name:  "exec",
		Title: "Run a command",
		Description: "Run a shell command that may change things, on one server or many, in a new bash login shell. " +
			"Each server's policy allows it, refuses it or wants a person's approval. A change on several prod servers " +
			"goes one at a time and stops at the first failure, unless you set batch.",
		Positional: []string{"server", "command", "args"},
		Example:    `postern exec web-1 --sudo -- systemctl reload nginx`,
	}, runCommand)
}

func runCommand(ctx context.Context, e *engine.Engine, call engine.Call, args execArgs) (*result.Report, error) {
	script := args.Command
	if len(args.Args) > 0 {
		var err error
		if script, err = shell.AppendArgs(script, args.Args); err != nil {
			return nil, err
		}
	}
	request := args.request()
	request.Command = gate.Command{
		Script: script, Stdin: args.Stdin, Cwd: args.Cwd, Container: args.Container,
		Env:  slices.DeleteFunc(args.Env, func(item string) bool { return item == "" }),
		Sudo: args.Sudo, PTY: args.PTY, Fresh: args.Fresh, Detach: args.Detach,
	}
	request.Timeout, request.DryRun = seconds(args.Timeout), args.DryRun
	request.Batch, request.MaxFailures = args.Batch, args.MaxFailures
	return e.Run(ctx, call, request)
}
