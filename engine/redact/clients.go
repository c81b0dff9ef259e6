package redact

import "bytes"

// clientKeywords are programs that take a password after a short option, as seen
// in commands, process lists and shell histories.
func clientKeywords() []keyword {
	after := func(option string) func(*scan, int, int) {
		return func(s *scan, _, end int) { s.findClientPassword(end, option) }
	}
	return []keyword{
		{"mysql", after(" -p")}, {"mariadb", after(" -p")},
		{"redis-cli", after(" -a ")}, {"valkey-cli", after(" -a ")}, {"sshpass", after(" -p ")},
		{"curl", after(" -u ")}, {"curl", after(" --user ")},
	}
}

func (s *scan) findClientPassword(name int, option string) {
	const longestCommand = 400
	end := s.skip(name, isLetter) // mysqldump, mysqladmin
	command := s.text[end:min(s.line.end, end+longestCommand)]
	if stop := bytes.IndexAny(command, "|;&"); stop >= 0 {
		command = command[:stop]
	}
	at := bytes.Index(command, []byte(option))
	if at < 0 || s.at(end) != ' ' {
		return
	}
	start := end + at + len(option)
	value := s.word(start)
	if option[2] == 'u' || option[2] == '-' { // user:password
		colon := bytes.IndexByte(s.text[value.start:value.end], ':')
		if colon < 0 {
			return
		}
		value.start += colon + 1
	} else if option == " -p" && isDigit(s.at(start)) && bytes.IndexByte(s.text[value.start:value.end], ':') >= 0 {
		return // docker run --name mysql -p3306:3306
	}
	if value.start < value.end {
		s.addValue(value.start, value.end, "password")
	}
}

// word is the shell word at an offset, less its quotes.
func (s *scan) word(start int) span {
	quote := s.at(start)
	if !isQuote(quote) {
		return span{start: start, end: s.skip(start, func(b byte) bool { return b > ' ' && !isQuote(b) })}
	}
	return span{start: start + 1, end: s.skip(start+1, func(b byte) bool { return b != quote && b != '\n' })}
}
