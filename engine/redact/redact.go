// Package redact masks secrets in text: private keys, known token formats,
// password hashes, passwords in URLs, secret-named settings, and values that
// postern resolved.
//
// One pass looks for short keywords (scan.go), and only around those does a
// finder look closely (keys.go, settings.go, clients.go, hashes.go, tokens.go).
package redact

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
)

const maskStart = "[REDACTED:"

func mask(kind string) string { return maskStart + kind + "]" }

var anyMask = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`REDACTED:[a-z0-9-]+\\*\]`) })

// HasMask reports whether text holds a mask, even one escaped for a pattern.
func HasMask(text []byte) bool {
	return bytes.Contains(text, []byte(maskStart[1:])) && anyMask().Match(text)
}

// String masks the secrets in a whole text.
func String(text string) string {
	spans, _ := find([]byte(text), true)
	if len(spans) == 0 {
		return text
	}
	var masked strings.Builder
	from := 0
	for _, secret := range spans {
		masked.WriteString(text[from:secret.start] + mask(secret.kind))
		from = secret.end
	}
	return masked.String() + text[from:]
}

// shortestKnown keeps a trivial password from masking half of every text.
const shortestKnown = 4

// known belongs to the process rather than to a registry, because a secret stays
// one after a reload.
var known struct {
	adding sync.Mutex
	values atomic.Pointer[[][]byte]
}

// Remember masks this exact value from now on, wherever it appears.
func Remember(secret string) {
	known.adding.Lock()
	defer known.adding.Unlock()
	values := knownValues()
	if len(secret) >= shortestKnown && !slices.ContainsFunc(values, func(v []byte) bool { return string(v) == secret }) {
		known.values.Store(new(append(slices.Clip(values), []byte(secret))))
	}
}

func knownValues() [][]byte {
	if values := known.values.Load(); values != nil {
		return *values
	}
	return nil
}

// Prepare loads the patterns, which the first use would otherwise wait for.
func Prepare() { keywords() }
