package redact

import (
	"bytes"
	"encoding/base64"
	"slices"
	"strings"
)

func settingKeywords() []keyword {
	list := []keyword{
		{"://", (*scan).findURLPassword},
		{"authorization", (*scan).findAuthorization},
		{"bearer ", func(s *scan, _, end int) { s.findCredential(end, 20) }},
		{"identified by", func(s *scan, _, end int) { s.findValue(s.skip(end, isBlank), "password", afterSpace) }},
	}
	for _, ending := range strings.Fields("pass passwd password passphrase pwd psk secret token key key_base key-data auth") {
		list = append(list, keyword{ending, (*scan).findSetting})
	}
	for _, part := range strings.Fields("pass secret token _key _pw _auth") {
		list = append(list, keyword{part, (*scan).findVariable})
	}
	list = append(list, keyword{"auth", (*scan).findEncodedLogin})
	return list
}

// secretKind says what a setting with this name holds, or "" if it is no secret.
func secretKind(name []byte) string {
	plain := strings.Map(func(r rune) rune {
		if !isAlnum(byte(r)) {
			return -1
		}
		return r | 0x20
	}, string(name))
	ends := func(endings ...string) bool {
		return slices.ContainsFunc(endings, func(ending string) bool { return strings.HasSuffix(plain, ending) })
	}
	switch {
	case ends("nopasswd", "oldpwd", "bypass", "compass", "proxypass", "fastcgipass", "uwsgipass", "grpcpass", "askpass", "pullsecret", "usingpassword"):
		return ""
	case ends("password", "passwd", "passphrase", "requirepass", "masterauth", "sshpass"), ends("pass", "pwd") && len(plain) > 4, string(name) == "Pwd":
		return "password"
	case ends("token") && !ends("pagetoken", "nexttoken", "continuationtoken"):
		return "token"
	case ends("secret", "psk", "secretkeybase", "clientkeydata", "apikey", "appkey", "accesskey", "secretkey", "privatekey", "presharedkey",
		"authkey", "masterkey", "encryptionkey", "signingkey", "licensekey", "accountkey", "clientkey", "adminkey", "servicekey"):
		return "secret"
	}
	return ""
}

// style is how a value is set off from its name.
type style int

const (
	afterEquals style = iota
	afterColon
	afterSpace // only a quoted value counts
	afterFlag
)

func (s *scan) findSetting(start, end int) {
	if isNameByte(s.at(end)) || start < s.settled {
		return
	}
	nameStart := s.back(start, isNameByte)
	name, before := s.text[nameStart:end], s.at(nameStart-1)
	next := s.skip(end, func(b byte) bool { return isQuote(b) || b == '\\' || b == ']' })
	quotedName := next > end
	next = s.skip(next, isBlank)

	var how style
	switch b := s.at(next); {
	case b == '=' && s.at(next+1) != '=', b == ':' && s.at(next+1) == '=':
		next = s.skip(next, func(b byte) bool { return b == ':' }) + 1
		if s.at(next) == '>' {
			next++
		}
	case b == ':' && s.at(next+1) != ':' && before != '/' && string(name) != "passwd": // not a file's or a program's name
		next, how = next+1, afterColon
	case b == '>' && before == '<':
		if end := s.skip(next, func(b byte) bool { return b != '<' && b != '\n' }); s.at(end+1) == '/' && end > next+1 && secretKind(name) != "" {
			s.addValue(next+1, end, secretKind(name))
		}
		return
	case b == ',' && quotedName && s.at(nameStart-2) == '(': // define('DB_PASSWORD', '...')
		next, how = next+1, afterSpace
	case next > end && !quotedName && (bytes.HasPrefix(name, []byte("--")) && s.at(next) != '-' ||
		hasPrefixFold(name, "requirepass") || hasPrefixFold(name, "masterauth")):
		how = afterFlag
	case next > end && !quotedName && string(name) == "PASSWORD":
		how = afterSpace
	default:
		return
	}
	kind := secretKind(name)
	if kind == "" {
		return
	}
	value := s.skip(next, isBlank)
	if how == afterEquals && value > next && !isBlank(s.at(end)) && !quotedName {
		return // `PASSWORD= command`
	}
	if s.startsLine(nameStart) && (how == afterEquals || how == afterColon) && !isQuote(s.at(value)) && !isQuote(before) {
		s.findConfigValue(value, kind)
	} else {
		s.findValue(value, kind, how)
	}
}

