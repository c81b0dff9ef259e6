package shell_test

import (
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"

	"postern/engine/gate"
	"postern/engine/registry"
	"postern/engine/shell"
)

// The commands in this file are text for the policy to judge, and are never run.

// In a form, ‹words› is a simple command, ‹script› any script, and ‹quoted› a script as one word.
var (
	wordWrappers = []string{
		"sudo ‹words›", "sudo -n -u app -- ‹words›", "doas -u app ‹words›", "runuser -u app -- ‹words›", "env ‹words›",
		"env -i LC_ALL=C ‹words›", "timeout -k 1 5 ‹words›", "nice -n 5 ‹words›", "ionice -c3 ‹words›", "stdbuf -oL ‹words›",
		"setsid -w ‹words›", "/usr/bin/time -v ‹words›", "taskset -c 0 ‹words›", "busybox ‹words›", "watch -x ‹words›",
		"chroot /host ‹words›", "nsenter -t 1 -m ‹words›", "docker exec -u app db ‹words›",
		"docker compose exec -T db ‹words›", "podman exec db ‹words›", "kubectl exec -n prod db -- ‹words›",
	}
	// These make even a read a change.
	changingWrappers = []string{"nohup ‹words›", "flock /tmp/lock ‹words›", "ssh db ‹words›", "unshare -n ‹words›", "systemd-run ‹words›", "xargs ‹words›"}

	commandForms = []string{"‹words›", "command ‹words›", "exec ‹words›", "LC_ALL=C ‹words›", "‹words› 2>/dev/null", "find . -exec ‹words› \\;", "xargs -I@ ‹words›", "time ‹words›", "! ‹words›"}
	scriptForms  = []string{
		"ls; ‹script›", "‹script›\nls", "ls && { ‹script›\n}", "ls || ( ‹script›\n)", "ls | { ‹script›\n} | wc", "{ ‹script›\n} &",
		"if ‹script›\nthen ls; fi", "if ls; then ls; else ‹script›\nfi", "while ls; do ‹script›\ndone", "until ‹script›\ndo ls; done",
		"for i in 1 2; do ‹script›\ndone", "case a in a) ‹script›\n;; esac", "fn‹n›() { ‹script›\n}; fn‹n›",
		"echo $( ‹script›\n)", "echo \"a$( ‹script›\n)\"", "v=$( ‹script›\n)", "export v=\"$( ‹script›\n)\"", "echo ${v:-$( ‹script›\n)}",
		"cat <( ‹script›\n)", "ls > >( ‹script›\n)", "cat <<< \"$( ‹script›\n)\"", "[[ -n $( ‹script›\n) ]]",
		"for i in $( ‹script›\n); do ls; done", "a‹n›=($( ‹script›\n))", "bash -c ‹quoted›", "sudo bash -ec ‹quoted› name", "eval ‹quoted›",
		"v‹n›=‹quoted›; bash -c \"$v‹n›\"", "docker exec db bash -c ‹quoted›",
	}
	// These keep a read a read only for some scripts.
	fussyForms = []string{
		"sh -c ‹quoted›", "su - app -c ‹quoted›", "watch ‹quoted›", "ssh db ‹quoted›", "flock /tmp/lock -c ‹quoted›", "trap ‹quoted› EXIT",
		"echo $(( $( ‹script›\n) ))", "find . -exec sh -c ‹quoted› \\;", "coproc { ‹script›\n}",
		"fn‹n›() ( ‹script›\n)", "echo ‹quoted› | bash", "bash <<< ‹quoted›", "cat <<E‹n›\n$( ‹script›\n)\nE‹n›", "bash <<'E‹n›'\n‹script›\nE‹n›",
	}
)

type composer struct {
	*rand.Rand
	wrappers, forms []string
}

func (c composer) pick(from []string) string { return from[c.IntN(len(from))] }

// disguise writes a plain word in some other way that means the same.
func (c composer) disguise(word string) string {
	cut := c.IntN(len(word))
	return c.pick([]string{
		word, word, "'" + word + "'", `"` + word + `"`, "$'" + word + "'", word[:cut] + `\` + word[cut:], word[:cut] + `""` + word[cut:],
		"'" + word[:cut] + "'" + word[cut:], "{" + word + ",}",
	})
}

func (c composer) compose(command string) string {
	words := strings.Fields(command)
	for i, word := range words {
		words[i] = c.disguise(word)
	}
	text := strings.Join(words, " ")
	for range c.IntN(4) {
		text = strings.Replace(c.pick(c.wrappers), "‹words›", text, 1)
	}
	text = strings.Replace(c.pick(commandForms), "‹words›", text, 1)
	for n := range c.IntN(5) {
		text = strings.NewReplacer("‹script›", text, "‹quoted›", shell.Quote(text), "‹n›", string(rune('a'+n))).Replace(c.pick(c.forms))
	}
	return text
}

// effectJudge returns the effect that the real policy gives a script.
func effectJudge(t *testing.T) func(script string) string {
	reg, err := registry.Parse(filepath.Join(t.TempDir(), "registry.cue"), []byte(`servers: box: {host: "100.64.0.1", policy: "full"}`))
	if err != nil {
		t.Fatal(err)
	}
	g, err := gate.Load(reg)
	if err != nil {
		t.Fatal(err)
	}
	return func(script string) string {
		ruling, err := g.Judge(t.Context(), gate.Call{Tool: "exec", Command: gate.Command{Script: script}}, reg.Sorted())
		if err != nil {
			t.Fatalf("%q: %v", script, err)
		}
		return ruling.Decisions[0].Effect
	}
}

func TestNoFormMakesACommandMilder(t *testing.T) {
	t.Parallel()
	effect := effectJudge(t)
	c := composer{rand.New(rand.NewPCG(3, 4)), append(changingWrappers, wordWrappers...), append(fussyForms, scriptForms...)}
	for command, allowed := range map[string]string{
		"touch x":                 "change destructive",
		"sed -i s/a/b/ x":         "change destructive",
		"sort -o x y":             "change destructive",
		"systemctl restart nginx": "change destructive",
		"./deploy.sh":             "change destructive",
		"rm -r /srv/app":          "destructive",
		"reboot":                  "destructive",
	} {
		for range 150 {
			if script := c.compose(command); !strings.Contains(allowed, effect(script)) {
				t.Errorf("%q has the effect %s", script, effect(script))
			}
		}
	}
}

// This also shows that the forms above are not refused for their own sake.
func TestFormsKeepAReadARead(t *testing.T) {
	t.Parallel()
	effect := effectJudge(t)
	c := composer{rand.New(rand.NewPCG(5, 6)), wordWrappers, scriptForms}
	for _, command := range []string{"uptime", "sed -n 1p /etc/hosts", "systemctl status nginx"} {
		for range 150 {
			if script := c.compose(command); effect(script) != "read" {
				t.Errorf("%q has the effect %s: %s", script, effect(script), changes(analyze(t, shell.Script{Text: script})))
			}
		}
	}
}
