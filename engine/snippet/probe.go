package snippet

import "strings"

// readProbe reads text that goes to a socket as it is. Whatever listens there, the status requests of HAProxy,
// memcached, ZooKeeper and Redis are either answered or not understood.
func readProbe(r *report, text string) {
	for line := range strings.Lines(text) {
		line = strings.TrimRight(line, "\r\n")
		words := strings.Fields(lowerASCII(line))
		switch {
		case !madeOf(line, " ./-"):
		case len(words) == 0,
			len(words) == 1 && listed(words[0], "q quit help ping info version stats stat ruok mntr srvr"),
			len(words) == 2 && words[0] == "stats" && listed(words[1], "items slabs settings conns"),
			len(words) > 1 && words[0] == "show" && listed(words[1], "stat info servers backend sess errors pools table peers version"):
			continue
		}
		r.changes("%s is not a known status request", excerpt(line))
		return
	}
}