// findVariable takes an environment variable whose name only suggests a secret, such as JWT_SECRET_PROD or
// STRIPE_KEY, if its value looks like one too.
func (s *scan) findVariable(start, end int) {
	const shortest, longestSuffix = 8, 40
	inName := func(b byte) bool { return isUpper(b) || isDigit(b) || b == '_' }
	for limit := end + longestSuffix; end < limit && inName(s.at(end)); {
		end++
	}
	if s.at(end) != '=' || start < s.settled {
		return
	}
	name := s.text[s.back(end, inName):end]
	words := strings.FieldsFunc(string(name), func(r rune) bool { return !isUpper(byte(r)) })
	if len(words) == 0 || secretKind(name) != "" || !suggestsSecret(words) {
		return
	}
	from := end + 1
	if isQuote(s.at(from)) {
		from++
	}
	value := s.text[from:s.skip(from, func(b byte) bool { return b > ' ' && !isQuote(b) && b != '\\' })]
	s.settled = from + len(value)
	if len(value) >= shortest && slices.ContainsFunc(value, isDigit) && slices.ContainsFunc(value, isLetter) && !bytes.Contains(value, []byte("://")) {
		s.addValue(from, from+len(value), "secret")
	}
}

func suggestsSecret(words []string) bool {
	among := func(list string) func(string) bool {
		return func(word string) bool { return strings.Contains(" "+list+" ", " "+word+" ") }
	}
	describes := among("PUBLIC PUB GPG CACHE ID NAME FILE PATH DIR URL ARN HOST USER TYPE VERSION ALGORITHM ENCRYPTION METHOD TTL")
	return !slices.ContainsFunc(words, describes) &&
		(slices.ContainsFunc(words, among("PASSWORD PASSWD PASS SECRET TOKEN")) || among("KEY PW AUTH")(words[len(words)-1]))
}

// findEncodedLogin masks the base64 of user:password that Docker and npm keep under the name auth.
func (s *scan) findEncodedLogin(_, end int) {
	from := s.skip(end, func(b byte) bool { return isQuote(b) || isBlank(b) || b == ':' || b == '=' || b == '\\' })
	if !bytes.ContainsAny(s.text[end:from], ":=") || from < s.settled {
		return
	}
	const longest = 4096
	value := s.text[from:min(from+longest, len(s.text))]
	if n := slices.IndexFunc(value, func(b byte) bool { return !isBase64Byte(b) }); n >= 0 {
		value = value[:n]
	}
	login, err := base64.StdEncoding.AppendDecode(nil, value)
	if err == nil && bytes.IndexByte(login, ':') > 0 && !slices.ContainsFunc(login, func(b byte) bool { return b < ' ' || b > '~' }) {
		s.add(from, from+len(value), "password")
	}
}

// startsLine allows for indentation, comment signs, line numbers, grep's file names and "export".
func (s *scan) startsLine(at int) bool {
	const longestPrefix = 200
	if at-s.line.start > longestPrefix {
		return false
	}
	prefix := bytes.TrimSuffix(s.text[s.line.start:at], []byte("export "))
	if i := bytes.LastIndexByte(prefix, ':'); i >= 0 && !isBlank(prefix[min(i+1, len(prefix)-1)]) && !bytes.ContainsRune(prefix[:i], ' ') {
		prefix = prefix[i+1:]
	}
	return !slices.ContainsFunc(prefix, isLetter)
}

// findConfigValue masks up to the end of the line, where a configuration file's
// value ends, unless further settings or a comment follow.
func (s *scan) findConfigValue(start int, kind string) {
	value := s.text[start:s.line.end]
	for i := 0; i < len(value); i++ {
		if b := value[i]; b == 0 || isBlank(b) && (s.at(start+i+1) == '#' || s.at(s.skip(start+i+1, isNameByte)) == '=' && isLetter(s.at(start+i+1))) {
			value = value[:i]
		}
	}
	s.addValue(start, start+len(bytes.TrimRight(value, " \t\r")), kind)
}

