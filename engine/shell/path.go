package shell

import (
	"slices"
	"strings"
)

// appendPaths adds an action like proto for each path that the word can name.
func (s scope) appendPaths(actions []Action, proto Action, word arg) []Action {
	if word.has(piped) || word.is("") {
		return actions
	}
	proto.Span = word.span
	for _, place := range s.destinations(word.value) {
		proto.Path, proto.PathKnown = place.text, place.known() && place.text[0] != '.'
		action := proto
		if action.Kind == KindWrite && isBlockDevice(action.Path) {
			action.Kind = KindFormat
		}
		if action.Kind != KindList && reachesProcesses(action) {
			s.facts.Private = true
		}
		s.notePath(action)
		actions = append(actions, action)
	}
	return actions
}

// appendOutput is appendPaths for a file that is opened and written. It compares the word as it is, because
// cleaning "link/../dev/null" could give the wrong file.
func (s scope) appendOutput(actions []Action, word arg) []Action {
	if word.known() {
		switch word.text {
		case "/dev/null", "/dev/tty":
			return actions
		case "/dev/stdout", "/dev/stderr", "/dev/fd/1", "/dev/fd/2":
			s.reopensOutput = new(word.span)
			return actions
		}
	}
	return s.appendPaths(actions, Action{Kind: KindWrite, Command: -1}, word)
}

func isBlockDevice(path string) bool {
	name, ok := strings.CutPrefix(path, "/dev/")
	return ok && slices.ContainsFunc([]string{"sd", "hd", "vd", "xvd", "nvme", "mmcblk", "md", "dm-", "mapper/", "disk", "loop", "nbd", "rbd", "zvol/", "block/", "root", "*", "$"},
		func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}

// reachesProcesses reports whether the path could be one of a shell's descriptors, or its memory.
func reachesProcesses(action Action) bool {
	top, rest, _ := strings.Cut(strings.TrimPrefix(action.Path, "/"), "/")
	switch {
	case action.Path[0] != '/':
		return action.Path[0] == '$'
	case top == "":
		return action.Recursive
	case top == "dev":
		return strings.HasPrefix(rest, "fd") || strings.ContainsAny(rest, "*?[$")
	case top == "proc":
		return action.Recursive && rest == "" || rest != "" && (!isLetter(rest[0]) || strings.Contains(rest, "self"))
	}
	return strings.ContainsAny(top, "*?[$")
}

// destinations gives the cleaned paths that a word names, one for each possible working directory. Here a leading
// "~" is always a home, and a leading "." a directory that is not known.
func (s scope) destinations(word value) (places []value) {
	text, traits := word.text, word.traits&holed
	if word.has(homed) || strings.HasPrefix(text, "/") || word.prefix == 0 && strings.HasPrefix(text, "${") {
		return cleaned(nil, text, traits)
	}
	for _, dir := range s.shell.get(cwdKey) {
		if !strings.ContainsAny(dir.text[:1], "/~") {
			dir = unknownDir[0]
		}
		s.spend((len(dir.text) + len(text)) / bytesPerUnit)
		places = cleaned(places, dir.text+"/"+text, traits|dir.traits&holed)
	}
	return places
}

// cleaned adds path to places without its "." and ".." steps. A step back is never taken over an unknown part, and
// one out of a home could lead to /home or, for root, to /.
func cleaned(places []value, path string, t traits) []value {
	if strings.Contains(path, "/.") || strings.Contains(path, "//") || strings.HasSuffix(path, "/") {
		names := strings.Split(path, "/")
		kept := names[:1:1]
		for i, name := range names[1:] {
			last := kept[len(kept)-1]
			switch {
			case name == "" || name == ".":
			case name != ".." || last == ".." || last == "." || strings.Contains(last, "${"):
				kept = append(kept, name)
			case len(kept) > 1:
				kept = kept[:len(kept)-1]
			case strings.HasPrefix(last, "~"):
				rest := strings.Join(names[i+2:], "/")
				return cleaned(cleaned(places, "/home/"+rest, holed), "/"+rest, holed)
			}
		}
		switch bare := strings.HasSuffix(path, "/") && kept[0] == UnknownPart; {
		case len(kept) == 1 && (kept[0] == "" || bare):
			path = kept[0] + "/" // "$dir/" is the root when the variable is empty
		default:
			path = strings.Join(kept, "/")
		}
	}
	place := value{text: path, traits: t}
	if t == 0 {
		place = literal(path)
	}
	if slices.Contains(places, place) {
		return places
	}
	return append(places, place)
}
