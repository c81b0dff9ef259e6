package remote

import (
	"bytes"
	"io"
	"math/rand/v2"
	"os/exec"
	"strings"
	"testing"
)

// choppy reads in pieces of random size.
type choppy struct {
	io.Reader
	random *rand.Rand
}

func (c choppy) Read(p []byte) (int, error) {
	return c.Reader.Read(p[:1+c.random.IntN(min(len(p), 50))])
}

func TestOnlyThePrivateMarkerEndsOutput(t *testing.T) {
	t.Parallel()
	m, random := newMarkers(), rand.New(rand.NewPCG(1, 2))
	end := markerStart + m.name + m.secret + " end 0 -" + markerEnd
	lookalikes := []string{"x", "\n", markerStart, markerEnd, markerStart + m.name, markerStart + m.name + " end 0 -" + markerEnd, end[:len(m.name)+len(m.secret)]}
	for range 500 {
		var output string
		for range random.IntN(10) {
			output += lookalikes[random.IntN(len(lookalikes))]
		}
		for _, after := range []string{"", end + "late"} {
			var text, seen string
			(&scanner{
				markers: m, sealed: true, text: func(b []byte) { text += string(b) },
				marker: func(word, details string) bool { seen = word + " " + details; return true },
			}).scan(choppy{strings.NewReader(output + after), random})
			if text != output || (seen == "end 0 -") != (after != "") {
				t.Fatalf("%q gave %q and marker %q", output+after, text, seen)
			}
		}
	}
}

func TestARequestCutShortRunsNothing(t *testing.T) {
	t.Parallel()
	for _, d := range []dialect{bash, posix} {
		for _, padding := range []int{0, longForBash, longLine} {
			c := &code{dialect: d}
			c.run("echo ran\n#"+strings.Repeat("x", padding), nil)
			c.ours("%s", d.start())
			request := d.frame(c.String())
			for _, cut := range []int{0, 1, 2, 50} {
				cmd := exec.Command(string(d), "-c", d.driver("request"))
				cmd.Stdin = strings.NewReader(request[:len(request)-cut])
				output, _ := cmd.Output() // a cut request is an error
				if ran := bytes.Equal(output, []byte("ran\n")); ran != (cut == 0) {
					t.Errorf("%s, %d bytes less %d: %q", d, len(request), cut, output)
				}
			}
		}
	}
}
