package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"postern/engine/gate/check"
)

func policyCommand(g *globals) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "policy",
		Short: "Work on your own rules, catalogue entries and hints",
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(policyTestCommand(g), policyInputCommand(g), policyReplayCommand(g))
	return cmd
}

func policyTestCommand(g *globals) *cobra.Command {
	return &cobra.Command{
		Use:   "test",
		Short: "Run the tests in the registry's policyDirs",
		Long: `Run the cases in every *_test.yaml under the registry's policyDirs, and the examples of the
catalogue entries and hints there. Nothing is dialled or run. The exit status is 1 if a test fails.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			reg, policy, err := loadPolicy(g)
			if err != nil {
				return err
			}
			outcomes, err := check.Test(cmd.Context(), reg, policy)
			if err != nil {
				return err
			}
			if len(outcomes) == 0 {
				return errors.New("found no tests; put cases in a NAME_test.yaml in a folder that the registry's policyDirs lists")
			}
			failed := 0
			for _, outcome := range outcomes {
				if outcome.Err != nil {
					failed++
					detail := strings.ReplaceAll(outcome.Err.Error(), "\n", "\n    ")
					fmt.Fprintf(cmd.OutOrStdout(), "FAIL %s: %s\n    %s\n", outcome.File, outcome.Name, detail)
				}
			}
			fmt.Fprintf(cmd.OutOrStdout(), "%d passed, %d failed\n", len(outcomes)-failed, failed)
			if failed > 0 {
				return exitStatus(1)
			}
			return nil
		},
	}
}

func policyInputCommand(g *globals) *cobra.Command {
	var flags checkFlags
	cmd := &cobra.Command{
		Use:     "input --server SERVER [flags] COMMAND",
		Short:   "Print the input that your Rego rules get for a command",
		Example: `  postern policy input --server web-1 'sudo reboot' | opa eval --stdin-input --data site-policy data.site`,
		RunE: func(cmd *cobra.Command, args []string) error {
			request, err := flags.withCommand(args)
			if err != nil {
				return err
			}
			checker, err := flags.checker(g)
			if err != nil {
				return err
			}
			if len(checker.Servers) > 1 {
				return fmt.Errorf("each server gets its own input, and %d are selected; name one", len(checker.Servers))
			}
			input, err := checker.Input(cmd.Context(), request)
			if err == nil {
				_, err = fmt.Fprintf(cmd.OutOrStdout(), "%s\n", input)
			}
			return err
		},
	}
	flags.addTo(cmd)
	return cmd
}
