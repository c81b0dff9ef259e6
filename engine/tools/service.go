package tools

import (
	"context"

	"postern/engine"
	"postern/engine/result"
	"postern/engine/service"
)

type serviceArgs struct {
	selection
	Action      string  `json:"action" enum:"status start stop restart reload enable disable up down pull ps reboot" help:"Default: status"`
	Target      string  `json:"target" help:"Units, containers or Compose services; a comma list"`
	Kind        string  `json:"kind" enum:"unit container compose host" help:"Detected if absent"`
	Confirm     bool    `json:"confirm" help:"Needed to reboot"`
	WaitTimeout float64 `json:"wait_timeout" help:"Seconds to become healthy; default 120"`
	Cwd         string  `json:"cwd" help:"Compose folder"`
	Sudo        bool    `json:"sudo" plain:"true" help:"As root"`
	rolling
	purpose
	format
}

func serviceTool() Tool {
	return define(Tool{
		Name:  "service",
		Title: "Control a service",
		Description: "Act on systemd units, containers or Compose (up, down, pull, ps), or reboot the host. Waits until " +
			"healthy and shows logs if not; each batch is healthy before the next. Prod servers go one at a time, unless " +
			"you set batch. Units usually need sudo.",
		Positional: []string{"server", "action", "target"},
		Example:    "postern service 'web-*' restart nginx --sudo --batch 2",
	}, func(ctx context.Context, e *engine.Engine, call engine.Call, args serviceArgs) (*result.Report, error) {
		request, err := service.Order{
			Action: args.Action, Target: args.Target, Kind: args.Kind, Cwd: args.Cwd,
			Wait: seconds(args.WaitTimeout), Confirm: args.Confirm, Sudo: args.Sudo, JSON: args.JSON,
		}.Request(args.request())
		if err != nil {
			return nil, err
		}
		request.Batch, request.MaxFailures = args.Batch, args.MaxFailures
		return e.Run(ctx, call, request)
	})
}
