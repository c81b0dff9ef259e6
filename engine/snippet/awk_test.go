package snippet

import "testing"

var awkCases = cases{
	"": {
		``, `1`, `{print $1}`, `$3 > 100`, `$3 > 100 {print $1}`, `{print ($3 > 100)}`, `{print $1} $2 > 5`, `{print $1 >= 2}`,
		`{if ($3 > 100) print; else if ($2 > 1) print "a > b | c"}`, "{print $1\nx = $2 > 3}", `/system|getline/ || /a>b/`,
		`{s += $1} END {printf "%.2f\n", s / NR / 1024}`, `{print ($1 + 2) / 3, a[1] / 4}`, `{$2 /= 1024; a /= 2; b[$1] /= 3; print $1/2}`,
		`{print length / 2}`, `{sub(/[^/]*$/, ""); print}`, `{split($0, a, /[][]/); print a[2] / 3}`, `/\[[^]]*\]/ {print a[1] / 2}`,
		`/[[:space:]]+/ {print a[1] / 2}`, `{gsub(/[\[\]"]/, "")}`, `/a\/b/`, `/=/`, `!seen[$0]++`, `$0 ~ /#/ {print "#"} # system("x")`,
		`/x/ {getline; print}`, `{while ((getline line) > 0) if (n < 3) n++}`, `FILENAME == ARGV[1] {next}`, `{print 1e3, 0x1F, $1$2, $3MB}`,
		"{print $1, \\\n $2}", `function f(a) {return a > 1} {print f($1 > 2)}`, `{extension = $2}`, `{print "温度\t" $1}`,
	},
	"writes:out": {
		`{print > "out"}`, `{printf("%s", $1) >> "out"}`, `{print (1)(2) > "out"; x = 1}`, "{print $1,\n$2 > \"out\"}",
		"{print $1 && # c\n\n$2 > \"out\"}", `{x = a / 2; print > "out"; y = b / 2}`, `/"/ {print > "out"} /"/`, `/#/ {print > "out"}`,
	},
	"writes":             {`{print $3 > 100}`, `{print > $1}`, `{print > "a" $1}`, `{print > "\x41"}`, `{print a ? b > c : d}`},
	"writes:/dev/stderr": {`{print "x" > "/dev/stderr"}`},
	"reads:/etc/shadow":  {`BEGIN {while ((getline l < "/etc/shadow") > 0) print l}`, `{getline a[$(1)] < "/etc/shadow"}`, `{getline < "/etc/shadow"}`},
	"reads":              {`{getline name < ("/proc/" $1 "/comm")}`},
	"runs:date":          {`BEGIN {system("date")}`, `BEGIN {"date" | getline d}`, `{while (("date" | getline) > 0) n++}`, `{print | "date"}`, `{awk::system("date")}`},
	`runs:echo "a"`:      {`{system("echo \"a\"")}`},
	"changes":            {`{getline < "/inet/tcp/0/example.com/80"}`, `{print > "/inet4/udp/0/example.com/53"}`},
	"hidden": {
		`{system($0)}`, `{system("ls " $1)}`, `{system("\162m")}`, `{cmd | getline}`, `{"rm x;" "ls" | getline}`, "{(\"rm x;\"\n\"ls\" | getline)}",
		`{print | "ls" $1}`, `{print |& "cat"}`, `{getline < f}`, `{getline < "/in" "et"}`, `{getline < ("/in" x)}`, `{getline < ("a" ? b : c)}`,
		`@load "filefuncs"`, `@include "x"`, `{f = "system"; @f("id")}`, `{extension("a", "b")}`, `{SYMTAB["ARGV"][1] = "x"}`,
		`BEGIN {ARGV[1] = "x"}`, `BEGIN {split("a", ARGV)}`, `BEGIN {sub(/a/, "b", ARGV[1])}`, `BEGIN {getline ARGV[1] == 1}`, `BEGIN {x = ARGV[1] = "y"}`,
		`{0xfsystem("id")}`, `{1system("id")}`, "{sys\\\ntem(\"id\")}", `{x++ /"/; system("id") #"` + "\n}", `{if (1) /"/; system("id") #"` + "\n}",
		`{length /"/; system("id") #"` + "\n}", `{print 1 /="/; system("id") #"` + "\n}", `/[a\135/ {system("id")} #]/`, `/[\]/ {system("id")} #]/`,
		`/[[:alpha:]/ {system("id")} #]/`, `/[[]/ # ]/ {system("id")}`, "/[\\\n]/#]/ {system(\"id\")}", "/\\\r/#/ {system(\"id\")}",
		`{print "a}`, `/a`, `)`, "`id`",
	},
}

func TestAwk(t *testing.T) {
	t.Parallel()
	awkCases.check(t, "awk")
}
