package redact

import (
	"bytes"
	"regexp"
	"strings"
	"sync"
)

const hashKind = "password-hash"

// hashKeywords are the password hashes that name their scheme. The name stays, so that a weak one can still be seen.
// In a pattern, $ is a field's separator, also as a shell or Compose escapes it, and # is a digit of crypt's base64.
func hashKeywords() (list []keyword) {
	const salt, base64 = `[^\s:\\\x24]{0,16}`, `[A-Za-z0-9+/]{16,}={0,2}`
	for _, scheme := range []struct{ starts, rest string }{
		{"$1 $apr1", `$(` + salt + `$#{22})`},
		{"$5", `$((?:rounds=\d+$)?` + salt + `$#{43})`},
		{"$6", `$((?:rounds=\d+$)?` + salt + `$#{86})`},
		{"$y $gy $7", `$((?:#+$){1,2}#{43})`},
		{"$2a $2b $2x $2y", `$(\d\d$#{53})`},
		{"$p $h", `$(#{31})`},
		{"$s", `$(#{52})`},
		{"$argon2 $scrypt $pbkdf2 pbkdf2_sha", `[\w-]*$((?:[\w=,+/.-]+$){2,3}[A-Za-z0-9+/.]{16,}={0,2})`},
		{"scram-sha-", `\d+$(\d+:[A-Za-z0-9+/=]+$` + base64 + `:` + base64 + `)`},
		{"{sha {ssha", `\d*\}(` + base64 + `)`},
		{"md5", `([0-9a-f]{32})`},            // PostgreSQL
		{"0x24412430", `([0-9A-Fa-f]{130})`}, // MySQL's caching_sha2_password, whose salt is not text
	} {
		pattern := sync.OnceValue(func() *regexp.Regexp {
			return regexp.MustCompile("^" + strings.NewReplacer("$", `(?:\\*\$){1,2}`, "#", "[./0-9A-Za-z]").Replace(scheme.rest))
		})
		for name := range strings.FieldsSeq(scheme.starts) {
			find := func(s *scan, start, _ int) { s.findHash(pattern(), start, start+len(name)) }
			if len(name) >= 3 {
				list = append(list, keyword{name, find})
			} else {
				list = append(list, keyword{name + "$", find}, keyword{name + `\`, find})
			}
		}
	}
	return list
}

func (s *scan) findHash(rest *regexp.Regexp, start, end int) {
	const shortest, longest = 16, 512
	if s.line.end-end < shortest || s.text[start] != '$' && s.followsWord(start) {
		return
	}
	match := rest.FindSubmatchIndex(s.text[end:min(s.line.end, end+longest)])
	if match != nil && !isAlnum(s.at(end+match[3])) {
		s.add(end+match[2], end+match[3], hashKind)
	}
}

// findMySQLHashes masks the 40 capital hex digits after a star. One character is too short for a keyword.
func (s *scan) findMySQLHashes() {
	const digits = 40
	for start := 0; ; {
		star := bytes.IndexByte(s.text[start:], '*')
		if star < 0 {
			return
		}
		start += star + 1
		end := s.skip(start, func(b byte) bool { return isDigit(b) || 'A' <= b && b <= 'F' })
		if end-start == digits && !isAlnum(s.at(end)) && !s.followsWord(start-1) {
			s.add(start, end, hashKind)
		}
	}
}

// followsWord reports whether a letter or digit comes just before, other than that of an escape such as \n.
func (s *scan) followsWord(at int) bool { return isAlnum(s.at(at-1)) && s.at(at-2) != '\\' }
