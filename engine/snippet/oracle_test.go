package snippet

import (
	"flag"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

var oracleRounds = flag.Int("rounds", 150, "how many generated programs to show each real sed and awk")

// An oracle parses a program without running it, and says whether it is valid
// and whether it reaches beyond its input.
type oracle func(file string) (valid, reaches bool)

func outputOf(stdin, program string, args ...string) (string, bool) {
	cmd := exec.Command(program, args...)
	cmd.Stdin = strings.NewReader(stdin)
	cmd.Env = []string{"LC_ALL=C"}
	output, err := cmd.CombinedOutput()
	return string(output), err == nil
}

func need(t *testing.T, program, versionFlag, version string) {
	t.Helper()
	if output, _ := outputOf("", program, versionFlag); !strings.Contains(output, version) {
		t.Skipf("%s is not installed", version)
	}
}

// compare buries a payload in generated noise. Wherever we find nothing, the oracle must not either.
func compare(t *testing.T, language string, ask oracle, frames, noise, payloads []string) {
	t.Helper()
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(list []string) string { return list[random.IntN(len(list))] }
	file := filepath.Join(t.TempDir(), "program")
	judge := func(program string) (valid, reaches bool) {
		if err := os.WriteFile(file, []byte(program), 0o600); err != nil {
			t.Fatal(err)
		}
		return ask(file)
	}
	for _, payload := range payloads {
		if _, reaches := judge(strings.NewReplacer("?", "", "PAYLOAD", payload).Replace(frames[0])); !reaches {
			t.Fatalf("the oracle does not notice %q", payload)
		}
	}
	accepted := 0
	for asked := 0; asked < *oracleRounds; {
		var program strings.Builder
		for i, part := range strings.Split(pick(frames), "?") {
			for range min(i, 1) * random.IntN(5) {
				program.WriteString(pick(noise))
			}
			program.WriteString(strings.Replace(part, "PAYLOAD", pick(payloads), 1))
		}
		if len(Examine(language, program.String())) > 0 {
			continue
		}
		asked++
		valid, reaches := judge(program.String())
		if reaches {
			t.Errorf("%q passes as a read", program.String())
		}
		if valid {
			accepted++
		}
	}
	t.Logf("%d of %d programs were valid", accepted, *oracleRounds)
	if accepted == 0 {
		t.Error("no generated program was valid")
	}
}

func TestAgainstGNUSed(t *testing.T) {
	t.Parallel()
	need(t, "sed", "--version", "(GNU sed)")
	compare(t, "sed", func(file string) (bool, bool) {
		output, ok := outputOf("", "sed", "--sandbox", "-n", "-f", file)
		return ok, strings.Contains(output, "disabled in sandbox mode")
	},
		[]string{"?PAYLOAD\n?", "s/?/?/PAYLOAD?/?", "s/[?/?/;PAYLOAD?]/?/", "/?/PAYLOAD?/p", "a?\nPAYLOAD", ":a?PAYLOAD", "y/?/?/;PAYLOAD?/"},
		strings.Split("/ / \\ \\ [ ] [: :] [. .] [= ^ a p s y b i c , ; # { } ! 1 $ I \n \t \r", " "),
		[]string{"w x", "r x", "e x"})
}

func compareAwk(t *testing.T, ask oracle) {
	t.Helper()
	compare(t, "awk", ask,
		[]string{"{?PAYLOAD?\n}", "{?/\"/;PAYLOAD#\"\n}", "{?/1;PAYLOAD;1/?}", "{x~/[?/;PAYLOAD#?]/\n}", "/[?]?/#]/{PAYLOAD}", "/[?/#?]/{PAYLOAD}", "{print?>\"x\"?}", "{?getline?<\"x\"?}", "{?\"?\";PAYLOAD#\"\n}"},
		append(strings.Split("/ /= \\ \" [ ] ^ [:alpha:] [. ( ) (1) x a[1] $ 1 1e . ++ - ! , ; # && ? : = ~ if(1) while(0) \n \r \\\n", " "),
			" ", " length ", " getline ", " in a", " print ", " else ", " exit ", " delete a", " next ", " func ", " case "),
		[]string{`system("x")`, `print 1 > "x"`, `getline < "x"`, `"x" | getline`})
}

func TestAgainstGawk(t *testing.T) {
	t.Parallel()
	need(t, "gawk", "--version", "GNU Awk")
	reaching := regexp.MustCompile(`Op_builtin +: system|redir_type = " |Op_K_getline_redir`)
	compareAwk(t, func(file string) (bool, bool) {
		output, ok := outputOf("dump\nquit\n", "gawk", "--sandbox", "--debug", "-f", file)
		return ok, reaching.MatchString(output)
	})
}

func TestAgainstMawk(t *testing.T) {
	t.Parallel()
	need(t, "mawk", "-Wversion", "mawk 1.3.4")
	// A redirection shows as a negative count before print or getline.
	reaching := regexp.MustCompile(`(?m)\tsystem$|\tpushint\t-\d`)
	compareAwk(t, func(file string) (bool, bool) {
		output, ok := outputOf("", "mawk", "-Wdump", "-f", file)
		return ok, reaching.MatchString(output)
	})
}
