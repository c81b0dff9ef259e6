package registry

import (
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"

	"postern/engine/datafile"
)

// Limits on a selection, before and after its braces are expanded.
const (
	maxSelectorBytes = 256 << 10
	maxExpandedBytes = 1 << 20
)

// parseSelector returns the distinct parts of a comma-separated list, in lower case. Braces expand
// as in a shell, so that web-{01..12} can be pasted back from a result.
func parseSelector(selector string) ([]string, error) {
	if len(selector) > maxSelectorBytes {
		return nil, fmt.Errorf("the selection is longer than %d KiB; use a glob or tags", maxSelectorBytes>>10)
	}
	var parts []string
	budget := maxExpandedBytes
	for pending := splitOutsideBraces(strings.ToLower(selector)); len(pending) > 0; {
		part := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		if !strings.ContainsAny(part, "{}") {
			parts = append(parts, part)
			continue
		}
		before, rest, _ := strings.Cut(part, "{")
		inside, after, closed := strings.Cut(rest, "}")
		if !closed || strings.Contains(inside, "{") {
			return nil, fmt.Errorf("the braces in %s do not pair up; write a range as web-{1..5}", datafile.Quote(part))
		}
		for item := range strings.SplitSeq(inside, ",") {
			for word := range braceItem(strings.TrimSpace(item)) {
				if budget -= len(part); budget < 0 {
					return nil, fmt.Errorf("%s stands for too many names; use a glob or tags", datafile.Quote(part))
				}
				pending = append(pending, before+word+after)
			}
		}
	}
	return distinct(parts), nil
}

func splitOutsideBraces(text string) []string {
	var parts []string
	start, inside := 0, false
	for i, letter := range text {
		if letter == ',' && !inside {
			parts, start = append(parts, text[start:i]), i+1
		}
		inside = letter == '{' || inside && letter != '}'
	}
	return append(parts, text[start:])
}

// braceItem yields the numbers of a range such as 01..12, or else the item itself.
func braceItem(item string) iter.Seq[string] {
	return func(yield func(string) bool) {
		from, to, _ := strings.Cut(item, "..")
		first, errFirst := strconv.ParseUint(from, 10, 63)
		last, errLast := strconv.ParseUint(to, 10, 63)
		if errFirst != nil || errLast != nil || first > last {
			yield(item)
			return
		}
		width := 0
		if len(from) > 1 && from[0] == '0' {
			width = len(from)
		}
		for n := first; n <= last && yield(fmt.Sprintf("%0*d", width, n)); n++ {
		}
	}
}

// parseTags returns the distinct tags in lower case. One item may itself be a list.
func parseTags(tags []string) ([]string, error) {
	return parseSelector(strings.Join(tags, ","))
}

func distinct(parts []string) []string {
	for i := range parts {
		parts[i] = strings.TrimSpace(parts[i])
	}
	slices.SortFunc(parts, CompareNames)
	return slices.DeleteFunc(slices.Compact(parts), func(part string) bool { return part == "" })
}
