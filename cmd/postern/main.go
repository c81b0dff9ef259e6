// Command postern lets AI agents operate a fleet over SSH under the operator's
// policy. It is an MCP server and a command-line tool.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"syscall"

	"github.com/spf13/cobra"

	"postern/engine/version"
)

// globals holds the flags that every subcommand takes.
type globals struct {
	registry string
	store    string
}

// exitStatus ends the process with that status and no further message.
type exitStatus int

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

const (
	// statusMisuse is the status of any other error.
	statusMisuse = 2
	// These are what a shell reports after SIGINT and SIGPIPE.
	statusInterrupted exitStatus = 130
	statusUnread      exitStatus = 141
)

func main() { os.Exit(run()) }

// collectLess lets so many more bytes of garbage gather between collections, until release is called. A heap as small
// as ours would otherwise be collected every few calls. The pages are never touched.
func collectLess(bytes int) (release func()) {
	ballast := make([]byte, bytes)
	return func() { runtime.KeepAlive(ballast) }
}

func run() int {
	defer collectLess(5 << 20)()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // a second Ctrl-C does not wait for the hosts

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
		Version:       version.String(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.PersistentFlags().StringVar(&g.registry, "registry", "",
		"registry `file` (default $POSTERN_REGISTRY, then postern/registry.cue in your config folder)")
	root.PersistentFlags().StringVar(&g.store, "store", "",
		"PostgreSQL `URL` of a shared store (default $POSTERN_STORE, then audit.db in the state folder)")
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		if cmd.Flags().Lookup("args") != nil {
			err = fmt.Errorf("%w; if it belongs to the remote command, put -- before that command", err)
		}
		return fmt.Errorf("%w; see `%s --help`", err, cmd.CommandPath())
	})
	addGroup(root, "Set up", demoCommand(), initCommand(g), importCommand(g), vetCommand(g), schemaCommand(), doctorCommand(g), caCommand(g), serveCommand(g))
	addGroup(root, "Work on servers, with the tools that agents get", toolCommands(g)...)
	addGroup(root, "Keep control", checkCommand(g), policyCommand(g), approveCommand(), lockCommand(g), unlockCommand(), auditCommand())
	root.AddCommand(versionCommand())
	root.SetVersionTemplate(versionLine())
	tidyHelp(root)
	return root
}
