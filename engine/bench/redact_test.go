//go:build real

package bench

import (
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"testing"

	"postern/engine/redact"
)

func BenchmarkRedaction(b *testing.B) {
	random := rand.New(rand.NewPCG(1, 2))
	var logs []byte
	for lines := []string{
		`10.0.%[1]d.7 - - [02/Jan/2027:10:15:32 +0000] "GET /api/v2/orders/%[2]d?page=2 HTTP/1.1" 200 5123 "https://shop.example/cart" "Mozilla/5.0 (X11; Linux x86_64)"`,
		`Jan  2 10:15:32 web-1 sshd[%[2]d]: Failed password for invalid user admin from 10.0.%[1]d.9 port 52144 ssh2`,
		`Jan  2 10:15:33 web-1 sshd[%[2]d]: Accepted publickey for deploy from 10.0.%[1]d.2 port 40022 ssh2`,
		`{"time":"2027-01-02T10:15:32Z","level":"info","msg":"cache miss","key":"user:%[1]d","trace":"%032[2]x","seconds":0.042}`,
		`2027-01-02 10:15:32.118 UTC [%[1]d] LOG:  duration: 1.207 ms  statement: SELECT * FROM accounts WHERE id = %[2]d`,
	}; len(logs) < 64<<20; {
		logs = fmt.Appendf(logs, lines[random.IntN(len(lines))]+"\n", random.IntN(256), random.Uint32())
	}
	t := medians(5, 1, 0, func() {
		w := redact.NewWriter(io.Discard)
		for chunk := range slices.Chunk(logs, 32<<10) {
			_, _ = w.Write(chunk)
		}
		if w.Close(); w.Masks() > 0 {
			b.Fatalf("%d masks in logs without secrets", w.Masks())
		}
	})
	atLeast(b, "redaction of mixed web, system, JSON and database logs", float64(len(logs))/1e6/t[0].Seconds(), "MB/s", 200)
}
