// Package policy embeds the built-in Rego rules and the program catalogue.
package policy

import "embed"

// Files holds the rules, as *.rego, those for a gateway's callers, as gateway/*.rego,
// and the catalogue, as catalogue/*.yaml.
//
//go:embed *.rego gateway/*.rego catalogue/*.yaml
var Files embed.FS
