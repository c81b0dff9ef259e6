package logs

import (
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"
	"time"
)

var plainPlace = regexp.MustCompile(`^[0-9a-z ;=:.TZ-]*$`)

func FuzzRecordsGiveOnlyPlaces(f *testing.F) {
	f.Add("F\t1 3\t.1\none\n" + strings.Repeat(" ", headBytes) + "\nL\t0 4\tone\nU\t4 2\tt\nM\n")
	f.Add("L\t2027-01-31T14:30:00.000000000Z 0123456789ab 1\ttext\r\nE\t\tno\n")
	f.Add("N\ts=" + strings.Repeat("a", 32) + ";i=1;b=" + strings.Repeat("b", 32) + ";m=2;t=3;x=4\ta\x1eb\n")
	f.Fuzz(func(t *testing.T, said string) {
		for _, kind := range []Kind{File, Compose, Unit} {
			s, err := parseScan([]byte(said), kind, true)
			if err != nil {
				continue
			}
			for _, e := range s.entries {
				if place := e.at.forHost(kind); place == "" || !plainPlace.MatchString(place) {
					t.Errorf("%v is %q for the host", e.at, place)
				}
			}
		}
	})
}

func FuzzCursorsGiveOnlyPlaces(f *testing.F) {
	f.Add(cursor{kind: File, at: place{1, 2, 3, 4, 5, 6, 7}}.text("api"))
	f.Fuzz(func(t *testing.T, text string) {
		if c, err := parseCursor(text, "api"); err == nil && !plainPlace.MatchString(c.at.forHost(c.kind)) {
			t.Errorf("accepted %+v", c)
		}
	})
}

func FuzzMomentsAreOnlyNumbers(f *testing.F) {
	for _, seed := range []string{"1.5 hours ago", "9:05", "2027-01-31t14:30:00.25+01:00", "@1801402200.5", "2027-01-31"} {
		f.Add(seed)
	}
	form := regexp.MustCompile(`^(|yesterday|ago (-1|\d{1,10})|epoch \d+ \d{9}|clock [\d:]{8} \d{9}|local [\d-]{10} \d{9} [\d:]{8})$`)
	f.Fuzz(func(t *testing.T, written string) {
		if moment, _ := parseMoment("since", written); !form.MatchString(moment) {
			t.Errorf("got %q", moment)
		}
	})
}

// awk runs a program on one line, as the host does, with $p set.
func awk(t *testing.T, program, p, line string) string {
	cmd := exec.Command("awk", program)
	cmd.Env, cmd.Stdin = []string{"LC_ALL=C", "p=" + p}, strings.NewReader(line+"\n")
	output, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%q: %v: %s", p, err, output)
	}
	return strings.TrimSpace(string(output))
}

func FuzzAwkKeepsEveryLineThatMatches(f *testing.F) {
	f.Add(`(?i)\berr(or)?s?\b|[^a-f\]]{2}\d+$`, "two ERRORS")
	f.Add(`^caf.[-\\^]`, `café\`)
	f.Fuzz(func(t *testing.T, text, line string) {
		p, err := parsePattern(text)
		if err != nil || p == nil || len(p.forAwk) > 500 || strings.ContainsAny(line, "\n\x00") || !p.matches([]byte(line)) {
			return
		}
		if awk(t, `$0 ~ ENVIRON["p"] { print "kept" }`, p.forAwk, line) != "kept" {
			t.Errorf("%q loses the line", p.forAwk)
		}
	})
}

func FuzzStampsAreReadAsGoWritesThem(f *testing.F) {
	layouts := []string{
		time.RFC3339Nano, "2006-01-02 15:04:05,000 -0700", "2006/01/02 15:04:05Z07:00",
		`10.0.0.1 - - [02/Jan/2006:15:04:05 -0700] "GET /"`, `{"a":1,"time":"2006-01-02T15:04:05Z07:00"}`,
	}
	for i := range layouts {
		f.Add(uint8(i), uint32(1835481599), int8(-14), "after 2001-01-01 00:00:00")
	}
	source, err := os.ReadFile("host/stamp.awk")
	if err != nil {
		f.Fatal(err)
	}
	program := string(source) + `
		function side(seconds, fraction, local) { return sprintf("%.0f", seconds) }
		function offset(zone) { return (substr(zone, 1, 1) "1") * (substr(zone, 2, 2) * 3600 + substr(zone, 4, 2) * 60) }
		{ print stamp($0) }`
	f.Fuzz(func(t *testing.T, form uint8, seconds uint32, quarterHours int8, message string) {
		before, layout, found := strings.Cut(layouts[int(form)%len(layouts)], "[")
		if found {
			before += "["
		} else {
			before, layout = "", before
		}
		at := time.Unix(int64(seconds), 0).In(time.FixedZone("", int(quarterHours)%48*900))
		line := before + at.Format(layout) + " " + strings.NewReplacer("\n", "", "\x00", "").Replace(message)
		if got := awk(t, program, "", line); got != fmt.Sprint(seconds) {
			t.Errorf("%q gave %q", line, got)
		}
	})
}
