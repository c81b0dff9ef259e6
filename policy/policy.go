// Package policy embeds the built-in Rego rules and the program catalogue.
package policy

import "embed"

// Files holds the rules, as *.rego, and the catalogue, as catalogue/*.yaml.
//
//go:embed *.rego catalogue/*.yaml
var Files embed.FS
