package main

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"postern/engine/gate"
	"postern/engine/gate/check"
	"postern/engine/registry"
)

// checkFlags describe a call to judge.
type checkFlags struct {
	server, caller, time string
	tags                 []string
	request              gate.Request
}

func (f *checkFlags) addTo(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.server, "server", "", "name, alias, address, glob or comma-separated list of `servers`")
	flags.StringSliceVar(&f.tags, "tags", nil, "the servers that carry all of these `tags`")
	flags.StringVar(&f.request.Tool, "tool", "exec", "judge as this `tool`: exec or inspect")
	flags.StringVar(&f.request.Cwd, "cwd", "", "the call's working `directory`")
	flags.BoolVar(&f.request.Sudo, "sudo", false, "the call runs under sudo")
	flags.StringVar(&f.request.Container, "container", "", "the call runs in this `container`")
	flags.StringArrayVar(&f.request.Env, "env", nil, "a `NAME=value` of the call; repeat for more")
	flags.StringVar(&f.request.Stdin, "stdin", "", "the `text` on the call's standard input")
	flags.StringVar(&f.caller, "caller", "", "the caller's `name`, for your own rules")
	flags.StringVar(&f.time, "time", "", "judge at this `time`, such as 2027-01-08T17:00:00Z (default now)")
}

func (f *checkFlags) checker(g *globals) (*check.Checker, error) {
	if tool := f.request.Tool; tool != "exec" && tool != "inspect" {
		return nil, fmt.Errorf("--tool is %q; give exec or inspect", tool)
	}
	reg, policy, err := loadPolicy(g)
	if err != nil {
		return nil, err
	}
	checker := &check.Checker{Gate: policy, Caller: f.caller}
	if f.time != "" {
		if checker.Time, err = check.ParseTime(f.time); err != nil {
			return nil, err
		}
	}
	checker.Servers, err = reg.Select(f.server, f.tags)
	return checker, err
}

// withCommand joins the arguments with spaces, as ssh does.
func (f *checkFlags) withCommand(args []string) (gate.Request, error) {
	request := f.request
	if request.Command = strings.Join(args, " "); strings.TrimSpace(request.Command) == "" {
		return request, errors.New("give the command to judge, in quotes: 'df -h | tail -n 1'")
	}
	return request, nil
}

func loadPolicy(g *globals) (*registry.Registry, *gate.Gate, error) {
	path, err := registry.Find(g.registry)
	if err != nil {
		return nil, nil, err
	}
	reg, err := registry.Load(path)
	if err != nil {
		return nil, nil, err
	}
	policy, err := gate.Load(reg)
	return reg, policy, err
}

func checkCommand(g *globals) *cobra.Command {
	var flags checkFlags
	var asJSON, batch bool
	cmd := &cobra.Command{
		Use:   "check --server SERVER [flags] COMMAND",
		Short: "Judge a command without running it or dialling",
		Long: `Judge a command as the policy would, without running it or dialling.
The exit status is 0 for allow, 1 for deny, 3 for ask and 2 for misuse.

With --batch, read JSON Lines from standard input or a file and answer each with one line.
A line has "command", and may have "tool", "cwd", "sudo", "container", "env" and "stdin".
A batch that was read exits 0.`,
		Example: `  postern check --server web-1 'journalctl -u app | grep -c ERROR'
  postern check --server web-1 --json --cwd /srv/app 'rm -rf build'
  postern check --server web-1 --batch < commands.jsonl`,
		RunE: func(cmd *cobra.Command, args []string) error {
			checker, err := flags.checker(g)
			if err != nil {
				return err
			}
			if batch {
				return checkBatch(cmd, checker, flags.request, args)
			}
			request, err := flags.withCommand(args)
			if err != nil {
				return err
			}
			answer := checker.Answer(cmd.Context(), request)
			if asJSON {
				err = answer.WriteJSON(cmd.OutOrStdout())
			} else {
				err = checker.Explain(cmd.Context(), request, answer, cmd.OutOrStdout())
			}
			if err != nil || answer.Verdict == gate.Allow {
				return err
			}
			return map[string]exitStatus{gate.Deny: 1, gate.Ask: 3}[answer.Verdict]
		},
	}
	flags.addTo(cmd)
	cmd.Flags().BoolVar(&asJSON, "json", false, "answer with one line of JSON")
	cmd.Flags().BoolVar(&batch, "batch", false, "judge JSON Lines from standard input, or from the file given")
	return cmd
}

func checkBatch(cmd *cobra.Command, checker *check.Checker, defaults gate.Request, args []string) error {
	in := cmd.InOrStdin()
	if len(args) > 1 {
		return errors.New("--batch takes one file, or reads standard input")
	}
	if len(args) == 1 && args[0] != "-" {
		file, err := os.Open(args[0])
		if err != nil {
			return fmt.Errorf("%w; --batch takes a file of JSON Lines, not a command", err)
		}
		defer file.Close()
		in = file
	}
	// A read of a terminal cannot be interrupted, so it must not keep Ctrl-C waiting.
	done := make(chan error, 1)
	go func() { done <- checker.Batch(cmd.Context(), defaults, in, cmd.OutOrStdout()) }()
	select {
	case err := <-done:
		return err
	case <-cmd.Context().Done():
		return errors.New("interrupted before the end of the batch")
	}
}
