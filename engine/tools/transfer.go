package tools

import (
	"context"

	"postern/engine"
	"postern/engine/result"
	"postern/engine/transfer"
)

type transferArgs struct {
	selection
	Direction string `json:"direction" required:"true" enum:"up down" help:"up: to the server"`
	Local     string `json:"local" short:"true" help:"Path where postern runs; down defaults to postern-downloads/SERVER/"`
	Remote    string `json:"remote" required:"true" help:"Path on the server"`
	Overwrite bool   `json:"overwrite" help:"Replace existing files"`
	Sudo      bool   `json:"sudo" plain:"true" help:"As root on the server"`
	purpose
	format
}

func transferTool() Tool {
	return define(Tool{
		Name:  "transfer",
		Title: "Copy files to or from a server",
		Description: "Copy a file or folder of any size between this machine and servers: verified, atomic, with modes and " +
			"times. The destination is the copy's own name; end it with / to copy into that folder.",
		byLink: linkWording{
			description: "Copy a file or folder between your machine and servers, through a link: the result gives the curl line " +
				"to run. The destination is the copy's own name; end it with / to copy into that folder.",
			local: "Path on your machine; after an upload's curl, the upload:ID it gave",
		},
		Positional: []string{"server", "direction"},
		Metered:    true,
		Example:    `postern transfer web-1 up --local build/app.tar.gz --remote /srv/releases/`,
	}, runTransfer)
}

func runTransfer(ctx context.Context, e *engine.Engine, call engine.Call, args transferArgs) (*result.Report, error) {
	servers, _, err := e.Select(args.request())
	if err != nil {
		return nil, err
	}
	order := transfer.Order{Local: args.Local, Remote: args.Remote, Overwrite: args.Overwrite, Sudo: args.Sudo, JSON: args.JSON, Servers: servers}
	if e.User() != nil {
		return transferByLink(ctx, e, call, args, order)
	}
	if order.Space, err = e.LocalFiles(); err != nil {
		return nil, err
	}
	complete := transfer.Download
	if args.Direction == "up" {
		complete = transfer.Upload
	}
	request, err := complete(order, args.request())
	if err != nil {
		return nil, err
	}
	request.LocalBase = order.Space.Base(args.Local)
	return e.Run(ctx, call, request)
}
