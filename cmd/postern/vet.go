package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"postern/engine/gate"
	"postern/engine/registry"
)

func vetCommand(g *globals) *cobra.Command {
	return &cobra.Command{
		Use:   "vet [FILE]",
		Short: "Check the registry and the policy, without dialling",
		Long: "Check the registry and the policy that it names, and report every problem with its line.\n" +
			"The exit status is 0 if they are valid and 1 if they are not.",
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			named := g.registry
			if len(args) == 1 {
				named = args[0]
			}
			path, err := registry.Find(named)
			if err != nil {
				return err
			}
			reg, err := registry.Load(path)
			if err == nil {
				_, err = gate.Load(reg)
			}
			if err != nil {
				fmt.Fprintln(cmd.ErrOrStderr(), err)
				return exitStatus(1)
			}
			for _, server := range reg.Sorted() {
				if len(server.Allow) > 0 && server.Policy != "restricted" {
					fmt.Fprintf(cmd.ErrOrStderr(), "note: the allow list of %s has no effect, as its policy is %q; set policy: \"restricted\" to use it\n",
						server.Name, server.Policy)
				}
			}
			fmt.Fprintf(cmd.OutOrStdout(), "%s is valid (servers: %d, networks: %d, databases: %d)\n",
				reg.Path, len(reg.Servers), len(reg.Networks), len(reg.Databases))
			return nil
		},
	}
}
