package main

import (
	"encoding/json"
	"fmt"
	"log/slog"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"postern/engine/doctor"
)

func doctorCommand(g *globals) *cobra.Command {
	var asJSON bool
	var tags []string
	cmd := &cobra.Command{
		Use:   "doctor [SELECTOR]",
		Short: "Check each server step by step, and say how to fix the first failure",
		Long: "Check the address, route, host key, login, shell, sudo and Docker of every server, or of those selected.\n" +
			"The exit status is 1 if a step failed. Missing sudo or Docker is only noted.",
		Example: "  postern doctor\n  postern doctor 'web-*' --json",
		RunE: func(cmd *cobra.Command, args []string) error {
			reg, policy, err := loadPolicy(g)
			if err != nil {
				return err
			}
			servers := reg.Sorted()
			if len(args) > 0 || len(tags) > 0 || len(servers) == 0 {
				if servers, err = reg.Select(strings.Join(args, ","), tags); err != nil {
					return err
				}
			}
			reports, err := doctor.Check(cmd.Context(), reg, policy, servers, slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), nil)))
			if err != nil {
				return err
			}
			if asJSON {
				err = json.NewEncoder(cmd.OutOrStdout()).Encode(map[string][]doctor.Report{"servers": reports})
			} else {
				_, err = fmt.Fprint(cmd.OutOrStdout(), doctor.Text(reports))
			}
			if err == nil && slices.ContainsFunc(reports, func(r doctor.Report) bool { return !r.OK }) {
				return exitStatus(1)
			}
			return err
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the reports as JSON")
	cmd.Flags().StringSliceVar(&tags, "tags", nil, "check the servers that carry all of these tags")
	return cmd
}
