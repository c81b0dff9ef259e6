package registry

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"postern/engine/result"
)

func FuzzSelector(f *testing.F) {
	for _, seed := range []string{"web-{01..12},db-*", "a{b,c}{1..3}", "{,}", "x{9..1}", " A , a "} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, selector string) {
		parts, err := parseSelector(selector)
		if err != nil {
			return
		}
		if slices.ContainsFunc(parts, func(part string) bool { return part == "" || strings.ContainsAny(part, "{},") }) {
			t.Fatalf("parts are left unexpanded: %q", parts)
		}
		joined := strings.Join(parts, ",")
		if again, err := parseSelector(joined); len(joined) <= maxSelectorBytes && (err != nil || !slices.Equal(again, parts)) {
			t.Errorf("%q came back as %q, %v", parts, again, err)
		}
	})
}

// The names in a result can be pasted back as a selector.
func FuzzRangesSelectTheirNames(f *testing.F) {
	f.Add("web-", ".eu1", uint64(8), uint8(2), uint16(0xf7f))
	f.Add("10.0.0.", "", uint64(98), uint8(0), uint16(0xff))
	f.Fuzz(func(t *testing.T, prefix, suffix string, first uint64, width uint8, present uint16) {
		if len(prefix+suffix) > 60 || strings.Trim(prefix+suffix, "abcdefghijklmnopqrstuvwxyz0123456789._-") != "" {
			return
		}
		var names []string
		for n := range uint64(16) {
			if present>>n&1 == 1 {
				names = append(names, fmt.Sprintf("%s%0*d%s", prefix, width%25, first+n, suffix))
			}
		}
		text := result.Ranges(names)
		if got, err := parseSelector(text); err != nil || !slices.Equal(got, distinct(names)) {
			t.Errorf("%q selects %q, not %q: %v", text, got, names, err)
		}
	})
}

// A registry in any format is refused or is whole, and is never more open than its text says.
func FuzzRegistry(f *testing.F) {
	f.Add(uint8(0), `servers: a: {host: "h", tags: ["x"], allow: ["ls ..."], port: 2*11}`)
	f.Add(uint8(1), `{"servers": {"a": {"host": "h", "jump": "b"}, "b": {"host": "i", "env": {"A": 1}}}}`)
	f.Add(uint8(2), "servers:\n  a: &a {host: h, tier: dev}\n  b:\n    <<: *a\n    aliases: [c]\n")
	f.Fuzz(func(t *testing.T, format uint8, text string) {
		reg, err := Parse("/fleet/registry."+[]string{"cue", "json", "yaml"}[format%3], []byte(text))
		if err != nil {
			return
		}
		for _, server := range reg.Sorted() {
			if server.Host == "" || server.Port > 65535 || server.Policy != "readonly" && !strings.Contains(text, "policy") && !strings.Contains(text, `\`) {
				t.Errorf("accepted %+v", server)
			}
		}
	})
}
