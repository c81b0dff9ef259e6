package redact

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"
)

// JSON masks the secrets in the strings of a JSON text, and reports whether there were any. A string that is one of the
// names stays as it is.
func JSON(text []byte, names ...string) (masked []byte, changed bool) {
	var previous string // the string before: a member's name, or a flag in a list of arguments
	for rest := text; ; {
		start := bytes.IndexByte(rest, '"')
		if start < 0 {
			return append(masked, rest...), changed
		}
		end := start + 1
		for ; end < len(rest)-1 && rest[end] != '"'; end++ {
			if rest[end] == '\\' {
				end++
			}
		}
		between, literal := bytes.TrimSpace(rest[:start]), rest[start:min(end+1, len(rest))]
		masked, rest = append(masked, rest[:start]...), rest[start+len(literal):]

		value := unquote(literal)
		shown := String(value)
		afterFlag := strings.HasPrefix(previous, "--") && !strings.ContainsAny(previous, " \n")
		if value != "" && (string(between) == ":" || string(between) == "," && afterFlag) {
			if kind := secretKind([]byte(previous[max(0, len(previous)-64):])); kind != "" {
				shown = mask(kind)
			}
		}
		if previous = value; shown != value && !slices.Contains(names, value) {
			literal, _ = json.Marshal(shown) // a string always encodes
			changed = true
		}
		masked = append(masked, literal...)
	}
}

func unquote(literal []byte) string {
	if bytes.IndexByte(literal, '\\') < 0 {
		return string(bytes.Trim(literal, `"`))
	}
	var value string
	_ = json.Unmarshal(literal, &value) // the text is valid JSON
	return value
}
