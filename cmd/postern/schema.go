package main

import (
	"github.com/spf13/cobra"

	"postern/schema"
)

func schemaCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "schema",
		Short:   "Print the registry's CUE schema, for cue vet and editors",
		Example: "  postern schema >cue.mod/pkg/postern.local/schema/registry.cue",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			source, err := schema.Files.ReadFile("registry.cue")
			if err == nil {
				_, err = cmd.OutOrStdout().Write(source)
			}
			return err
		},
	}
}
