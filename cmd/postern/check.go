package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"postern/engine/gate"
	"postern/engine/gate/check"
	"postern/engine/review"
	"postern/engine/shell"
)

// checkFlags describe a call to judge.
type checkFlags struct {
	server, caller, time string
	tags                 []string
	request              gate.Request
	person               check.Person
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
	flags.StringVar(&f.person.User, "user", "", "judge as a gateway's caller: a `subject`, a verified email address or token:NAME")
	flags.StringSliceVar(&f.person.Groups, "groups", nil, "that caller's `groups`")
	flags.Func("signed-in", "how long ago that caller signed in, as a `time` such as 2h (default just now)", func(text string) error {
		age, err := review.ParseDuration(text)
		f.person.SignInSeconds = int(age.Seconds())
		return err
	})
	flags.StringVar(&f.person.ACR, "acr", "", "the `class` of that sign-in (default what the registry wants)")
	flags.StringSliceVar(&f.person.AMR, "amr", nil, "the `methods` of that sign-in (default what the registry wants)")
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
	if checker.User, err = f.person.Identity(reg, cmp.Or(checker.Time, time.Now())); err != nil {
		return nil, err
	}
	checker.Servers, err = reg.Select(f.server, f.tags)
	return checker, err
}

// showAccess answers a check that names a user and no call.
func (f *checkFlags) showAccess(cmd *cobra.Command, g *globals) error {
	reg, policy, err := loadPolicy(g)
	if err != nil {
		return err
	}
	user, err := f.person.Identity(reg, time.Now())
	if err != nil {
		return err
	}
	return check.WriteAccess(cmd.Context(), policy, user, cmd.OutOrStdout())
}

// withCommand reads the words as exec does: the first is shell text, and each further one is passed as it is.
func (f *checkFlags) withCommand(args []string) (request gate.Request, err error) {
	request = f.request
	if len(args) == 0 || strings.TrimSpace(args[0]) == "" {
		return request, errors.New("give the command to judge, in quotes: 'df -h | tail -n 1'")
	}
	request.Command = args[0]
	if len(args) > 1 {
		request.Command, err = shell.AppendArgs(args[0], args[1:])
	}
	return request, err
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
A batch that was read exits 0.

With --user or --groups the roles apply too. With those alone, list what the roles grant.`,
		Example: `  postern check --server web-1 'journalctl -u app | grep -c ERROR'
  postern check web-1 --sudo -- systemctl reload nginx
  postern check --server web-1 --json --cwd /srv/app 'rm -rf build'
  postern check --server web-1 --batch < commands.jsonl
  postern check --server web-1 --user deployer@example.com --groups ops 'systemctl restart app'`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if cmd.ArgsLenAtDash() == 1 && flags.server == "" && len(flags.tags) == 0 && !batch {
				flags.server, args = args[0], args[1:]
			}
			described := strings.TrimSpace(flags.person.User) != "" || len(flags.person.Groups) > 0
			if !described && (cmd.Flags().Changed("user") || cmd.Flags().Changed("groups")) {
				return errors.New("--user or --groups is empty; name the caller, or leave it out to judge a local call")
			}
			if described && len(args)+len(flags.server)+len(flags.tags) == 0 && !batch && !asJSON {
				return flags.showAccess(cmd, g)
			}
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
