package main

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"os/signal"
	"sync"
	"syscall"

	"github.com/spf13/cobra"

	"postern/engine"
	"postern/engine/auth"
	"postern/engine/gateway"
	"postern/engine/redact"
	"postern/engine/registry"
	"postern/engine/server"
)

func serveCommand(g *globals) *cobra.Command {
	var options engine.Options
	var overHTTP gateway.Options
	var tokenFile string
	cmd := &cobra.Command{
		Use:     "serve",
		Short:   "Serve the tools to an MCP client on stdin and stdout, or to a team over HTTP",
		Example: "  postern serve\n  postern serve --only 'staging-*' --cwd /srv/app\n  POSTERN_AUTH_TOKEN=$(openssl rand -hex 32) postern serve --http 8080",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			// Nothing that a library prints may reach the protocol stream.
			protocol := os.Stdout
			os.Stdout = os.Stderr

			e, err := g.engine(options)
			if err != nil {
				return err
			}
			if cmd.Flags().Changed("http") {
				return g.serveHTTP(cmd.Context(), e, overHTTP, tokenFile)
			}
			if overHTTP != (gateway.Options{}) || tokenFile != "" {
				return errors.New("--token-file, --tls-cert, --tls-key and --behind-proxy are for the gateway; add --http ADDRESS")
			}
			return server.Serve(cmd.Context(), e, server.NewStdio(os.Stdin, protocol), logger())
		},
	}
	cmd.Flags().StringVar(&options.Only, "only", "", "offer only the servers that this `selector` names")
	cmd.Flags().StringVar(&options.Cwd, "cwd", "", "remote `directory` for calls that name none")
	cmd.Flags().StringVar(&overHTTP.Address, "http", "", "serve over HTTP at this `address`; a port alone means loopback")
	cmd.Flags().StringVar(&tokenFile, "token-file", "", "`file` with the gateway's one token (default $"+auth.TokenVariable+")")
	cmd.Flags().StringVar(&overHTTP.TLSCert, "tls-cert", "", "PEM `file` with the gateway's certificate chain")
	cmd.Flags().StringVar(&overHTTP.TLSKey, "tls-key", "", "PEM `file` with that certificate's key")
	cmd.Flags().BoolVar(&overHTTP.BehindProxy, "behind-proxy", false, "a proxy in front of the gateway provides TLS")
	return cmd
}

func (g *globals) serveHTTP(ctx context.Context, e *engine.Engine, options gateway.Options, tokenFile string) error {
	if tokenFile != "" {
		options.Token = &registry.Secret{File: tokenFile}
	} else if os.Getenv(auth.TokenVariable) != "" {
		options.Token = &registry.Secret{Env: auth.TokenVariable}
	}
	options.Log = logger()
	listener, err := gateway.Listen(options)
	if err != nil {
		return err
	}
	// Not sooner: a second gateway that cannot listen must not alter what the running one noted.
	if err := g.markGatewayStore(); err != nil {
		return err
	}
	defer collectLess(27 << 20)() // the MCP SDK makes half a megabyte of garbage for each request
	return listener.Serve(ctx, e)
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
