package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"path"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"postern/engine"
	"postern/engine/ca"
	"postern/engine/doctor"
	"postern/engine/identity"
	"postern/engine/link"
)

func doctorCommand(g *globals) *cobra.Command {
	var asJSON, byCertificate bool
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
			options := link.Options{Log: slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), nil))}
			if byCertificate {
				if reg.Gateway.CA.Key == "" {
					return errors.New("the registry has no gateway.ca; `postern ca` creates one, and prints the line for it")
				}
				options.Caller = ca.KeyID(identity.User{Name: path.Dir(engine.LocalCaller("doctor")), Subject: "doctor"})
			}
			reports, err := doctor.Check(cmd.Context(), reg, policy, servers, options)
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
	cmd.Flags().BoolVar(&byCertificate, "ca", false, "log in as the gateway does, to see that each host trusts the CA")
	cmd.Flags().StringSliceVar(&tags, "tags", nil, "check the servers that carry all of these tags")
	return cmd
}
