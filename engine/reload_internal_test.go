package engine

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
	"time"
)

func TestAGatewayDoesNotParseABrokenEditForEachLook(t *testing.T) {
	t.Parallel()
	r := &reloader{path: filepath.Join(t.TempDir(), "registry.cue"), remembersFaults: true}
	look := func(text string) {
		t.Helper()
		earlier := time.Now().Add(-time.Minute)
		if err := errors.Join(os.WriteFile(r.path, []byte(text), 0o600), os.Chtimes(r.path, earlier, earlier)); err != nil {
			t.Fatal(err)
		}
		if _, _, err := r.current(); err != nil {
			t.Fatal(err)
		}
	}
	look(`sshConfig: "none"`)
	look(`misspelt: 1`)
	later := time.Now().Add(time.Hour)
	r.retry = later
	if _, notices, _ := r.current(); len(notices) != 1 || !r.retry.Equal(later) {
		t.Errorf("it was loaded again, or the notice was lost: %q", notices)
	}
}
