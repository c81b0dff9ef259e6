// Package hints embeds the built-in hint rules and the Rego that matches them.
package hints

import "embed"

// Files holds the rules, as *.yaml, and the matcher, as *.rego.
//
//go:embed *.yaml *.rego
var Files embed.FS
