//go:build real

package bench

import (
	"maps"
	"testing"

	"postern/engine/testbed"
)

func BenchmarkConfinedAndUnconfinedInTurn(b *testing.B) {
	agent := serve(b, distant(b, testbed.OpenSSH(b)))
	confined, unconfined := args{"command": "uname -r"}, args{"command": "sort /etc/hostname"}
	if got := agent.One("inspect", maps.Clone(confined)).Confined; got == nil || !*got {
		b.Fatal("the read was not confined, so no figure here would include that")
	}
	t := medians(21, 1, 0, succeeds(b, agent, "inspect", unconfined), succeeds(b, agent, "inspect", confined))
	atMost(b, "an unconfined read after a confined one, on a 40 ms link", ratio(t[0], roundTrip), "round trips", 1.1)
	atMost(b, "a confined read after an unconfined one", ratio(t[1], roundTrip), "round trips", 1.1)
}