func (s *scan) findValue(start int, kind string, how style) {
	opening := start
	if s.at(start) == '\\' && isQuote(s.at(start+1)) { // quotes inside a JSON string
		opening++
	}
	if quote := s.at(opening); isQuote(quote) && (how != afterEquals || !s.closesString(opening)) {
		end := opening + 1
		for end < s.line.end && !bytes.HasPrefix(s.text[end:], s.text[start:opening+1]) {
			if end++; s.text[end-1] == '\\' && opening == start {
				end++
			}
		}
		s.addValue(opening+1, min(end, s.line.end), kind)
		return
	}
	inQuery := bytes.ContainsRune([]byte("?&;"), rune(s.at(s.back(s.back(start, func(b byte) bool { return b == '=' }), isNameByte)-1)))
	end := s.skip(start, func(b byte) bool {
		return b > ' ' && !isQuote(b) && (!inQuery || b != '&' && b != ';')
	})
	value := bytes.TrimRight(s.text[start:end], `,;)}\`)
	// In a sentence, "token: expired" sets nothing.
	if how != afterSpace && (how != afterColon && how != afterFlag || slices.ContainsFunc(value, func(b byte) bool { return !isLetter(b) && b != '.' }) ||
		how == afterFlag && kind == "password" && slices.ContainsFunc(value, isLower)) {
		s.addValue(start, start+len(value), kind)
	}
}

// closesString tells "PASSWORD=", an empty setting in quotes, from PASSWORD="...".
func (s *scan) closesString(quote int) bool {
	return s.at(s.back(quote-1, isNameByte)-1) == s.text[quote] && s.at(quote-1) == '='
}

var notSecrets = strings.Fields("true false yes no on off null none nil ~ | |- > >- { [ {} [] required optional <none> <nil> (none)")

// addValue masks a setting's value, unless that only refers to the secret or says that there is none.
func (s *scan) addValue(start, end int, kind string) {
	value := s.text[start:end]
	s.settled = end
	const longestNonSecret, shortestToken = 8, 6
	switch {
	case len(value) <= longestNonSecret && slices.Contains(notSecrets, strings.ToLower(string(value))):
	case kind != "password" && len(value) < shortestToken:
	case len(bytes.Trim(value, "*")) == 0:
	case isReference(value):
	default:
		s.add(start, end, kind)
	}
}

func isReference(value []byte) bool {
	for _, pair := range [][2]string{{"${", "}"}, {"$(", ")"}, {"{{", "}}"}, {"<", ">"}} {
		if bytes.HasPrefix(value, []byte(pair[0])) && bytes.HasSuffix(value, []byte(pair[1])) && !bytes.Contains(value, []byte(":-")) {
			return true
		}
	}
	if value[0] == '$' {
		return !slices.ContainsFunc(value[1:], func(b byte) bool { return !isUpper(b) && b != '_' })
	}
	return slices.ContainsFunc(strings.Fields("/etc/ /run/ /var/ /home/ /root/ /opt/ /srv/ /usr/ /tmp/ ./ ~/"), func(root string) bool {
		return bytes.HasPrefix(value, []byte(root))
	})
}

// findURLPassword masks what lies between "://user:" and the host's "@".
func (s *scan) findURLPassword(_, start int) {
	end := s.skip(start, func(b byte) bool { return b > ' ' && b != '/' && !isQuote(b) })
	// A generated password often has a slash in it, which nobody escapes. What follows the colon is then no port.
	if _, port, ok := bytes.Cut(s.text[start:end], []byte(":")); ok && s.at(end) == '/' && s.at(start) != '[' && len(port) > 0 &&
		isBase64Byte(port[0]) && slices.ContainsFunc(port, isLetter) && !bytes.Contains(s.text[start:end], []byte("@")) {
		if further := s.skip(end, isBase64Byte); s.at(further) == '@' {
			end = further + 1
		}
	}
	authority := s.text[start:end]
	colon, at := bytes.IndexByte(authority, ':'), bytes.LastIndexByte(authority, '@')
	if colon >= 0 && colon+1 < at && !bytes.ContainsAny(authority[:colon], "?#,[") && !isReference(authority[colon+1:at]) {
		s.add(start+colon+1, start+at, "password")
	}
}

func (s *scan) findAuthorization(_, end int) {
	scheme := s.skip(end, func(b byte) bool { return isQuote(b) || isBlank(b) || b == ':' || b == '=' || b == '\\' })
	for _, name := range []string{"basic ", "bearer ", "token "} {
		if hasPrefixFold(s.text[scheme:], name) && bytes.ContainsAny(s.text[end:scheme], ":=") {
			s.findCredential(scheme+len(name), 6)
		}
	}
}

func (s *scan) findCredential(start, shortest int) {
	if end := s.skip(start, isTokenByte); end-start >= shortest {
		s.add(start, end, "token")
	}
}
