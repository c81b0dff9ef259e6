package database

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func TestRecordsAreTheSameHoweverTheOutputIsSplit(t *testing.T) {
	t.Parallel()
	want := []string{"a\x00b", "", "two\nlines\nMAR", "-MARK\x00\n"}
	output := []byte(strings.Join(want, "\nMARK\n") + "\nMARK 5 3 100\n")
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		var got []string
		f := frames{mark: "MARK", take: func(record []byte, _ bool) { got = append(got, string(record)) }}
		for piece := range slices.Chunk(output, 1+random.IntN(len(output))) {
			if _, err := f.total(); err == nil {
				t.Fatal("there is a total before the end")
			}
			_, _ = f.Write(piece)
		}
		if total, err := f.total(); total != 108 || err != nil || !slices.Equal(got, want) {
			t.Fatalf("got %q, %d, %v", got, total, err)
		}
	}
}

func TestAnOverlongRowTakesBoundedMemory(t *testing.T) {
	t.Parallel()
	var whole []bool
	f := frames{mark: "MARK", take: func(_ []byte, isWhole bool) { whole = append(whole, isWhole) }}
	piece := make([]byte, 1<<20)
	for range 40 {
		if _, _ = f.Write(piece); len(f.pending) > longestRecord+2*len(piece) {
			t.Fatalf("%d bytes are held", len(f.pending))
		}
	}
	_, _ = f.Write([]byte("\nMARK\nshort\nMARK 2\n"))
	if !slices.Equal(whole, []bool{false, true}) {
		t.Errorf("whole: %v", whole)
	}
}

func TestNewerSQLiteShellsEscapeControlCharacters(t *testing.T) {
	t.Parallel()
	_, cells, err := decodeSQLite(`unistr('a,\u001b''\\é'),NULL,-1.5e-07`, "")
	if want := `"a,\x1b'\\é"` + "\tNULL\t-1.5e-07\n"; err != nil || cells.line() != want {
		t.Errorf("got %s, %v", cells.line(), err)
	}
}
