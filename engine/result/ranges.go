package result

import (
	"fmt"
	"strconv"
	"strings"
)

// shortestRun is the fewest names that read better as a range.
const shortestRun = 3

// Ranges lists names as a selector would, folding runs such as web-1, web-2 and
// web-3 into web-{1..3}.
func Ranges(names []string) string {
	var parts []string
	for len(names) > 0 {
		part, count := leadingRun(names)
		parts, names = append(parts, part), names[count:]
	}
	return strings.Join(parts, ",")
}

// leadingRun folds as many of the first names as it can, trying each number in
// the first name as the one that counts up.
func leadingRun(names []string) (string, int) {
	first := names[0]
	for start, end := 0, 0; start < len(first); start = max(end, start+1) {
		for end = start; end < len(first) && '0' <= first[end] && first[end] <= '9'; {
			end++
		}
		prefix, digits, suffix := first[:start], first[start:end], first[end:]
		number, err := strconv.Atoi(digits)
		if err != nil {
			continue
		}
		nth := func(n int) string { return fmt.Sprintf("%0*d", len(digits), number+n) }
		count := 1
		for count < len(names) && names[count] == prefix+nth(count)+suffix {
			count++
		}
		if count >= shortestRun {
			return prefix + "{" + digits + ".." + nth(count-1) + "}" + suffix, count
		}
	}
	return first, 1
}
