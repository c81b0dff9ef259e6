//go:build real

package remote

import (
	"errors"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"postern/engine/shell"
	"postern/engine/testbed"
)

// asSSHShowsIt is a result in the terms of OpenSSH's client.
type asSSHShowsIt struct {
	stdout, stderr string
	status         int // 255 after a signal
}

func TestRealSameAsSSH(t *testing.T) {
	t.Parallel()
	text, err := os.ReadFile("testdata/differential.txt")
	check(t, err)
	scripts := strings.Split(strings.TrimSuffix(string(text), "\n"), "\n--\n")[1:]
	if len(scripts) < 60 {
		t.Fatalf("only %d scripts", len(scripts))
	}
	host := testbed.OpenSSH(t)
	host.Root(t, `echo 'export FROM_PROFILE=1; NOT_EXPORTED=2; from_profile() { echo function; }; umask 002' >>/home/tester/.profile`)

	want := map[string]asSSHShowsIt{}
	args := append([]string{"-o", "ControlMaster=auto", "-o", "ControlPersist=10", "-o", "ControlPath=" + filepath.Join(t.TempDir(), "s")}, host.SSHArgs(t)...)
	for _, script := range scripts {
		// bash counts the clock's whole seconds, so its $SECONDS is 1 at once if it starts just before one ends.
		eventually(t, "ssh gives the usual answer", func() bool {
			var stdout, stderr strings.Builder
			cmd := exec.Command("ssh", slices.Concat(args, []string{"bash -lc " + shell.Quote(script)})...)
			cmd.Stdout, cmd.Stderr = &stdout, &stderr
			if err := cmd.Run(); !errors.As(err, new(*exec.ExitError)) {
				check(t, err)
			}
			want[script] = asSSHShowsIt{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
			return !strings.HasPrefix(script, "echo $SECONDS") || strings.HasPrefix(stdout.String(), "0\n")
		})
	}

	b := newBox(t, host, "")
	for seed := range uint64(3) {
		rand.New(rand.NewPCG(seed, 0)).Shuffle(len(scripts), func(i, j int) { scripts[i], scripts[j] = scripts[j], scripts[i] })
		for _, script := range scripts {
			r := b.run(script)
			got := asSSHShowsIt{r.stdout, r.stderr, r.ExitCode}
			if r.Signal != "" {
				got.status = 255
			}
			if got != want[script] || r.Err != nil {
				t.Errorf("seed %d: %s\n got %.2000q %q %d (%v)\nwant %.2000q %q %d", seed, script,
					got.stdout, got.stderr, got.status, r.Err, want[script].stdout, want[script].stderr, want[script].status)
			}
		}
		if t.Failed() {
			return
		}
	}
}
