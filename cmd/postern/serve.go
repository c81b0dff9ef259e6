package main

import (
	"log/slog"
	"os"
	"os/signal"
	"sync"
	"syscall"

	"github.com/spf13/cobra"

	"postern/engine"
	"postern/engine/redact"
	"postern/engine/registry"
	"postern/engine/server"
)

func serveCommand(g *globals) *cobra.Command {
	var options engine.Options
	cmd := &cobra.Command{
		Use:     "serve",
		Short:   "Serve the tools to an MCP client on stdin and stdout",
		Example: "  postern serve\n  postern serve --only 'staging-*' --cwd /srv/app",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			// Nothing that a library prints may reach the protocol stream.
			protocol := os.Stdout
			os.Stdout = os.Stderr

			e, err := g.engine(options)
			if err != nil {
				return err
			}
			return server.Serve(cmd.Context(), e, server.NewStdio(os.Stdin, protocol), logger())
		},
	}
	cmd.Flags().StringVar(&options.Only, "only", "", "offer only the servers that this `selector` names")
	cmd.Flags().StringVar(&options.Cwd, "cwd", "", "remote `directory` for calls that name none")
	return cmd
}

// engine completes the options from the flags and the environment.
func (g *globals) engine(options engine.Options) (e *engine.Engine, err error) {
	if options.Registry, err = registry.Find(g.registry); err != nil {
		return nil, err
	}
	if options.StateDir, err = registry.StateDir(); err != nil {
		return nil, err
	}
	// A reader that vanishes must not kill us before commands are stopped and their outcomes recorded.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	options.Store, options.Log = storeURL(g.store), logger()
	return engine.New(options), nil
}

// logger writes whole lines, which a redact.Writer passes on at once.
var logger = sync.OnceValue(func() *slog.Logger { return slog.New(slog.NewTextHandler(redact.NewWriter(os.Stderr), nil)) })
