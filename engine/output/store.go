// Package output captures what commands print in bounded memory, and keeps
// whatever a result cannot show in private files that expire.
package output

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"
)

const (
	// retention is how long a stored output stays.
	retention = 24 * time.Hour
	// callsKept is the store's size, counted in calls that used their whole allowance.
	callsKept = 8
	// pruneEvery spaces out the folder scans when many outputs are stored at once.
	pruneEvery = time.Second
)

// IDLength is the length of a stored output's id.
const IDLength = 11

// Store is the folder of stored outputs.
type Store struct {
	// OneOfSeveral says that a caller may bring an id that another replica gave out.
	OneOfSeveral bool

	dir string

	// These are set in a gateway caller's store.
	root    *Store
	sees    func(servers []string) bool
	sources string

	mu     sync.Mutex
	pruned time.Time
}

// NewStore keeps outputs under the state folder. It touches the disk only when used.
func NewStore(stateDir string) *Store {
	return &Store{dir: filepath.Join(stateDir, "output")}
}

// Path is the file that holds the output with this id.
func (s *Store) Path(id string) string { return filepath.Join(s.dir, id) }

// isID holds for what create makes, and so never for a path.
func isID(id string) bool {
	return len(id) == IDLength && id[0] == 'o' && strings.Trim(id, "abcdefghijklmnopqrstuvwxyz234567") == ""
}

// Has reports whether id, which may be any text, names a stored output.
func (s *Store) Has(id string) bool {
	if !isID(id) {
		return false
	}
	info, err := os.Lstat(s.Path(id))
	return err == nil && info.Mode().IsRegular() && s.mayShow(id)
}

// Open opens the output that a caller names.
func (s *Store) Open(id string) (*os.File, error) {
	if s.Has(id) {
		return os.Open(s.Path(id))
	}
	if isID(id) && s.root != nil && s.root.OneOfSeveral {
		return nil, fmt.Errorf("this replica of the gateway has no stored output with the id %q. An output stays for a day on the "+
			"replica that ran its command: ask again in case that one answers, or run the command again with less output", id)
	}
	return nil, fmt.Errorf("no stored output has the id %.40q; take it from the line that says what was cut. "+
		"Outputs go after a day or when the store is full, and then the command must be run again", id)
}

func (s *Store) create() (*os.File, error) {
	if err := os.MkdirAll(s.dir, 0o700); err != nil {
		return nil, err
	}
	id := "o" + strings.ToLower(rand.Text()[:IDLength-1])
	if err := s.noteSources(id); err != nil {
		return nil, err
	}
	return os.OpenFile(s.Path(id), os.O_CREATE|os.O_EXCL|os.O_RDWR, 0o600)
}

// Prune removes expired outputs, and then the oldest ones until the rest fit in
// a few times callBytes. Each gateway caller has that much room, and any one's
// call prunes for all, since some never come back. It is housekeeping, so it
// reports no failure.
func (s *Store) Prune(callBytes int64) {
	root := cmp.Or(s.root, s)
	root.mu.Lock()
	defer root.mu.Unlock()
	if time.Since(root.pruned) < pruneEvery {
		return
	}
	root.pruned = time.Now()
	root.pruneFolder(callBytes)
	callers, _ := os.ReadDir(root.callersDir())
	for _, caller := range callers {
		root.Of(caller.Name(), nil).pruneFolder(callBytes)
	}
}

func (s *Store) pruneFolder(callBytes int64) {
	entries, _ := os.ReadDir(s.dir)
	var files []os.FileInfo
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil {
			files = append(files, info)
		}
	}
	slices.SortFunc(files, func(a, b os.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	room := callsKept * callBytes
	for _, file := range files {
		if room -= file.Size(); room < 0 || time.Since(file.ModTime()) > retention {
			os.Remove(s.Path(file.Name()))
		}
	}
}
