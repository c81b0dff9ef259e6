package catalogue

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
)

const sample = `
tool:
  does: read
  help: --help
  globals: -v|--verbose -H|--host= --plugin=!change
  options: -C=dir
  when:
    - {option: -H, unless: -H=localhost, does: send}
  commands:
    sh[ow] cat: {does: read, syntax: abbrev, options: "-a|--all --also -n|--lines= --color=? -NUM -o|--out=write", operands: read...}
    ps, top: {does: read}
    copy: {does: files, options: -t=write, operands: read... write, when: [{option: -t, operands: read...}]}
    purge:
      does: destroy
      options: --dry-run=? -n!read --all!change
      when: [{option: --dry-run=client, does: read}]
    name:
      does: change
      operands: text...
      when: [{count: 0, does: read}, {match: get <name>, does: read}, {any: "*=*", does: destroy}]
    grep: {does: read, options: -e= --pair=text+read, operands: text/-e read..., default: .}
    run: {does: read, options: -u=, operands: text command}
    pod: {does: read, syntax: permute, options: -u=, operands: text command}
    pack: {does: read, syntax: single-dash, options: -in=read -out=write of=write}
    unit: {does: change, commands: {"*": {does: change, commands: {status: read}}}}
    display: {like: tool show}
old:
  does: read
  syntax: bundle
  options: -t -f=read -C=dir
lister:
  like: tool show
`

// args reads words in which "$" is an unknown rest, "$$" one that splits and "*" a wildcard.
func args(words []string) (all []Arg) {
	for _, word := range words {
		head := strings.TrimRight(word, "$*")
		all = append(all, Arg{Text: head, Known: head == word, Splits: strings.HasSuffix(word, "$$"), Many: strings.HasSuffix(word, "*")})
	}
	return all
}

func describe(t *testing.T, c *Catalogue, command string) string {
	words := strings.Fields(command)
	program, err := c.Lookup(words[0])
	if err != nil || program == nil {
		t.Fatal(command, err)
	}
	inv, err := program.Interpret(args(words[1:]))
	if err != nil {
		t.Fatal(command, err)
	}
	text := inv.Entry + ": " + effectNames[inv.Does-1]
	for _, use := range inv.Uses {
		word := use.Default
		if use.Arg >= 0 {
			word = words[use.Arg+1][use.Offset:]
		}
		text += fmt.Sprintf(" %s=%s", use.Role, word)
	}
	for _, doubt := range inv.Doubts {
		text += " ?" + words[doubt.Arg+1]
	}
	return text
}

func TestInterpret(t *testing.T) {
	t.Parallel()
	c := load(t, fstest.MapFS{"catalogue/sample.yaml": {Data: []byte(sample)}})
	for command, want := range map[string]string{
		"tool -v sho -an5 -3 a --color b":            "tool show: read read=a read=b",
		"tool cat -aox --out=y --ou z":               "tool show: read write=x write=y write=z",
		"tool show -n -o -- -o":                      "tool show: read read=-o",
		"tool show --al --all=no -z":                 "tool show: read ?--al ?--all=no ?-z",
		"tool s":                                     "tool: read ?s",
		"tool top":                                   "tool top: read",
		"tool ps x":                                  "tool ps: read ?x",
		"tool ps -C x":                               "tool ps: read ?-C ?x",
		"tool ps --verb":                             "tool ps: read ?--verb",
		"tool -- ps":                                 "tool ps: read ?--",
		"tool $":                                     "tool: read ?$",
		"tool ps --plugin x":                         "tool ps: change",
		"tool -H db ps":                              "tool ps: send",
		"tool -H db new":                             "tool: send ?new",
		"tool -H localhost ps -H db":                 "tool ps: send",
		"tool -H $ ps":                               "tool ps: read ?$",
		"tool show -n $ --lines=$ ./$ -- $$":         "tool show: read read=./$ read=$$",
		"tool show $ -n$ -n *":                       "tool show: read read=$ ?$ ?-n$ ?*",
		"tool copy a b c":                            "tool copy: files read=a read=b write=c",
		"tool copy a ./*":                            "tool copy: files read=a write=./* read=./*",
		"tool copy -t d a b":                         "tool copy: files write=d read=a read=b",
		"tool purge --help":                          "tool purge: read",
		"tool purge --help x":                        "tool purge: destroy ?--help ?x",
		"tool purge -n":                              "tool purge: read",
		"tool purge --all":                           "tool purge: destroy",
		"tool purge -n --all":                        "tool purge: change",
		"tool purge --dry-run=client":                "tool purge: read",
		"tool purge --dry-run=client --dry-run=none": "tool purge: destroy",
		"tool purge --dry-run=client --dry-run":      "tool purge: destroy",
		"tool purge --dry-run=$":                     "tool purge: destroy",
		"tool name":                                  "tool name: read",
		"tool name get a":                            "tool name: read",
		"tool name get a;b":                          "tool name: change",
		"tool name a=b":                              "tool name: destroy",
		"tool name -- $$":                            "tool name: change ?$$",
		"tool grep a":                                "tool grep: read read=.",
		"tool grep -e a b --pair c d":                "tool grep: read read=d read=b",
		"tool run -u a box ls -u":                    "tool run: read command=ls",
		"tool pod box -u a -- ls":                    "tool pod: read command=ls",
		"tool pod box ls -- rm":                      "tool pod: read command=ls ?--",
		"tool pack -in a -out=b of=c":                "tool pack: read read=a write=b write=c",
		"tool pack -ina o$":                          "tool pack: read ?-ina ?o$",
		"tool unit web status":                       "tool unit status: read",
		"tool unit web stop":                         "tool unit: read ?stop",
		"tool display -a x":                          "tool show: read read=x",
		"lister -H db":                               "tool show: send",
		"old tfC a b":                                "old: read read=a dir=b",
	} {
		if got := describe(t, c, command); got != want {
			t.Errorf("%s\n\tgot  %s\n\twant %s", command, got, want)
		}
	}
}

