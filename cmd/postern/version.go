package main

import (
	"fmt"
	"runtime"

	"github.com/spf13/cobra"

	"postern/engine/version"
)

// versionLine has the version as its second word, where .release/package reads it.
func versionLine() string {
	return fmt.Sprintf("postern %s (%s, %s/%s)\n", version.String(), runtime.Version(), runtime.GOOS, runtime.GOARCH)
}

func versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Print the version",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			_, err := fmt.Fprint(cmd.OutOrStdout(), versionLine())
			return err
		},
	}
}
