package engine

import (
	"fmt"
	"os"
	"slices"
	"sync"
	"time"

	"postern/engine/gate"
	"postern/engine/registry"
)

// timestampGrain is how far a file's time may lag behind the write to it.
const timestampGrain = 10 * time.Millisecond

const retryBrokenAfter = time.Second

// config is a registry and the policy compiled for it. A call uses one throughout.
type config struct {
	registry *registry.Registry
	gate     *gate.Gate
	grants   gate.Grants // of a gateway's caller, whose view the registry then is
}

// reloader checks its files at every call, rather than watching them, so that no
// call that follows an edit is judged by the old rules.
type reloader struct {
	path, only, cwd string
	onChange        func(*registry.Registry)

	mu     sync.Mutex
	good   *config
	stamps map[string]os.FileInfo // nil when the next call must load again

	// A gateway looks several times for each request, whoever sends it, and must not parse a broken edit each time.
	// The edit may name files that have no stamp, so it is still tried again now and then.
	remembersFaults bool
	fault           []string // the notice, while stamps are those of a broken edit
	retry           time.Time
}

// current returns the newest good configuration, with a notice while the files
// on disk are broken.
func (r *reloader) current() (*config, []string, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.unchanged() && (r.fault == nil || time.Now().Before(r.retry)) {
		return r.good, slices.Clone(r.fault), nil
	}
	r.stamps, r.fault = nil, nil
	started := time.Now()
	loaded, err := r.load()
	switch {
	case err != nil && r.good == nil:
		return nil, nil, err
	case err != nil:
		r.fault = []string{"the last good registry and policy stay in force until the operator mends this:\n" + err.Error()}
		if r.remembersFaults {
			r.stamps, r.retry = stamp(r.files(), started), time.Now().Add(retryBrokenAfter)
		}
		return r.good, slices.Clone(r.fault), nil
	case r.good != nil:
		r.onChange(loaded.registry)
	}
	r.good = loaded
	r.stamps = stamp(r.files(), started)
	return r.good, nil, nil
}

// files are those of the good configuration.
func (r *reloader) files() []string {
	return slices.Concat([]string{r.path}, r.good.registry.Files, r.good.gate.Files())
}

func (r *reloader) rememberFaults() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.remembersFaults = true
}

// last is the configuration that the latest call had, without a look at the files. It is nil if none has loaded.
func (r *reloader) last() *config {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.good
}

func (r *reloader) load() (*config, error) {
	reg, err := registry.Load(r.path)
	if err == nil && r.only != "" {
		reg, err = reg.Only(r.only)
	}
	if err != nil {
		return nil, err
	}
	if r.cwd != "" {
		for _, server := range reg.Servers {
			server.Cwd = r.cwd
		}
		for _, network := range reg.Networks {
			network.Cwd = r.cwd
		}
	}
	policy, err := gate.Load(reg)
	if err != nil {
		return nil, err
	}
	return &config{registry: reg, gate: policy}, nil
}

// stamp notes the files' state, or nothing if one may have changed while it was
// being read. A missing file has a nil stamp.
func stamp(paths []string, readFrom time.Time) map[string]os.FileInfo {
	stamps := map[string]os.FileInfo{}
	for _, path := range paths {
		info, _ := os.Stat(path)
		if info != nil && info.ModTime().After(readFrom.Add(-timestampGrain)) && !info.ModTime().After(time.Now()) {
			return nil
		}
		stamps[path] = info
	}
	return stamps
}

func (r *reloader) unchanged() bool {
	for path, then := range r.stamps {
		now, _ := os.Stat(path)
		if now == nil && then == nil {
			continue
		}
		if now == nil || then == nil || !os.SameFile(now, then) || !now.ModTime().Equal(then.ModTime()) || now.Size() != then.Size() {
			return false
		}
	}
	return r.stamps != nil
}

// withNotices keeps a broken edit in sight: it may be why a server is unknown.
func withNotices(err error, notices []string) error {
	for _, notice := range notices {
		err = fmt.Errorf("%w\n%s", err, notice)
	}
	return err
}
