package remote

import (
	"math/rand/v2"
	"strings"
	"testing"
)

var fixedMarkers = markers{name: "NAME", secret: "SECRET", end: markerEnd}

func FuzzOutputWithoutTheSecretPassesUnchanged(f *testing.F) {
	f.Add("a\036NAME end 0 -\037\n\036NAMESECRE", uint64(1))
	f.Fuzz(func(t *testing.T, output string, seed uint64) {
		if strings.Contains(output, "NAMESECRET") {
			return
		}
		var text, seen string
		(&scanner{
			markers: fixedMarkers, sealed: true, text: func(b []byte) { text += string(b) },
			marker: func(word, details string) bool { seen += word + " " + details; return true },
		}).scan(choppy{strings.NewReader(output + "\036NAMESECRET end 3 -\037\nlate"), rand.New(rand.NewPCG(seed, 0))})
		if text != output || seen != "end 3 -" {
			t.Errorf("got %q and marker %q", text, seen)
		}
	})
}

// Whatever a host says of a job, the answer keeps to its limit and has a cursor that can be passed back.
func FuzzJobReports(f *testing.F) {
	f.Add("<output 1 0>ab<output 1 2>cd<output 2 9>e\036KEY end<job ended>job j1 5 - -\nlabel x\nended 3 - KEY\n<done>", uint8(1))
	f.Fuzz(func(t *testing.T, said string, from uint8) {
		query := JobQuery{Cursor: Cursor{int64(from)}, Limit: 8}
		said = strings.NewReplacer("<", "\036NAMESECRET ", ">", markerEnd).Replace(said)
		report, complete := query.read(sections(fixedMarkers, []byte(said)))
		if !complete {
			return
		}
		if cursor, err := ParseCursor(report.Cursor.String()); err != nil || cursor[0] < query.Cursor[0] {
			t.Errorf("the cursor went from %v to %v", query.Cursor, report.Cursor)
		}
		if report.Skipped == 0 && len(report.Stdout) > query.Limit {
			t.Errorf("%d bytes came", len(report.Stdout))
		}
		for _, job := range report.Jobs {
			if checkJobID(job.ID) != nil || job.State != Exited && job.ExitCode != -1 {
				t.Errorf("got %+v", job)
			}
		}
	})
}

func FuzzCursorsComeBack(f *testing.F) {
	f.Add("1873.0")
	f.Fuzz(func(t *testing.T, text string) {
		if cursor, err := ParseCursor(text); err == nil {
			if again, err := ParseCursor(cursor.String()); err != nil || again != cursor || min(cursor[0], cursor[1]) < 0 {
				t.Errorf("%v came back as %v, %v", cursor, again, err)
			}
		}
	})
}
