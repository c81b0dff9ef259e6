package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"postern/engine/audit"
	"postern/engine/result"
	"postern/engine/review"
)

func policyReplayCommand(g *globals) *cobra.Command {
	var filter audit.Filter
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "replay",
		Short: "Judge the recorded calls under this registry, and list each verdict that would change",
		Long: `Judge the calls in the audit trail again, each at its recorded time, under the registry and its
policyDirs as they are now. Nothing is dialled or run. The exit status is 1 if a verdict would change.`,
		Example: "  postern policy replay --registry edited.cue --since 30d",
		Args:    cobra.NoArgs,
		RunE: withStore(func(cmd *cobra.Command, _ []string, store *audit.Store) error {
			reg, policy, err := loadPolicy(g)
			if err != nil {
				return err
			}
			if head, err := store.Head(); err == nil && head == (audit.Head{}) {
				return errNoRecords // a check in CI must not pass for want of a trail
			}
			replayer := review.Replayer{Registry: reg, Gate: policy}
			count, err := replayer.Replay(cmd.Context(), store, filter, func(d review.Difference) error {
				line := d.Line()
				if asJSON {
					line = string(result.Encode(d))
				}
				_, err := fmt.Fprintln(cmd.OutOrStdout(), line)
				return err
			})
			if err != nil {
				return err
			}
			summary := cmd.OutOrStdout()
			if asJSON {
				summary = cmd.ErrOrStderr()
			}
			fmt.Fprintf(summary, "%d of %d decisions would change", count.Changed, count.Judged)
			if count.Inexact > 0 {
				fmt.Fprintf(summary, "; %d inexact, as their records are redacted or abridged", count.Inexact)
			}
			if fmt.Fprintln(summary); count.Changed > 0 {
				return exitStatus(1)
			}
			return nil
		}),
	}
	addCallFlags(cmd.Flags(), &filter)
	cmd.Flags().BoolVar(&asJSON, "json", false, "list the changes as JSON Lines")
	return cmd
}
