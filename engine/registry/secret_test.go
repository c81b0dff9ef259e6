package registry

import (
	"context"
	"os"
	"path/filepath"
	"testing"
)

func TestCallsThatOverlapShareOneRunOfASecretsCommand(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	secret := &Secret{Command: []string{"sh", "-c", `cd "$0"; echo >>runs; until test -e go -o ! -d ~; do sleep 0.02; done; echo shared-secret`, dir}}
	impatient, cancel := context.WithCancel(t.Context())
	cancel()
	for range 5 {
		if _, err := secret.Resolve(impatient); err == nil {
			t.Error("a cancelled call got the secret")
		}
	}
	last := secretCommands.DoChan(commandKey(secret.Command), func() (any, error) { return "ran again", nil })
	if err := os.WriteFile(filepath.Join(dir, "go"), nil, 0o600); err != nil {
		t.Fatal(err)
	}
	got := <-last
	if runs, _ := os.ReadFile(filepath.Join(dir, "runs")); got.Val != "shared-secret\n" || len(runs) != 1 {
		t.Errorf("got %+v after %d runs", got, len(runs))
	}
}
