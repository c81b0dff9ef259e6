package main

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/crypto/ssh"

	"postern/engine/ca"
	"postern/engine/link"
)

func caCommand(g *globals) *cobra.Command {
	return &cobra.Command{
		Use:   "ca [FILE]",
		Short: "Create the gateway's SSH certificate authority, and print the lines that trust it",
		Long: "Create the key that signs each gateway caller's SSH certificates, and print the lines for sshd and the registry.\n" +
			"FILE defaults to the registry's gateway.ca.key, then to " + ca.FileName + " beside the registry.\n" +
			"A key that exists is never replaced: its lines are printed again.",
		Example: "  postern ca\n  postern ca /etc/postern/" + ca.FileName,
		Args:    cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			path, err := caPath(g, args)
			if err != nil {
				return err
			}
			var key ssh.PublicKey
			news := "Created the CA"
			if err = fs.ErrExist; !strings.HasSuffix(path, ".pub") { // which stands for a key in ssh-agent
				key, err = ca.Create(path)
			}
			if errors.Is(err, fs.ErrExist) {
				news = "Kept the existing CA"
				key, err = link.PublicKey(path)
			}
			if err != nil {
				return fmt.Errorf("%w; nothing was changed, so mend that or name another file", err)
			}
			_, err = fmt.Fprintf(cmd.OutOrStdout(), "%s in %s (%s).\nWhoever holds its key can log in wherever it is trusted.\n\n%s",
				news, path, ssh.FingerprintSHA256(key), ca.Instructions(path, key))
			return err
		},
	}
}

func caPath(g *globals, args []string) (string, error) {
	if len(args) > 0 {
		return filepath.Abs(args[0])
	}
	reg, err := g.loadRegistry()
	if err != nil {
		return "", fmt.Errorf("%w\nor name the CA's file: postern ca FILE", err)
	}
	if reg.Gateway.CA.Key != "" {
		return reg.Gateway.CA.Key, nil
	}
	return filepath.Join(filepath.Dir(reg.Path), ca.FileName), nil
}
