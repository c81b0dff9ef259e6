//go:build real

package bench

import (
	"strconv"
	"strings"
	"testing"
	"time"

	"postern/engine/testbed"
)

func BenchmarkJobs(b *testing.B) {
	host := testbed.OpenSSH(b)
	agent := serve(b, distant(b, host))
	// The host's clock is this machine's, so the job can say when it ended.
	var delays []time.Duration
	for range 9 {
		job := agent.One("exec", args{"command": "touch stamp; sleep 0.$((500 + RANDOM % 100)); date +%s%N", "detach": true}).Job
		got := agent.One("job", args{"id": job})
		ended, err := strconv.ParseInt(strings.TrimSpace(got.Stdout), 10, 64)
		must(b, err)
		delays = append(delays, time.Since(time.Unix(0, ended)))
	}
	atMost(b, "job wait, from the job's end", ms(median(delays)), "ms", ms(roundTrip)+50)
}
