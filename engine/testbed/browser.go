//go:build real

package testbed

import (
	"bytes"
	_ "embed"
	"encoding/json"
	"os/exec"
	"strconv"
	"testing"
)

//go:embed browser.mjs
var browserScript string

// Browser is one tab of a headless Chromium that runs no scripts and reaches only 127.0.0.1. Selectors are Playwright's.
// Whatever a page's Content-Security-Policy blocks fails the test.
type Browser struct {
	t       testing.TB
	orders  *json.Encoder
	answers *json.Decoder
	stop    func() string
}

// Chromium starts the one on PATH.
func Chromium(t testing.TB) *Browser {
	t.Helper()
	cmd := Node(t, "--input-type=module", "--eval", browserScript)
	program, err := exec.LookPath("chromium")
	must(t, err)
	cmd.Dir, cmd.Env = Image(t, "browser"), append(cmd.Env, "CHROMIUM="+program, "HOME="+t.TempDir())
	stdin, err := cmd.StdinPipe()
	must(t, err)
	stdout, err := cmd.StdoutPipe()
	must(t, err)
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	must(t, cmd.Start())
	b := &Browser{t: t, orders: json.NewEncoder(stdin), answers: json.NewDecoder(stdout), stop: func() string {
		stdin.Close()
		_ = cmd.Wait()
		return stderr.String()
	}}
	t.Cleanup(func() { b.stop() })
	return b
}

func (b *Browser) do(order ...string) string {
	b.t.Helper()
	var answer struct{ Value, Error string }
	if b.orders.Encode(order) != nil || b.answers.Decode(&answer) != nil {
		b.t.Fatalf("the browser has gone:\n%s", b.stop())
	}
	if answer.Error != "" {
		b.t.Fatalf("%q: %s", order, answer.Error)
	}
	return answer.Value
}

// Open goes to an address.
func (b *Browser) Open(url string) { b.t.Helper(); b.do("open", url) }

// Fill types into a field.
func (b *Browser) Fill(selector, text string) { b.t.Helper(); b.do("fill", selector, text) }

// Click waits for the page that the click leads to, if any.
func (b *Browser) Click(selector string) { b.t.Helper(); b.do("click", selector) }

// Text waits for an element, and returns what a person would read in it.
func (b *Browser) Text(selector string) string { b.t.Helper(); return b.do("text", selector) }

// URL is what the address bar shows.
func (b *Browser) URL() string { b.t.Helper(); return b.do("url") }

// Resize sets the window's size, and its scheme to "light" or "dark".
func (b *Browser) Resize(width, height int, scheme string) {
	b.t.Helper()
	b.do("resize", strconv.Itoa(width), strconv.Itoa(height), scheme)
}

// ScrollsSideways reports whether the page is wider than the window.
func (b *Browser) ScrollsSideways() bool { b.t.Helper(); return b.do("overflow") != "0" }

// Screenshot writes the whole page as a PNG file.
func (b *Browser) Screenshot(path string) { b.t.Helper(); b.do("screenshot", path) }
