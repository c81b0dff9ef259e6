// Command postern lets AI agents operate a fleet over SSH under the operator's
// policy. It is an MCP server and a command-line tool.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"
)

// globals holds the flags that every subcommand takes.
type globals struct {
	registry string
}

// exitStatus ends the process with that status and no further message.
type exitStatus int

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

// statusMisuse is the status of any other error.
const statusMisuse = 2

func main() { os.Exit(run()) }

func run() int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()

	err := rootCommand().ExecuteContext(ctx)
	if err == nil {
		return 0
	}
	if status, ok := errors.AsType[exitStatus](err); ok {
		return int(status)
	}
	fmt.Fprintln(os.Stderr, "postern:", err)
	return statusMisuse
}

func rootCommand() *cobra.Command {
	g := &globals{}
	root := &cobra.Command{
		Use:           "postern",
		Short:         "Let AI agents operate a fleet over SSH, under your policy",
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.PersistentFlags().StringVar(&g.registry, "registry", "",
		"registry `file` (default $POSTERN_REGISTRY, then postern/registry.cue in your config folder)")
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see `%s --help`", err, cmd.CommandPath())
	})
	root.AddCommand(
		serveCommand(g),
		demoCommand(),
		initCommand(g),
		vetCommand(g),
		importCommand(g),
		doctorCommand(g),
		checkCommand(g),
		policyCommand(g),
		approveCommand(),
		lockCommand(g),
		unlockCommand(),
		auditCommand(),
	)
	root.AddCommand(toolCommands(g)...)
	return root
}
