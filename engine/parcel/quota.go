package parcel

import (
	"fmt"
	"net/http"
	"sync"

	"github.com/dustin/go-humanize"

	"postern/engine/localfs"
)

const (
	// mostLinks is twice the servers that one call may address by default.
	mostLinks = 1000
	// spareDisk stays free, since nothing runs once the audit trail cannot be written.
	spareDisk = 256 << 20
	// diskCheckEvery is how many bytes may be taken between looks at the disk.
	diskCheckEvery = 8 << 20
)

const makeRoom = "wait for earlier links to expire, or delete them with curl -X DELETE"

type usage struct {
	bytes int64
	links int
}

func (u *usage) add(more usage) { u.bytes, u.links = u.bytes+more.bytes, u.links+more.links }

// ledger is what one owner is using.
type ledger struct {
	mu      sync.Mutex
	stored  usage // as of the last survey, and what this process has published since
	pending usage // in this process's drafts
}

// quota is one draft's part of its owner's ledger. It is a localfs.Quota.
type quota struct {
	box *Box
	// These are guarded by the ledger's lock.
	taken     usage
	unchecked int64
}

func (b *Box) newQuota() (*quota, error) {
	l := b.ledger
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.stored.links+l.pending.links >= mostLinks {
		return nil, refusal{http.StatusTooManyRequests, fmt.Sprintf("you have %d links, which is the most; %s", mostLinks, makeRoom)}
	}
	l.pending.links++
	return &quota{box: b, taken: usage{links: 1}}, nil
}

func (q *quota) Fits(bytes int64) error {
	q.box.ledger.mu.Lock()
	defer q.box.ledger.mu.Unlock()
	return q.check(bytes, true)
}

func (q *quota) Take(bytes int64) error {
	l := q.box.ledger
	l.mu.Lock()
	defer l.mu.Unlock()
	if err := q.check(bytes, q.unchecked <= bytes); err != nil {
		return err
	}
	q.unchecked -= bytes
	q.taken.bytes += bytes
	l.pending.bytes += bytes
	return nil
}

func (q *quota) check(bytes int64, lookAtDisk bool) error {
	l, limits := q.box.ledger, q.box.settings
	used := l.stored.bytes + l.pending.bytes
	// A file of exactly a limit's size fits, although its entry counts too.
	if bytes > limits.LinkBytes+localfs.EntryBytes-q.taken.bytes {
		return refusal{http.StatusRequestEntityTooLarge, fmt.Sprintf(
			"a link carries at most %s; copy less at a time, or ask the operator to raise gateway.files.linkBytes", size(limits.LinkBytes))}
	}
	if bytes > limits.CallerBytes+localfs.EntryBytes-used {
		return refusal{http.StatusRequestEntityTooLarge, fmt.Sprintf(
			"this does not fit in the %s that you may keep on the gateway (gateway.files.callerBytes), of which your other links take %s; %s",
			size(limits.CallerBytes), size(used-q.taken.bytes), makeRoom)}
	}
	if lookAtDisk {
		if free, known := localfs.FreeBytes(q.box.dir); known && bytes > free-spareDisk {
			return refusal{http.StatusInsufficientStorage, "the gateway's disk is too full for this; " + makeRoom + ", or tell the operator"}
		}
		q.unchecked = diskCheckEvery
	}
	return nil
}

// giveBack is called with the ledger's lock held.
func (q *quota) giveBack() {
	q.box.ledger.pending.add(usage{-q.taken.bytes, -q.taken.links})
	q.taken = usage{}
}

func size(bytes int64) string { return humanize.IBytes(uint64(bytes)) }
