package tools

import (
	"context"

	"postern/engine"
	"postern/engine/health"
	"postern/engine/result"
)

type healthArgs struct {
	selection
	Check   string  `json:"check" enum:"ping http tcp container unit containers stats uptime disk mem failed logs" help:"Default: a summary of the host"`
	Target  string  `json:"target" help:"URL, host:port, names or path"`
	Timeout float64 `json:"timeout" help:"Seconds to wait for a pass"`
	Sudo    bool    `json:"sudo" plain:"true" help:"As root"`
	format
}

func healthTool() Tool {
	return define(Tool{
		Name:  "health",
		Title: "Check a host's health",
		Description: "Pass or fail, with evidence, under any policy. Start here: with no check it sums up load, memory, disks, " +
			"failed units and containers. http and tcp connect from the host to its localhost. Set timeout in place of a sleep loop.",
		ReadOnly:   true,
		Positional: []string{"server", "check", "target"},
		Example:    "postern health web-1 http localhost:8080/health --timeout 30",
	}, func(ctx context.Context, e *engine.Engine, call engine.Call, args healthArgs) (*result.Report, error) {
		check := health.Check{Name: args.Check, Target: args.Target, Timeout: seconds(args.Timeout), Sudo: args.Sudo, JSON: args.JSON}
		request, err := check.Request(args.request())
		if err != nil {
			return nil, err
		}
		return e.Run(ctx, call, request)
	})
}
