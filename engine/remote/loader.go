package remote

import (
	"strings"
	"sync"
)

// loaders holds a *pattern for each design.
var loaders sync.Map

type design struct {
	model
	dialect
}

// pattern is the loader of the first shell of some design. Later ones differ only in their markers.
type pattern struct {
	markers
	text string
}

// loader is the input that starts a shell: a line for the supervising sh, and then the login shell's driver.
func loader(want model, d dialect, m markers) string {
	known, ok := loaders.Load(design{want, d})
	if !ok {
		known = &pattern{m, writeLoader(want, d, m)}
		loaders.Store(design{want, d}, known)
	}
	first := known.(*pattern)
	return strings.ReplaceAll(strings.ReplaceAll(first.text, first.name, m.name), first.secret, m.secret)
}

func writeLoader(want model, d dialect, m markers) string {
	driver, code := d.line(driverOf(want, d, m)), oneLine("supervise")
	size := len(driver)
	watch := ""
	if want.watched {
		watch = script("process") + stopScript(stopGrace) + script("tether")
	}
	switch want.kind {
	case kept:
		code += script("process") + stopScript(stopGrace) + script("store", "keep") +
			assign("p_name", m.name, "p_secret", m.secret, "p_await", script("await")) + "p_keep"
	case terminal:
		// sshd's own child must own the terminal, and sshd reports its end. Reading a block would change its modes.
		code, size = code+"p_leader=$$ p_setsid=; p_login 6>&1 7>&2", 0
	default:
		code += "p_run"
	}
	return firstLine(assign("p_shell", string(d), "p_entry", d.entry(size), "p_marker", m.private(),
		"p_shared", flag(want.kind == shared), "p_keeps", "", "p_watch", watch)+code) + driver
}

// driverOf holds all that requests have in common, since a shell reads those a byte at a time while the caller waits.
func driverOf(want model, d dialect, m markers) string {
	opening, body := []string{"login"}, "single"
	if want.kind == shared {
		opening, body = append(opening, "traps"), "shared"
	}
	serving := assign("__postern_mark", m.public(), "__postern_take", d.driver("take")+" && "+d.start()) + d.driver(body)
	if want.confined {
		return confinedDriver(serving)
	}
	return d.driver(opening...) + " " + serving
}
