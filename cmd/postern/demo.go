package main

import (
	"os"

	"github.com/spf13/cobra"

	"postern/engine/demo"
)

func demoCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "demo",
		Short: "Show a read, a refusal and a hint on a throwaway fleet",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			self, err := os.Executable()
			if err != nil {
				return err
			}
			return demo.Run(cmd.Context(), self, os.Stdout)
		},
	}
}
