//go:build real

package testbed

import (
	"os/exec"
	"strings"
	"testing"
)

func TestRealSystemdHostHasAJournalAndCompose(t *testing.T) {
	t.Parallel()
	h := Systemd(t)
	h.StartDocker(t)
	h.Root(t, `systemd-run --wait --unit greeter echo hello; journalctl --sync
		printf 'services: {one: {image: "%s", network_mode: none, command: [echo, composed]}}' `+DockerImage+` >/srv/compose.yaml`)
	command := "systemd-detect-virt --container; journalctl -o cat -u greeter; cd /srv && docker compose up"
	got, err := exec.Command("ssh", append(h.As("root").SSHArgs(t), command)...).CombinedOutput()
	for _, want := range []string{"systemd-nspawn\n", "\nhello\n", "| composed\n"} {
		if err != nil || !strings.Contains(string(got), want) {
			t.Errorf("%s gave %v and no %q:\n%s", command, err, want, got)
		}
	}
}
