package snippet

import "testing"

var sedCases = cases{
	"": {
		``, `p`, `1,20p`, `$!d`, `0~4p`, `2,+3d`, `2,~4 ! p`, `0,/re/I d`, `10q;d`, `q5`, `l 40`, `$=`,
		`/start/,/end/{/^#/d;p}`, `\,/etc/w,p`, `s/a/b/`, `s/w/e/2gIp`, `s|/usr|/w x|g`, `s#a#b#;s,c,d,`,
		`s/a\/w x/b/`, `s/[/]/w/`, `s/[^/]*$//`, `s/[]/]/w/`, `s/[[:space:]]*$//`, `s/\[/[/`, `s/a/[/;s/b/]/`,
		"s/a/b\\\nw x/", "s/\r$//", `y/abc/wer/`, `:a;N;$!ba;s/\n/ /g`, `/x/{:loop;n;bloop}`, `/a/{/b/{p}}`,
		`1i header; w x`, "$a\\\nw x\\\ne y", `/x/c\gone`, `$a\`, "# w x\np # e", "/x/{\np\n}", `/x/{`,
		`s/温度\(.*\)/\1/`, `s/[^，]//`, `1!G;h;$!d`,
	},
	"writes:out": {
		`w out`, `wout`, `/x/W out`, `s/a/b/w out`, `s/a/b/ g w out`, `p;w out`, "a text\nw out", "a text\\\\\nw out",
		`:a;w out`, `:a w out`, `ba;w out`, "# c\\\nw out", `s/[/]/x/w out`, `s/[\]/x/w out`, `y/a/b/;w out`, `1{w out`,
	},
	"writes:out;p}":      {`1{w out;p}`},
	"writes:/dev/stdout": {`s/a/b/w /dev/stdout`},
	"reads:/etc/shadow":  {`r /etc/shadow`, `1R/etc/shadow`},
	"runs:date; id":      {`1e date; id`},
	"hidden": {
		`e`, `s/a/b/e`, `s/a/b/gep`, `e echo \x41`, `k`, `pw x`, `s/a/b`, `/a`, `s/[/x/`, `s`, `1`, `s/a/b/x`, "p\x00",
		`s/[[:alpha:]/]/w x/`, `y/[/]/;w x]/a/`, `:a#;w x`, `ba}#;w x`, "#\rw x", "a\nw x", "ba;a\\\nw x", `s[a[b[`,
		`s/中\/x/w y/`,
	},
	`reads:a\ | hidden`: {"r a\\\nw x"},
}

func TestSed(t *testing.T) {
	t.Parallel()
	sedCases.check(t, "sed")
	sedCases.check(t, "sed-extended")
}
