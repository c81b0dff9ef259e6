package redact

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/pelletier/go-toml/v2"
	"github.com/zricethezav/gitleaks/v8/config"
)

// shortestToken spares the patterns every ordinary word.
const shortestToken = 16

// format is a kind of token that can be told by its own shape.
type format struct {
	ID       string
	Regex    string
	Keywords []string

	pattern func() *regexp.Regexp
}

// unfit are rules that would match commit ids, public keys or ordinary base64, or
// that need more than one word to go by.
var unfit = strings.Fields(`sourcegraph-access-token square-access-token flutterwave-public-key facebook-access-token
	facebook-page-access-token private-key kubernetes-secret-yaml curl-auth-header curl-auth-user nuget-config-password
	freemius-secret-key sidekiq-sensitive-url`)

// tokenKeywords takes the formats from gitleaks' rules. Those that rest on a
// name beside the value are left to the settings. A pattern is compiled when
// its keyword is first seen.
func tokenKeywords() (list []keyword) {
	var rules struct{ Rules []*format }
	if err := toml.Unmarshal([]byte(config.DefaultConfig), &rules); err != nil {
		panic(err) // the text is compiled in
	}
	formats := append(rules.Rules,
		&format{ID: "tailscale-key", Regex: `tskey-[\w-]{16,}`, Keywords: []string{"tskey-"}},
		&format{ID: "api-key", Regex: `\bsk-(?:(?:ant|proj)-[\w-]{20,}|[A-Za-z0-9]{32,})`, Keywords: []string{"sk-"}},
	)
	for _, f := range formats {
		if slices.Contains(unfit, f.ID) || strings.Contains(f.Regex, `{0,50}?`) {
			continue
		}
		if f.ID == "jwt" {
			f.Keywords = []string{"eyj"}
		}
		f.pattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(f.Regex) })
		for _, text := range f.Keywords {
			if len(text) >= 3 {
				list = append(list, keyword{text, func(s *scan, start, _ int) { s.findToken(f, start, len(text)) }})
			}
		}
	}
	return list
}

// findToken tries a format on the word around one of its keywords, once.
func (s *scan) findToken(f *format, at, keywordLength int) {
	// A short keyword is a token's prefix. Inside a word, it is chance.
	const distinctive = 7
	if keywordLength < distinctive && isAlnum(s.text[at]) && s.followsWord(at) {
		return
	}
	if at >= s.token.end {
		s.token, s.tried = span{start: s.back(at, isTokenByte), end: s.skip(at, isTokenByte)}, s.tried[:0]
		if s.at(s.token.start-1) == '\\' { // the n of \n
			s.token.start++
		}
	}
	word := bytes.TrimRight(s.text[s.token.start:s.token.end], ".:")
	if s.token.end-at < shortestToken && keywordLength < distinctive && s.text[at] != '_' || slices.Contains(s.tried, f) {
		return
	}
	s.tried = append(s.tried, f)
	for _, match := range f.pattern().FindAllIndex(word, -1) {
		// Issuers lengthen their tokens sooner than patterns follow.
		s.add(s.token.start+match[0], s.skip(s.token.start+match[1], isWordByte), f.ID)
	}
}
