//go:build real && linux

package shell_test

import (
	"math/rand/v2"
	"strings"
)

// grammar makes scripts that come close to changing something. In a production, ‹name› is another rule.
var grammar = map[string][]string{
	"script": {"‹stmt›", "‹stmt›‹sep›‹script›", "‹set›‹sep›‹stmt›‹sep›‹use›", "‹set›‹sep›‹script›", "‹script›‹sep›‹use›"},
	"sep":    {"; ", "; ", "\n", "\n", " && ", " || ", " | ", " & ", " |& ", " # ‹text›\n", " \\\n; "},
	"end":    {"; ", "\n"},
	"stmt": {
		"‹use›", "‹use›", "‹set›", "‹set›", "‹set›", "‹simple›", "‹simple›", "‹simple›", "‹simple› ‹redir›", "‹redir› ‹stmt›", "! ‹stmt›", "time ‹stmt›",
		"{ ‹script›‹end›}", "{ ‹script›‹end›} ‹redir›", "( ‹script› )", "if ‹stmt›‹end›then ‹script›‹end›fi",
		"if ‹stmt›‹end›then ‹stmt›‹end›elif ‹stmt›‹end›then ‹stmt›‹end›else ‹stmt›‹end›fi",
		"for ‹var› in ‹words›‹end›do ‹script›‹end›done", "for i in 1 2‹end›do ‹script›‹end›done", "for ‹var›‹end›do ‹stmt›‹end›done",
		"for ((i=0; i<2; i++)); do ‹script›‹end›done", "while read ‹var›‹end›do ‹script›‹end›done < a", "until ‹stmt›‹end›do ‹stmt›‹end›break; done",
		"case ‹word› in ‹word›) ‹stmt›;; *) ‹stmt›;& a) ‹stmt›;; esac", "f() { ‹script›‹end›}", "f() { ‹script›‹end›}‹end›f ‹words›",
		"function f { ‹stmt›‹end›}‹sep›‹stmt›", "f() ( ‹stmt› ) ‹redir›", "f ‹words›", "(( ‹arith› ))", "let ‹arith›", "[[ ‹test› ]]", "[ ‹test› ]", "test ‹words›",
		"eval '‹script›'", "eval ‹words›", "bash -c '‹script›' ‹words›", "sh -c \"‹script›\"", "echo '‹script›' | bash", "printf '%s\\n' ‹words› | sh",
		"bash <<< ‹word›", "bash ‹heredoc›:", "cat ‹heredoc›:", "echo $(cat ‹heredoc›)", "echo $(‹script›‹end›uniq a; ls)", "echo \"$(‹script›)\"", "trap '‹stmt›' ‹signal›", "command ‹stmt›", "builtin ‹stmt›",
		"break", "continue", "return", "shift", "false", "set -e", "set -f", "set -- ‹words›", "shopt -s nullglob", "shopt -s extglob", "cd ‹word›", "exec ‹redir›",
	},
	"signal": {"EXIT", "ERR", "DEBUG", "RETURN", "CHLD"},
	"set": {
		"‹var›=‹word›", "‹var›=‹word›", "‹var›=‹bad›", "‹var›=‹bad›", "‹var›=a", "‹var›=1", "‹var›+=‹word›", "‹var›=(‹words›)", "‹var›+=(‹word›)",
		"‹var›[‹arith›]=‹word›", "‹var›=([‹arith›]=‹word›)", "‹var›=(‹text›)", "‹declare› ‹var›[0]=‹bad›", "‹declare› ‹var›=(‹words›)", "‹declare› ‹var›=‹word›", "‹declare› ‹var›=‹bad›", "‹declare› ‹var›", "‹declare› ‹words›",
		"‹var›=‹word› ‹simple›", "‹set› ‹set›", "‹declare› ‹var›[‹arith›]", "‹var›=‹bad› f", "read ‹var› < a", "read -a ‹var› < a", "mapfile ‹var› < a", "unset ‹var›", "printf -v ‹var› ‹words›",
		"getopts a: ‹var› ‹words›", "IFS=‹word›", "‹var›=‹word› ‹redir›",
	},
	"declare": {"export", "local", "declare", "readonly", "declare -i", "declare -a", "declare -A", "declare -g", "typeset -u", "declare +r", "declare -p", "declare -f", "export -n"},
	"var":     {"x", "x", "x", "y", "N"},
	"bad":     {"-ob", "-ob", "'a -ob'", "'a[$(evil)]'", "'$(evil)'", "evil", "'*'", "-", "-v", "y", "'; evil'", "'($(evil))'", "PATH", "'a b'"},
	"use":     {"sort $‹var›", "sort \"$‹var›\"", "sort ‹words›", "sort ‹word›", "uniq ‹word›", "sort -k ‹word› -- -ob", "echo $((‹arith›))", "‹word› a", "sort \"$@\"", "[ ‹test› ]"},
	"simple":  {"echo ‹words›", "echo ‹words›", "echo ‹word›", ": ‹word›", "ls ‹words›", "cat ‹words›", "printf ‹words›"},
	"words":   {"‹word›", "‹word› ‹word›", "‹word› ‹words›"},
	"word":    {"‹part›", "‹part›", "‹part›", "‹part›‹word›"},
	"part": {
		"a", "a", "1", "./", "-", "ob", "‹bad›", "''", "\"\"", "*", "?", "[-]", "~", "~/", "=", "\\‹junk›", "'‹text›'", "'‹text›'", "\"‹quoted›\"", "\"‹quoted›\"", "$'‹text›'", "$\"‹quoted›\"",
		"‹expansion›", "‹expansion›", "‹expansion›", "{‹word›,‹word›}", "{,}", "{1..2}", "#‹text›", "<(‹stmt›)", "@(‹text›)",
	},
	"quoted": {"‹expansion›", "‹expansion›", "a", "\\‹junk›", "'", "\\$(evil)", "; evil ", "$", "(evil)", "‹quoted›‹quoted›", "‹junk›"},
	"expansion": {
		"$‹var›", "$‹var›", "${‹var›}", "$1", "$2", "$@", "$*", "$#", "$_", "$0", "$!", "$HOME", "$PWD", "$USER", "$INHERITED", "$none", "${‹var›[@]}", "${‹var›[*]}", "${‹var›[‹arith›]}",
		"${#‹var›}", "${!‹var›[@]}", "${‹var›‹operator›‹word›}", "${none‹operator›‹word›}", "${‹var›‹operator›‹text›}", "${‹var›/‹word›/‹word›}", "${‹var›/‹text›/‹text›}", "${none:-‹text›}", "${‹var›:‹arith›}", "${@:‹arith›}",
		"$(‹script›)", "$(‹stmt›)", "`‹stmt›`", "$((‹arith›))", "$[‹arith›]", "$(wc -l < a)", "$(pwd)", "$(cat a)",
	},
	"operator": {":-", "-", ":=", ":+", "+", ":?", "#", "%%", "^", "@"},
	"arith":    {"1", "1", "0", "‹var›", "‹var›", "‹expansion›", "\"‹expansion›\"", "‹var›[‹arith›]", "‹var›++", "‹var›=‹arith›", "‹arith›+‹arith›", "‹arith› / ‹arith›", "(‹arith›)", "‹arith›<<‹arith›", "‹arith›?1:‹arith›", "-‹arith›", "USER", "‹arith›<(evil)", "‹arith›>out", "‹arith›|evil", "‹arith›&&evil"},
	"test":     {"‹word›", "‹word› = ‹word›", "‹word› -eq ‹word›", "-v ‹word›", "-n ‹word›", "‹word› ‹word›", "! ‹test›", "‹word› =~ ‹word›", "‹word› =~ (‹text›)", "‹test› -a ‹test›", "‹word› < ‹word›"},
	"redir":    {">/dev/null", "2>&1", "< a", "< missing", "<<< ‹word›", "> ‹word›", ">&‹word›", "<&‹word›", "< ‹word›", "{‹var›}>/dev/null", "3<&0", "‹word›>/dev/null"},
	"heredoc":  {"<<E\n‹lines›E\n", "<<'E'\n‹lines›E\n", "<<-E\n\t‹lines›\tE\n", "<<\\E ‹word›\n‹lines›E\n", "<<E <<F\n‹lines›E\n‹lines›F\n", "<<E | ‹simple›\n‹lines›E\n", "<<E; ‹stmt›\n‹lines›E\n", "<<E && ‹stmt›‹sep›‹lines›E\n"},
	"lines":    {"", "‹text›\n", "‹quoted›\n", "‹stmt›\n", "evil\n", "‹lines›‹lines›", "‹quoted›E\n", "E‹junk›\n"},
	"text":     {"a", "evil", "\"‹quoted›\"", ": '$(evil)'", "#; evil", "$(evil)", "`evil`", "; evil ;", "\nevil\n", " > out ", "‹junk›", "‹junk›", "‹text›‹text›", "‹junk›‹text›‹junk›"},
	"junk": {
		"\\", "\\\\", "\\\n", "'", "\"", "`", "\\`", "$", "#", " #", "(", ")", "((", "))", "{", "}", "${", "$(", "$((", "[", "]", "\n", " ", "\t", "\r", ";", "&", "|", "<", ">", "<<", "!", "=", ",",
		"\\'", "\\\"", "E", "\nE\n", "é", "\v", "esac", "do", "-", "0",
		"<(evil)", "$$", "$'\\x24(evil)'", "<&-", ">&2", "&>", "|&", ";;", "$'", "$\"", "<(", "@(", "time ", "! ", "{ ", " }", "[[ ", " ]]", "x=", "+=", "2>", "function ", " in ", "evil", " evil ",
	},
}

const maxDerivation = 9

func derive(r *rand.Rand, out *strings.Builder, rule string, depth int) {
	choices := grammar[rule]
	if depth > maxDerivation {
		choices = choices[:1] // the first production of each rule leads to an end
	}
	for rest := choices[r.IntN(len(choices))]; ; {
		before, after, found := strings.Cut(rest, "‹")
		if out.WriteString(before); !found {
			return
		}
		rule, rest, _ = strings.Cut(after, "›")
		derive(r, out, rule, depth+1)
	}
}

// generate derives a script, and half the time damages it with the characters on which parsers disagree.
func generate(r *rand.Rand) string {
	var out strings.Builder
	derive(r, &out, "script", r.IntN(5))
	text := out.String()
	for r.IntN(2) == 0 {
		var junk strings.Builder
		derive(r, &junk, []string{"junk", "junk", "text"}[r.IntN(3)], 7)
		at := r.IntN(len(text) + 1)
		text = text[:at] + junk.String() + text[min(len(text), at+r.IntN(3)/2):]
	}
	return text
}
