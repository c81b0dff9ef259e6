package snippet

import "strings"

// eachName calls visit with each name in a jq or yq filter that is not a field,
// a variable or a key, and with the text after it. Strings and comments are
// searched too: interpolation puts code in the former, and versions of jq
// disagree on where the latter end.
func eachName(text string, visit func(name string, after cursor)) {
	c := cursor{text: text}
	for !c.done() {
		before := c.while(func(b byte) bool { return !isNameByte(b) })
		name := c.while(isNameByte)
		field := strings.HasSuffix(before, ".") && !strings.HasSuffix(before, "..")
		if strings.HasSuffix(before, "$") {
			name = "$" + name
		}
		after := c
		if after.skip(" \t\r\n"); !field {
			visit(name, after)
		}
	}
}

func (r *report) readsEnvironment(program string) {
	r.add(Finding{Kind: Reads, Path: "/proc/self/environ", Detail: program + " reads its environment"})
}

// readJq needs no parser: the language has no way to write or to run anything.
func readJq(r *report, text string) {
	// Modules can only be named at the start of a filter, where a comment may come first.
	start := cursor{text: strings.TrimSpace(text)}
	mayImport := start.peek(0) == '#' || listed(start.while(isNameByte), "module import include")
	eachName(text, func(name string, after cursor) {
		switch {
		case mayImport && listed(name, "import include") && oneOf(after.peek(0), `"#@`):
			r.hidden("jq's %s reads a file from a search path that the filter can set", name)
		case name == "$ENV", name == "env" && !oneOf(after.peek(0), `:"=`):
			r.readsEnvironment("jq")
		}
	})
}

// readYq reads a filter of either yq: the one written in Go, or the one that wraps jq.
func readYq(r *report, text string) {
	readJq(r, text)
	// The Go one needs no space between operators, so these count inside a longer word too.
	eachName(text, func(name string, after cursor) {
		for _, operator := range []string{"load", "eval", "system"} {
			if strings.Contains(name, operator) && oneOf(after.peek(0), "(#") {
				r.hidden("yq's %.40s reads a file or runs text that is chosen at run time", name)
			}
		}
	})
}

// readDc looks for dc's one way out: ! runs a command unless a comparison follows.
func readDc(r *report, text string) {
	for i := range len(text) {
		if text[i] == '?' || text[i] == '!' && (i+1 == len(text) || !oneOf(text[i+1], "<>=")) {
			r.hidden("dc's ! and ? can run a shell command")
			return
		}
	}
}
