//go:build real

package faults

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// examineProcess looks for what the calls so far have left running or open, and then replaces postern.
func (r *run) examineProcess() {
	// While its links are up, postern keeps shells waiting. Once they are down, nothing may be left.
	r.eventually("commands are left on the host", func() string { return r.processes(forever) })
	for _, relay := range r.relays {
		relay.Cut()
	}
	r.eventually("processes are left on the host", func() string { return r.processes("") })
	r.eventually("descriptors are left in postern", r.descriptors)

	time.Sleep(time.Second) // stacks can be seen only once, so the last goroutines get time to end
	r.replacePostern(func(p *postern) {
		_, stacks, _ := strings.Cut(p.quit(), "SIGQUIT")
		if !strings.Contains(stacks, "server.Serve") {
			r.t.Errorf("postern showed no stacks:\n%s", p.stderr.String())
		}
		for stack := range strings.SplitSeq(stacks, "\n\n") {
			if belongsToACall(stack) {
				r.t.Errorf("a goroutine is left:\n%s", stack)
			}
		}
	})
}

// belongsToACall is true of any goroutine in our code or SSH's, but those that last as long as the session.
func belongsToACall(stack string) bool {
	for _, lasting := range []string{"postern/engine/server.Serve", "postern/engine/server.(*Stdio)"} {
		if strings.Contains(stack, lasting) {
			return false
		}
	}
	return strings.Contains(stack, "postern/") || strings.Contains(stack, "crypto/ssh")
}

// processes lists those of the accounts whose command line holds the text.
func (r *run) processes(text string) string {
	return r.host.Root(r.t, fmt.Sprintf("ps -o user,pid,ppid,etimes,stat,args -ww --no-headers -u %s | grep -F '%s' | cut -c 1-200",
		strings.Join(accounts, ","), text))
}

// descriptors lists those beyond what it inherited, the runtime's own, and a few for the audit store.
func (r *run) descriptors() (left string) {
	const storeDescriptors = 12
	paths, err := filepath.Glob(fmt.Sprintf("/proc/%d/fd/*", r.current().cmd.Process.Pid))
	must(r.t, err)
	store := 0
	for _, path := range paths {
		target, err := os.Readlink(path)
		if strings.Contains(target, "/audit.db") {
			if store++; store <= storeDescriptors {
				continue
			}
		}
		ours, _ := os.Readlink("/proc/self/fd/" + filepath.Base(path))
		inherited := target == ours || slices.Contains([]string{"0", "1", "2"}, filepath.Base(path))
		if err == nil && !inherited && !strings.HasPrefix(target, "anon_inode:") && !strings.HasPrefix(target, "/sys/fs/cgroup/") {
			left += target + "\n"
		}
	}
	return left
}

// examineFiles looks for temporary files. A job whose result never arrived is kept for a week, and what a killed
// process leaves goes with the next call of its kind, so the week is made to pass and those calls are made.
func (r *run) examineFiles(random *rand.Rand) {
	r.host.Root(r.t, `find /home/*/.postern/jobs -ignore_readdir_race -type f -exec touch -c -d '8 days ago' {} +`)
	for i, server := range accounts {
		for j, perform := range []func(*errand){(*errand).write, (*errand).upload, (*errand).download} {
			e := r.newErrand(random, fmt.Sprintf("c%06d", 10*i+j), kind{name: "last"})
			e.server = server
			perform(e)
		}
	}
	r.eventually("files are left on the host", func() string {
		return r.host.Root(r.t, `find /home /tmp /var/tmp /dev/shm -ignore_readdir_race -mindepth 1 -cnewer /run/before -regextype posix-extended `+
			`! -regex '/home/[a-z]+(/ledger|/made(/[nc][0-9]+)?|/\.postern(/jobs|/history(/v1(/[0-9a-f]{64}\.[0-9]+\..*)?)?)?)?' -ls`)
	})

	downloads, err := filepath.Glob(filepath.Join(r.local, "down", "*"))
	must(r.t, err)
	for _, path := range downloads {
		if complaint := checkDownload(path); complaint != "" {
			r.t.Errorf("a local file is left: %s", complaint)
		}
	}
	// No result was long enough to be stored.
	for _, pattern := range []string{r.tmp + "/*", r.local + "/up/*", r.state + "/output/*"} {
		if left, _ := filepath.Glob(pattern); len(left) > 0 {
			r.t.Errorf("local files are left: %v", left)
		}
	}
}
