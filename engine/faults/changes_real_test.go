//go:build real

package faults

import (
	"bytes"
	"encoding/json"
	"regexp"
	"strings"

	"postern/engine/audit"
	"postern/engine/result"
	"postern/engine/testagent"
)

// change is what postern said of a change on one server, to be held against what the host shows in the end.
type change struct {
	*errand
	server  string
	answer  result.Entry
	entered bool   // it appends its nonce to the ledger
	digest  string // of the file that it makes, if any
}

func (e *errand) note(c change) {
	c.errand, c.answer.Stdout = e, c.answer.Stdout[:min(len(c.answer.Stdout), 200)]
	e.mu.Lock()
	defer e.mu.Unlock()
	e.changes = append(e.changes, c)
}

type place struct{ server, nonce string }

func (r *run) examineChanges() {
	entries, digests := map[place]int{}, map[place]string{}
	for _, server := range accounts {
		for _, nonce := range strings.Fields(r.host.Root(r.t, "cat /home/"+server+"/ledger")) {
			entries[place{server, nonce}]++
		}
		for line := range strings.Lines(r.host.Root(r.t, "cd /home/"+server+"/made; ls | xargs -r sha256sum")) {
			sum, nonce, _ := strings.Cut(strings.TrimSpace(line), "  ")
			digests[place{server, nonce}] = sum
		}
	}
	allowed := r.allowedInTrail()
	for _, c := range r.changes {
		at := place{c.server, c.nonce}
		c.examine(entries[at], digests[at], allowed[at])
		delete(entries, at)
		delete(digests, at)
	}
	if len(entries)+len(digests) > 0 {
		r.t.Errorf("changes on servers that they were not sent to: %v %v", entries, digests)
	}
}

func (c change) examine(entries int, digest string, recorded bool) {
	ran, status := entries > 0 || digest != "", c.answer.Status
	if ran {
		c.count("changes that ran")
	}
	switch {
	case entries > 1:
		c.failf("ran %d times: %s", entries, brief(c.answer))
	case digest != "" && digest != c.digest:
		c.failf("its file is not whole: %s", brief(c.answer))
	case (status == result.OK || status == result.Failed) && (c.entered && entries == 0 || digest != c.digest):
		c.failf("false success: it never ran: %s", brief(c.answer))
	case ran && (status == result.Unreachable || status == result.Skipped || status == result.Denied):
		c.failf("it ran, yet postern said %s", brief(c.answer))
	case ran && !recorded:
		c.failf("it ran without an audit record: %s", brief(c.answer))
	}
}

// allowedInTrail verifies the chain, and returns the changes that it allowed.
func (r *run) allowedInTrail() map[place]bool {
	if output, err := testagent.Command(r.program, r.registry, r.state, "audit", "verify").CombinedOutput(); err != nil {
		r.t.Errorf("the audit chain: %v: %s", err, output)
	}
	output, err := testagent.Command(r.program, r.registry, r.state, "audit", "--json", "--last", "0", "--kind", "decision").Output()
	must(r.t, err)
	allowed, nonce := map[place]bool{}, regexp.MustCompile(`\b[nc]\d{6,}\b`)
	for line := range bytes.Lines(output) {
		var record audit.Record
		must(r.t, json.Unmarshal(line, &record))
		for _, verdict := range record.Decision.Verdicts {
			if verdict.Verdict == "allow" && verdict.Effect != "read" {
				allowed[place{verdict.Server, string(nonce.Find(record.Decision.Arguments))}] = true
			}
		}
	}
	return allowed
}
