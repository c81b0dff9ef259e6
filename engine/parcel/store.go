// Package parcel keeps the files that pass between a gateway's callers and their servers, and serves the links by
// which callers fetch and send them. A parcel is one file or tree. It belongs to one caller, appears whole or not at
// all, never changes, and expires.
//
// All that is known of a parcel is in its folder, so links outlive a restart and replicas can share a volume:
//
//	DIR/caller-HASH/ID/label.json, files/NAME   a parcel
//	DIR/caller-HASH/ID.open/label.json          an upload link that is yet to be used
//	DIR/caller-HASH/RANDOM.part/                something being written, or removed
package parcel

import (
	"crypto/rand"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"
)

const (
	// SweepEvery is how often Sweep must be called, since it also marks what this process is using.
	SweepEvery = 30 * time.Second
	// abandonedAfter is how long a folder goes unmarked before its process is taken for dead.
	abandonedAfter = 4 * SweepEvery

	ownerPrefix, ownerDigits = "caller-", 32
	openSuffix, partSuffix   = ".open", ".part"
	labelFile, contentFolder = "label.json", "files"
)

// Store is a process's share in the parcels. The zero value is ready, and it is safe for concurrent use.
type Store struct {
	mu      sync.Mutex
	ledgers map[string]*ledger // by the owner's folder
	held    map[string]int     // folders in use
}

// label describes a parcel.
type label struct {
	Name    string    `json:"name"`
	Server  string    `json:"server,omitempty"` // that a download came from; an upload has none
	Cost    int64     `json:"cost"`             // against the quota
	SHA256  string    `json:"sha256,omitempty"` // of an upload's request body
	Expires time.Time `json:"expires"`
}

func readLabel(dir string) (l label, live bool) {
	data, err := os.ReadFile(filepath.Join(dir, labelFile))
	if err != nil || json.Unmarshal(data, &l) != nil {
		return label{}, false
	}
	return l, time.Now().Before(l.Expires)
}

// Sweep removes from dir what has expired, and what a process that died left there.
func (s *Store) Sweep(dir string) {
	s.mu.Lock()
	for folder := range s.held {
		mark(folder)
	}
	s.mu.Unlock()
	owners, _ := os.ReadDir(dir) // which is missing until the first parcel
	for _, owner := range owners {
		if digits, ours := strings.CutPrefix(owner.Name(), ownerPrefix); ours && len(digits) == ownerDigits {
			s.survey(filepath.Join(dir, owner.Name()))
		}
	}
}

// survey brings an owner's ledger up to date with the disk, which other replicas may have changed.
func (s *Store) survey(owner string) *ledger {
	l := s.ledgerOf(owner)
	l.mu.Lock()
	defer l.mu.Unlock()
	l.stored = usage{}
	entries, _ := os.ReadDir(owner)
	for _, entry := range entries {
		dir := filepath.Join(owner, entry.Name())
		label, live := readLabel(dir)
		part := strings.HasSuffix(dir, partSuffix)
		info, err := entry.Info()
		switch {
		case err != nil:
		case (part || !live) && time.Since(info.ModTime()) > abandonedAfter:
			remove(dir)
		case !part:
			l.stored.add(usage{label.Cost, 1})
		}
	}
	return l
}

func (s *Store) ledgerOf(owner string) *ledger {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.ledgers == nil {
		s.ledgers, s.held = map[string]*ledger{}, map[string]int{}
	}
	if s.ledgers[owner] == nil {
		s.ledgers[owner] = &ledger{}
	}
	return s.ledgers[owner]
}

// hold keeps every replica's sweep from a folder until release is called.
func (s *Store) hold(dir string) (release func()) {
	mark(dir)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.held[dir]++
	return sync.OnceFunc(func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		if s.held[dir]--; s.held[dir] == 0 {
			delete(s.held, dir)
		}
	})
}

func mark(dir string) { _ = os.Chtimes(dir, time.Time{}, time.Now()) } // it may have been deleted

// remove takes a folder's name away first, so that nobody finds half of it. Of several who try, one is told true.
func remove(dir string) bool {
	doomed := newPart(filepath.Dir(dir))
	if os.Rename(dir, doomed) != nil {
		return false
	}
	_ = os.RemoveAll(doomed) // or else a later sweep does
	return true
}

func newPart(owner string) string { return filepath.Join(owner, rand.Text()+partSuffix) }
