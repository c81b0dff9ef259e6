package main

import (
	"os"

	"github.com/spf13/cobra"

	"postern/engine/demo"
)

func demoCommand() *cobra.Command {
	var overHTTP bool
	cmd := &cobra.Command{
		Use:     "demo",
		Short:   "Show a read, a refusal and a hint on a throwaway fleet",
		Example: "  postern demo\n  postern demo --http",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if overHTTP {
				return demo.Serve(cmd.Context(), os.Stdout, logger())
			}
			self, err := os.Executable()
			if err != nil {
				return err
			}
			return demo.Run(cmd.Context(), self, os.Stdout)
		},
	}
	cmd.Flags().BoolVar(&overHTTP, "http", false, "run a team gateway and its page instead, until interrupted")
	return cmd
}
