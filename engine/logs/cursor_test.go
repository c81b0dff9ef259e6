package logs

import (
	"math/rand/v2"
	"slices"
	"testing"
)

// Anyone can compute the checksum, so what follows it must be safe too.
func TestAnyCursorIsRefusedOrIsOnlyAPlace(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(1, 2))
	accepted := 0
	for range 20000 {
		made := cursor{kind: kinds[random.IntN(len(kinds))], back: random.IntN(2) == 0}
		for range random.IntN(10) {
			made.at = append(made.at, random.Uint64()>>random.IntN(64))
		}
		text := made.text("api")
		if _, err := parseCursor(text[:len(text)-1], "api"); err == nil {
			t.Fatalf("%s passes without its last character", text)
		}
		if got, err := parseCursor(text, "api"); err == nil {
			if accepted++; !slices.Equal(got.at, made.at) || got.kind != made.kind || !plainPlace.MatchString(got.at.forHost(got.kind)) {
				t.Fatalf("%+v came back as %+v", made, got)
			}
		}
	}
	if accepted < 500 {
		t.Errorf("only %d were accepted", accepted)
	}
}

func TestMoments(t *testing.T) {
	t.Parallel()
	for written, want := range map[string]string{
		"1h30m": "ago 5400", "-2 Days": "ago 172800", "1.5 hours ago": "ago 5400", "9:05": "clock 09:05:00 000000000",
		"2027-01-31":                   "local 2027-01-31 000000000 00:00:00",
		"2027-01-31T14:30":             "local 2027-01-31 000000000 14:30:00",
		"2027-01-31t14:30:00.25+01:00": "epoch 1801402200 250000000",
		"2027-01-31 13:30:00 UTC":      "epoch 1801402200 000000000",
		"@1801402200.5":                "epoch 1801402200 500000000",
		"15":                           "", "3 moons": "", "2027-02-30": "", "1h; id": "", "ago": "",
	} {
		if got, err := parseMoment("since", written); got != want || (err != nil) != (want == "") {
			t.Errorf("%q: got %q, %v; want %q", written, got, err, want)
		}
	}
}
