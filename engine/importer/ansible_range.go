package importer

import (
	"errors"
	"fmt"
	"net/netip"
	"regexp"
	"strconv"
	"strings"
	"sync"
)

var (
	// A port follows a bracketed IPv6 address, or a name whose only colons are in ranges.
	hostWithPort = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^((?:[^:\[\]]|\[[^\]]*\])+):(\d+)$`)
	})
	errRange = errors.New("this host's range is not valid; write it as [1:20], [01:20], [1:20:2] or [a:f]")
)

// expandHosts returns the names that an Ansible host pattern stands for, and its port, if any.
func expandHosts(pattern string) (names []string, port string, err error) {
	const maxNameBytes = 255
	if len(pattern) > maxNameBytes {
		return nil, "", fmt.Errorf("this host's name is longer than %d bytes; shorten it", maxNameBytes)
	}
	if match := hostWithPort().FindStringSubmatch(pattern); match != nil {
		pattern, port = match[1], match[2]
	}
	if _, err := netip.ParseAddr(strings.Trim(pattern, "[]")); err == nil {
		return []string{strings.Trim(pattern, "[]")}, port, nil
	}
	names = []string{""}
	for pattern != "" {
		text, rest, hasRange := strings.Cut(pattern, "[")
		items := []string{""}
		if pattern = rest; hasRange {
			inside, after, closed := strings.Cut(rest, "]")
			if !closed {
				return nil, "", errors.New("a [ is never closed; close it")
			}
			if items, err = rangeItems(inside); err != nil {
				return nil, "", err
			}
			pattern = after
		}
		if len(names)*len(items) > maxServers {
			return nil, "", tooManyServers()
		}
		var longer []string
		for _, name := range names {
			for _, item := range items {
				longer = append(longer, name+text+item)
			}
		}
		names = longer
	}
	return names, port, nil
}

// rangeItems expands first:last or first:last:step, in numbers or letters.
func rangeItems(text string) ([]string, error) {
	const letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
	bounds := strings.Split(text, ":")
	if len(bounds) == 2 {
		bounds = append(bounds, "1")
	}
	if len(bounds) != 3 {
		return nil, errRange
	}
	from, to := bounds[0], bounds[1]
	step, err := strconv.ParseInt(bounds[2], 10, 32)
	if err != nil || step < 1 {
		return nil, errRange
	}
	first, last := int64(strings.Index(letters, from)), int64(strings.Index(letters, to))
	spell := func(n int64) string { return letters[n : n+1] }
	if len(from) != 1 || len(to) != 1 || first < 0 || last < 0 {
		width := 0
		if len(from) > 1 && from[0] == '0' {
			width = len(from)
		}
		var errFirst, errLast error
		first, errFirst = strconv.ParseInt("0"+from, 10, 32)
		last, errLast = strconv.ParseInt(to, 10, 32)
		if errFirst != nil || errLast != nil || width > 0 && width != len(to) {
			return nil, errRange
		}
		spell = func(n int64) string { return fmt.Sprintf("%0*d", width, n) }
	}
	if first > last {
		return nil, errRange
	}
	if (last-first)/step >= maxServers {
		return nil, tooManyServers()
	}
	var items []string
	for n := first; n <= last; n += step {
		items = append(items, spell(n))
	}
	return items, nil
}
