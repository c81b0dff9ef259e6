package snippet

import (
	"slices"
	"strings"
	"testing"
)

// fuzzLanguage checks that no text panics or hangs, which the fuzzer reports by
// itself, and that a read stays honest: with a destructive line put after it,
// which the separator keeps out of any comment, it must no longer pass.
func fuzzLanguage(f *testing.F, language, suffix string, seeds ...cases) {
	for _, c := range seeds {
		for _, programs := range c {
			for _, program := range programs {
				if len(program) < 1000 {
					f.Add(program)
				}
			}
		}
	}
	f.Fuzz(func(t *testing.T, text string) {
		findings := Examine(language, text)
		for _, finding := range findings {
			if finding.Detail == "" || !slices.Contains([]Kind{Reads, Writes, Runs, Changes, Destroys, Hidden}, finding.Kind) {
				t.Errorf("misshapen finding %+v", finding)
			}
		}
		if len(findings) == 0 && suffix != "" && len(Examine(language, text+suffix)) == 0 {
			t.Errorf("%q passes as a read", text+suffix)
		}
	})
}

const thenDrop = "\n;\ndrop table t"

func FuzzSed(f *testing.F)      { fuzzLanguage(f, "sed", "\n\nw out", sedCases) }
func FuzzAwk(f *testing.F)      { fuzzLanguage(f, "awk", "\n{system(\"id\")}", awkCases) }
func FuzzPostgres(f *testing.F) { fuzzLanguage(f, "postgres", thenDrop, standardCases, postgresCases) }
func FuzzMySQL(f *testing.F)    { fuzzLanguage(f, "mysql", thenDrop, standardCases, mysqlCases) }
func FuzzSQLite(f *testing.F)   { fuzzLanguage(f, "sqlite", thenDrop, standardCases, sqliteCases) }
func FuzzRedis(f *testing.F)    { fuzzLanguage(f, "redis", "\nflushall", redisCases) }
func FuzzVtysh(f *testing.F)    { fuzzLanguage(f, "vtysh", "\nconfigure", vtyshCases) }
func FuzzMongo(f *testing.F)    { fuzzLanguage(f, "mongo", "\n;db.dropDatabase()", mongoCases) }
func FuzzYq(f *testing.F)       { fuzzLanguage(f, "yq", "\n| load(\"x\")", jqCases) }

func FuzzJq(f *testing.F) { fuzzLanguage(f, "jq", "\n| $ENV", jqCases) }
func FuzzBird(f *testing.F) {
	fuzzLanguage(f, "bird", "\nconfigure", cases{"": {"show route for 10.0.0.1 all"}})
}
func FuzzDc(f *testing.F) { fuzzLanguage(f, "dc", "\n!id", cases{"": {"2 3 + p", "16 o 255 p"}}) }

// BenchmarkExamine shows the rate at two sizes, which is the same if time is linear.
func BenchmarkExamine(b *testing.B) {
	const query = "select a, count(*) from t where b > 1 group by a;\n"
	for _, c := range []struct{ language, unit string }{
		{"sed", "s/[/]a/b/g;ba;"}, {"awk", `$3 > 1 {print $1 / 2, "a"} `}, {"postgres", query}, {"mysql", query}, {"sqlite", query},
	} {
		for _, size := range []struct {
			name  string
			units int
		}{{"one", 1}, {"thousand", 1000}} {
			text := strings.Repeat(c.unit, size.units)
			b.Run(c.language+"/"+size.name, func(b *testing.B) {
				b.SetBytes(int64(len(text)))
				for b.Loop() {
					Examine(c.language, text)
				}
			})
		}
	}
}
