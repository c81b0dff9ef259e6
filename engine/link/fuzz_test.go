package link

import (
	"net"
	"strconv"
	"strings"
	"testing"
)

func FuzzADamagedKnownHostsLineHarmsNoOther(f *testing.F) {
	f.Add("@revoked |1|c2FsdA==|aGFzaA== ssh-ed25519 AAAA\n# note\n@cert-authority\n!a,*.b k")
	f.Fuzz(func(t *testing.T, before string) {
		lines := parseKnownHosts([]byte(before + "\n@revoked box kind key\n"))
		for _, line := range lines {
			line.names("box")
		}
		last := lines[len(lines)-1]
		if !last.names("box") || last.marker != markerRevoked || last.key != "kind key" || last.number != strings.Count(before, "\n")+2 {
			t.Errorf("got %+v", last)
		}
	})
}

func FuzzJumpHostsComeBack(f *testing.F) {
	f.Add("ssh://me@corp@[::1]:2222/")
	f.Add("gate")
	f.Fuzz(func(t *testing.T, spec string) {
		first, err := parseJump(spec)
		if err != nil || strings.ContainsAny(first.host, "[]") {
			return
		}
		again, err := parseJump("ssh://" + first.user + "@" + net.JoinHostPort(first.host, strconv.Itoa(max(first.port, 1))))
		if err != nil || again.user != first.user || again.host != first.host || again.port != max(first.port, 1) {
			t.Errorf("%+v came back as %+v, %v", first, again, err)
		}
	})
}