func operatorDir(t *testing.T, text string) string {
	dir := t.TempDir()
	if err := os.Mkdir(filepath.Join(dir, "catalogue"), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(dir, "catalogue", "site.yaml"), []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return dir
}

func TestOperatorEntriesReplaceBuiltinOnes(t *testing.T) {
	t.Parallel()
	const text = "\ufeff_shared: &shared -q\r\nold new:\r\n  does: change\r\n  options: [*shared]\r\n  operands: text\r\n" +
		"  when: [{count: 0, does: read}]\r\n  examples: {read: [old -q]}\r\n"
	c := load(t, fstest.MapFS{"catalogue/sample.yaml": {Data: []byte(sample)}}, operatorDir(t, text), t.TempDir())
	for command, want := range map[string]string{"old -q": "old: read", "old tf": "old: change", "new": "new: read", "tool ps": "tool ps: read"} {
		if got := describe(t, c, command); got != want {
			t.Errorf("%s: got %q, want %q", command, got, want)
		}
	}
	if examples, err := c.Examples(); err != nil || len(examples) != 1 || examples[0].Builtin || examples[0].Command != "old -q" {
		t.Errorf("examples: %+v, %v", examples, err)
	}
}

func TestFaultyOperatorEntriesFailTheLoad(t *testing.T) {
	t.Parallel()
	for fields, want := range map[string]string{
		"does: read, opitons: -a":                        "opitons",
		"does: harmless":                                 "does",
		"options: -a":                                    "does is missing",
		"does: read, options: -o=wirte":                  `"wirte" is not a role`,
		"does: read, options: -a -a=":                    "listed twice",
		"does: read, syntax: bsd":                        `"bsd" is not one of`,
		"does: read, operands: read... write...":         "only one role",
		"does: read, when: [{option: -x, does: change}]": "-x is referred to",
		"does: change, when: [{does: read}]":             "no condition",
		"does: read, anyArgs: true, options: -o=write":   "but -o can",
		"does: read, commands: {a b: read, b: change}":   "names two subcommands",
		"like: nothing":                                  "like must name",
		"like: app":                                      "like must name",
		"does: read, commands: {a: {like: app b}}":       "like must name",
		"does: read, globals: -x!change, commands: {a: {does: read, anyArgs: true}}": "but -x can",
	} {
		_, err := Load(fstest.MapFS{}, []string{operatorDir(t, "app: {"+fields+", examples: {read: [app]}}\n")})
		if err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "site.yaml") {
			t.Errorf("%s: got %v, want the file's name and %q", fields, err, want)
		}
	}
}
