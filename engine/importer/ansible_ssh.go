package importer

import (
	"slices"
	"strings"

	"postern/engine/datafile"
	"postern/engine/draft"
)

// applySSHArguments carries over the jump host in a variable such as ansible_ssh_common_args. It
// reports false if the host is reached in a way that cannot be carried over: dialling its address
// directly might reach another machine.
func (inv *inventory) applySSHArguments(entry *draft.Entry, variable string, value draft.Value) bool {
	words, err := splitWords(value.Text)
	routed := err == nil && !strings.Contains(value.Text, "{{")
	for i := 0; routed && i < len(words); i++ {
		flag, argument := words[i], ""
		if len(flag) > 2 {
			flag, argument = flag[:2], flag[2:]
		} else if i+1 < len(words) && !strings.HasPrefix(words[i+1], "-") {
			i++
			argument = words[i]
		}
		if cut := strings.IndexAny(argument, "= "); flag == "-o" && cut > 0 {
			flag, argument = argument[:cut], strings.TrimLeft(argument[cut:], "= ")
		}
		switch {
		case flag == "-J" || strings.EqualFold(flag, "ProxyJump"):
			entry.Fields["jump"] = draft.Value{Text: argument, At: value.At}
		case strings.EqualFold(flag, "ProxyCommand"):
			hop := jumpIn(argument)
			entry.Fields["jump"], routed = draft.Value{Text: hop, At: value.At}, hop != ""
		case slices.Contains([]string{"-F", "-l", "-p"}, flag) || slices.Contains([]string{"hostname", "port", "user"}, strings.ToLower(flag)):
			routed = false
		default:
			inv.Note(value.At, "%s in %s was not carried over: put it in ssh_config if it is needed", datafile.Quote(flag), variable)
		}
	}
	if !routed {
		inv.Note(value.At, "%s was left out: %s reaches it in a way that cannot be carried over; add the server yourself, with jump or proxyCommand",
			datafile.Quote(entry.Name), variable)
	}
	return routed
}

// jumpIn returns the hop of a ProxyCommand that does no more than `ssh -W %h:%p hop`, or "".
func jumpIn(command string) string {
	words, err := splitWords(command)
	if err != nil || len(words) == 0 || words[0] != "ssh" {
		return ""
	}
	var hop, port string
	forwards := false
	for i := 1; i < len(words); i++ {
		switch word, last := words[i], i == len(words)-1; {
		case word == "-q":
		case word == "-W" && !last:
			i++
			forwards = words[i] == "%h:%p" || words[i] == "[%h]:%p"
		case word == "-p" && !last:
			i++
			port = ":" + words[i]
		case hop == "" && !strings.HasPrefix(word, "-"):
			hop = word
		default:
			return ""
		}
	}
	if !forwards || hop == "" {
		return ""
	}
	return hop + port
}
