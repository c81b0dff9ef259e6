package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"postern/engine/importer"
	"postern/engine/registry"
)

func importCommand(g *globals) *cobra.Command {
	var write, admit bool
	cmd := &cobra.Command{
		Use:   "import FILE",
		Short: "Convert another tool's server list into a registry",
		Long: "Convert a servers.json, an inventory.yaml, a .env or an Ansible inventory into a registry, and print it.\n" +
			"Whatever cannot be carried over is reported on stderr. Passwords are never copied.",
		Example: "  postern import servers.json            # look at the result\n" +
			"  postern import --write inventory.ini   # save it as the registry",
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			imported, err := importer.Import(args[0])
			if err != nil {
				return err
			}
			if admit {
				imported.Admit()
			}
			for _, note := range imported.Notes() {
				fmt.Fprintln(cmd.ErrOrStderr(), note)
			}
			imported.DescribeOutside(cmd.ErrOrStderr())
			if !write {
				text, err := imported.Text()
				if err == nil {
					_, err = cmd.OutOrStdout().Write(text)
				}
				return err
			}
			path, err := registry.Find(g.registry)
			if err != nil {
				return err
			}
			if err := imported.Write(path); err != nil {
				return err
			}
			fmt.Fprintf(cmd.OutOrStdout(), "Wrote %s (servers: %d). Connect an agent with `postern init --client NAME`.\n", path, len(imported.Servers))
			return nil
		},
	}
	cmd.Flags().BoolVar(&write, "write", false, "save the result as the registry, which must not exist yet")
	cmd.Flags().BoolVar(&admit, "allow-non-tailnet", false, "admit the servers that are outside the tailnet")
	return cmd
}
