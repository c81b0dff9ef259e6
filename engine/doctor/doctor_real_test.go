//go:build real

package doctor

import (
	"testing"

	"postern/engine/testbed"
)

func TestRealFindings(t *testing.T) {
	t.Setenv("DOCTOR_PASSWORD", testbed.SudoPassword)
	h, docker, busybox := testbed.OpenSSH(t), testbed.OpenSSH(t), testbed.Dropbear(t)
	docker.Root(t, `cat >/usr/local/bin/docker <<'END'
#!/bin/sh
[ "$(id -un)" = sudoer ] && echo 27.1 && exit
echo 'permission denied' >&2; exit 1
END
chmod +x /usr/local/bin/docker`)
	noPerl := testbed.OpenSSH(t)
	noPerl.Root(t, "rm /usr/bin/perl")
	reports := check(t, `servers: {plain: %s, sudoer: %s, password: %s, nopassword: %s, nobash: %s, busybox: %s, noperl: %s}`,
		docker.Entry(""), docker.As("sudoer").Entry(`jump: "nopassword"`),
		h.As("sudopass").Entry(`confine: "off", sudoPassword: env: "DOCTOR_PASSWORD"`), h.As("sudopass").Entry(""),
		busybox.Entry(""), busybox.Entry(`shell: "sh"`), noPerl.Entry(`confine: "require"`))

	want(t, reports["plain"], "ok ok ok ok ok note note ok", "permission denied", "auto: Landlock keeps")
	want(t, reports["sudoer"], "ok ok ok ok ok ok ok ok", "through jump host nopassword", "27.1")
	want(t, reports["password"], "ok ok ok ok ok ok note skipped", "off: reads run unconfined", "docker    not installed")
	want(t, reports["nopassword"], "ok ok ok ok ok note note ok", "sudoPassword")
	want(t, reports["nobash"], "ok ok ok ok failed skipped skipped skipped", `shell: "sh"`)
	want(t, reports["busybox"], "ok ok ok ok ok note note note", "sudo      not installed")
	want(t, reports["noperl"], "ok ok ok ok ok note note failed", "require: reads are refused, as the host has no perl")
}
