package importer

import (
	"cmp"
	"strings"

	"postern/engine/draft"
)

// readEnv reads a .env file, which describes one server with REMOTE_ or SSH_ variables, or two if
// both name a host and they differ.
func (c *converter) readEnv(text string) {
	fields := map[string]string{
		"HOST": "host", "USER": "user", "USERNAME": "user", "PORT": "port", "PATH": "cwd",
		"KEY_PATH": "identityFile", "KEY_FILE": "identityFile", "PRIVATE_KEY_PATH": "identityFile", "IDENTITY_FILE": "identityFile",
	}
	families := map[string]map[string]draft.Value{"REMOTE": {}, "SSH": {}}
	for _, variable := range c.parseEnv(text) {
		prefix, rest, _ := strings.Cut(strings.ToUpper(variable.name), "_")
		family, field := families[prefix], fields[rest]
		if family == nil || field == "" {
			c.skip(variable.At, variable.name)
			continue
		}
		if field == "identityFile" {
			variable.Text = strings.NewReplacer("$HOME/", "~/", "${HOME}/", "~/").Replace(variable.Text)
		}
		if earlier, ok := family[field]; ok && earlier.Text != variable.Text {
			c.Note(earlier.At, "this value was not carried over: line %d sets it again", variable.At.Line)
		}
		if family[field] = variable.Value; variable.Text == "" {
			delete(family, field)
		}
	}
	remote, ssh := families["REMOTE"], families["SSH"]
	if host := cmp.Or(remote["host"].Text, ssh["host"].Text); host == cmp.Or(ssh["host"].Text, host) {
		for field, value := range ssh {
			if own, ok := remote[field]; !ok {
				remote[field] = value
			} else if own.Text != value.Text {
				c.report.Add(value.At.Line, nil, "this gives another %s than line %d for the same host; remove one", field, own.At.Line)
			}
		}
		ssh = nil
	}
	for _, family := range []map[string]draft.Value{remote, ssh} {
		if host, ok := family["host"]; ok {
			entry := draft.NewEntry("", host.At)
			entry.Fields = family
			c.setHost(entry, host)
			entry.Name = entry.Fields["host"].Text
			c.addServer(entry)
		}
	}
}

type variable struct {
	name string
	draft.Value
}

// parseEnv reads NAME=value lines. A quoted value may span lines, as a private key does.
func (c *converter) parseEnv(text string) []variable {
	var variables []variable
	for number := 1; text != ""; number++ {
		line, rest, _ := strings.Cut(text, "\n")
		trimmed := strings.TrimSpace(line)
		match := assignmentLine().FindStringSubmatch(trimmed)
		if match == nil {
			if trimmed != "" && trimmed[0] != '#' {
				c.Note(c.at(number), "this line was not carried over: it is not of the form NAME=value")
			}
			text = rest
			continue
		}
		at, value := c.at(number), trimmed[len(match[0]):]
		if value != "" && (value[0] == '"' || value[0] == '\'') {
			start := strings.Index(line, trimmed) + len(match[0])
			length := quotedLength(text[start:])
			if length < 0 {
				c.report.Add(number, nil, "the quote that opens the value of %s is never closed; close it", match[1])
				return nil
			}
			value = text[start+1 : start+length-1]
			number += strings.Count(value, "\n")
			_, rest, _ = strings.Cut(text[start+length:], "\n")
		} else if strings.HasPrefix(value, "-----BEGIN") {
			// An unquoted key, whose last line could pass for a variable's name.
			key, after, _ := strings.Cut(text, "-----END")
			number += strings.Count(key, "\n")
			_, rest, _ = strings.Cut(after, "\n")
		} else {
			value = withoutComment(strings.TrimPrefix(trimmed, strings.TrimRight(match[0], " \t")))
		}
		variables = append(variables, variable{name: match[1], Value: draft.Value{Text: strings.TrimSpace(value), At: at}})
		text = rest
	}
	return variables
}

// quotedLength returns the length of the quoted text at the start, with its quotes, or -1.
func quotedLength(text string) int {
	for i := 1; i < len(text); i++ {
		switch {
		case text[i] == text[0]:
			return i + 1
		case text[i] == '\\' && text[0] == '"':
			i++
		}
	}
	return -1
}

// withoutComment cuts at a # that follows a space.
func withoutComment(text string) string {
	for i := 1; i < len(text); i++ {
		if text[i] == '#' && (text[i-1] == ' ' || text[i-1] == '\t') {
			return strings.TrimSpace(text[:i])
		}
	}
	return strings.TrimSpace(text)
}
