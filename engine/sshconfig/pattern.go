package sshconfig

import "strings"

// Matches reports whether name matches a list of OpenSSH patterns: at least one
// of them, and none that starts with "!".
func Matches(patterns []string, name string) bool {
	matched := false
	for _, pattern := range patterns {
		pattern, negated := strings.CutPrefix(pattern, "!")
		if matchesPattern(pattern, name) {
			if negated {
				return false
			}
			matched = true
		}
	}
	return matched
}

// matchesPattern knows "*" and "?" alone. path.Match will not do, because
// brackets are ordinary characters in "[host]:2222".
func matchesPattern(pattern, name string) bool {
	p, n := 0, 0
	star, resume := -1, 0
	for n < len(name) {
		switch {
		case p < len(pattern) && pattern[p] == '*':
			star, resume = p, n
			p++
		case p < len(pattern) && (pattern[p] == '?' || pattern[p] == name[n]):
			p++
			n++
		case star >= 0:
			resume++
			p, n = star+1, resume
		default:
			return false
		}
	}
	return strings.Trim(pattern[p:], "*") == ""
}
