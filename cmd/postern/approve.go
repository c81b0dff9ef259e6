package main

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"postern/engine/approval"
	"postern/engine/audit"
	"postern/engine/result"
)

func approveCommand() *cobra.Command {
	var list bool
	cmd := &cobra.Command{
		Use:   "approve [ID]",
		Short: "Review the calls that wait for approval",
		Long: `Show a call that came back as needs_approval, or each in turn, and ask whether it may run once.
Nothing runs until the agent repeats the call. This needs a terminal.`,
		Example: "  postern approve k3x7q2mb\n  postern approve --list",
		RunE: withStore(func(cmd *cobra.Command, ids []string, store *audit.Store) (err error) {
			atTerminal := term.IsTerminal(int(os.Stdin.Fd())) && term.IsTerminal(int(os.Stdout.Fd()))
			if !list && !atTerminal {
				return errors.New("approve needs a terminal on both stdin and stdout, so that a person decides; run it in your own")
			}
			named := len(ids) > 0
			if !named {
				if ids, err = store.Waiting(time.Now()); err == nil && len(ids) == 0 {
					fmt.Fprintln(cmd.OutOrStdout(), "nothing is waiting for approval")
				}
			}
			typed := bufio.NewReader(os.Stdin)
			for _, id := range ids {
				request, err := store.Pending(id, time.Now())
				switch {
				case err != nil && !named:
					cmd.PrintErrln(err) // it lapsed while an earlier one was being read
					continue
				case err == nil && list:
					fmt.Fprintf(cmd.OutOrStdout(), "%s  expires in %v  %s  %s on %s  | %s\n", request.ID, time.Until(request.Expires).Round(time.Second),
						approval.Visible(request.Caller), request.Tool, result.Ranges(request.Servers), approval.Visible(request.Summary))
				case err == nil:
					err = decide(cmd, store, request, typed)
				}
				if err != nil {
					return err
				}
			}
			return err
		}),
	}
	cmd.Flags().BoolVar(&list, "list", false, "only list what is waiting")
	return cmd
}

func decide(cmd *cobra.Command, store *audit.Store, request *audit.Request, typed *bufio.Reader) error {
	out := cmd.OutOrStdout()
	fmt.Fprintf(out, "Request %s, made %v ago. %s\n\n", request.ID, time.Since(request.Asked).Round(time.Second), request.Prompt)
	if !approval.Fits(request.Prompt) {
		fmt.Fprintf(out, "That was %d lines and %d bytes; scroll up to read all of it.\n", strings.Count(request.Prompt, "\n")+1, len(request.Prompt))
	}
	fmt.Fprintf(out, "Approve %s on %s? [y]es, [n]o, or Enter to leave it waiting: ", request.Tool, result.Ranges(request.Servers))

	answer, answered := readAnswer(cmd.Context(), typed)
	if !answered {
		return errors.New("interrupted; the request is still waiting")
	}
	state := map[string]string{"y": audit.Approved, "yes": audit.Approved, "n": audit.Refused, "no": audit.Refused}[answer]
	if state == "" {
		fmt.Fprintln(out, "left waiting")
		return nil
	}
	if err := store.Answer(request, state, operator(), time.Now()); err != nil {
		return err
	}
	if state == audit.Approved {
		fmt.Fprintf(out, "approved: have the agent repeat the same call within %v; an edit to the registry or policy voids this\n", request.Lifetime)
	} else {
		fmt.Fprintln(out, "refused: the agent is told so if it repeats the call")
	}
	return nil
}
