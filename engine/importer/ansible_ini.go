package importer

import (
	"errors"
	"strings"

	"postern/engine/datafile"
	"postern/engine/draft"
)

func (c *converter) readAnsibleINI(text string) {
	inv := newInventory(c)
	group, kind, number := inv.groups["ungrouped"], "hosts", 0
	for line := range strings.Lines(text) {
		number++
		if line = strings.TrimSpace(line); line == "" || line[0] == '#' || line[0] == ';' {
			continue
		}
		if name, suffix, ok := sectionHeader(line); ok {
			group, kind = inv.group(name, number), suffix
			group.defined = group.defined || kind != "vars"
			if !isGroupSection(kind) {
				c.report.Add(number, nil, "a section cannot end in %s; write [group], [group:vars] or [group:children]", datafile.Quote(":"+kind))
			}
			continue
		}
		switch kind {
		case "hosts":
			inv.readHostLine(line, number, group)
		case "children":
			inv.group(withoutComment(line), number).parents[group] = true
		case "vars":
			name, value, ok := strings.Cut(line, "=")
			if name = strings.TrimSpace(name); !ok || strings.ContainsAny(name, " \t") {
				c.report.Add(number, nil, "a line under [%s:vars] must be name=value; mend it", group.name)
				continue
			}
			inv.set(group.settings, name, draft.Value{Text: unquote(strings.TrimSpace(value)), At: c.at(number)})
		}
	}
	inv.finish()
}

// sectionHeader reads [name] or [name:kind]. A host line may start with a bracket too: [::1]:22.
func sectionHeader(line string) (name, kind string, ok bool) {
	inside, rest, closed := strings.Cut(line[1:], "]")
	rest = strings.TrimSpace(rest)
	if line[0] != '[' || !closed || strings.Count(inside, ":") > 1 || rest != "" && rest[0] != '#' && rest[0] != ';' {
		return "", "", false
	}
	name, kind, hasKind := strings.Cut(inside, ":")
	if !hasKind {
		kind = "hosts"
	}
	return strings.TrimSpace(name), strings.ToLower(strings.TrimSpace(kind)), true
}

func (inv *inventory) readHostLine(line string, number int, group *member) {
	words, err := splitWords(line)
	if err != nil {
		inv.report.Add(number, nil, "%v", err)
		return
	}
	own := settings{}
	for i, word := range words[1:] {
		name, value, ok := strings.Cut(word, "=")
		if !ok || name == "" {
			inv.report.Add(number, nil, "word %d of this host's line is not name=value; write no spaces around =, and put quotes around a value that has spaces", i+2)
			return
		}
		inv.set(own, name, draft.Value{Text: unquote(value), At: inv.at(number)})
	}
	inv.addHosts(words[0], number, group, own)
}

// unquote takes the quotes, or else a comment, off a value.
func unquote(value string) string {
	if value != "" && (value[0] == '"' || value[0] == '\'') {
		if length := quotedLength(value); length > 0 && withoutComment(" "+value[length:]) == "" {
			return strings.ReplaceAll(value[1:length-1], `\"`, `"`)
		}
	}
	return withoutComment(value)
}

// splitWords splits at spaces outside quotes, and stops at a comment, as Ansible does. Unlike a
// shell, it expands nothing.
func splitWords(line string) ([]string, error) {
	var words []string
	var word []byte
	var quote byte
	started := false
	for i := 0; i < len(line); i++ {
		switch letter := line[i]; {
		case letter == '\\' && i+1 < len(line) && (quote == 0 || quote == '"' && (line[i+1] == '"' || line[i+1] == '\\')):
			i++
			word, started = append(word, line[i]), true
		case quote != 0 && letter == quote:
			quote = 0
		case quote != 0:
			word = append(word, letter)
		case letter == '"' || letter == '\'':
			quote, started = letter, true
		case letter == '#' || letter == ';' && !started:
			i = len(line)
		case letter != ' ' && letter != '\t':
			word, started = append(word, letter), true
		case started:
			words, word, started = append(words, string(word)), nil, false
		}
	}
	if quote != 0 {
		return nil, errors.New("a quote is never closed; close it")
	}
	if started {
		words = append(words, string(word))
	}
	return words, nil
}
