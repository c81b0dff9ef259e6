package gate

import (
	"sort"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/open-policy-agent/opa/v1/ast"

	"postern/engine/registry"
	"postern/engine/shell"
)

// This file turns facts into the policy input that schema/input.cue describes.

// maxQuote is how many bytes of a command a message repeats.
const maxQuote = 100

func clip(s string) string { return clipTo(s, maxQuote) }

func clipTo(s string, limit int) string {
	if len(s) <= limit {
		return s
	}
	for limit > 0 && !utf8.RuneStart(s[limit]) {
		limit--
	}
	return s[:limit] + "…"
}

// analysed is a script with its facts.
type analysed struct {
	script string
	*shell.Facts
}

func (a analysed) source(span shell.Span) string {
	if span.Start < 0 || span.Start > span.End || span.End > len(a.script) {
		return ""
	}
	return a.script[span.Start:span.End]
}

// quote is a command as a message shows it. One inside a quoted script has no text of its own, so its words
// stand in.
func (a analysed) quote(index int) string {
	command := &a.Commands[index]
	if !a.isInQuotes(index) {
		return clip(a.source(command.Span))
	}
	var words strings.Builder
	for _, word := range command.Words {
		if words.Len() > maxQuote {
			break
		}
		words.WriteString(clip(word.Text) + " ")
	}
	return clip(strings.TrimSpace(words.String()))
}

func isOutermost(command shell.Command) bool { return command.Parent < 0 }

// isInQuotes reports a command that lies within a word of its wrapper, as with sh -c, and so has that word's span.
func (a analysed) isInQuotes(index int) bool {
	command := &a.Commands[index]
	return command.Parent >= 0 && len(command.Words) > 0 && command.Words[0].Span == command.Span &&
		a.source(command.Span) != command.Words[0].Text
}

// quoteAction is the action's command, or only the offending part if the command is too long to show whole or the
// detail speaks of that part, as in "is not known until run time".
func (a analysed) quoteAction(action *shell.Action) string {
	part := clip(a.source(action.Span))
	ofPart := strings.HasPrefix(action.Detail, "is ")
	if action.Command >= 0 {
		if whole := a.quote(action.Command); whole != "" && (part == "" || len(whole) <= maxQuote && !ofPart) {
			return whole
		}
	}
	switch {
	case part != "":
		return part
	case action.Kind == shell.KindAssign:
		return "env"
	}
	return clip(a.script)
}

// maxTellingWords is as far into a command as a subcommand is likely to be.
const maxTellingWords = 8

// telling gives the first words of a command that the catalogue lacks, which are all there is to go by.
func (a analysed) telling(action *shell.Action) []shell.Word {
	if action.Kind != shell.KindUncatalogued || action.Command < 0 {
		return nil
	}
	words := a.Commands[action.Command].Words
	return words[:min(len(words), maxTellingWords)]
}

func spanField(span shell.Span) field {
	return has("span", ast.ArrayTerm(ast.InternedTerm(span.Start), ast.InternedTerm(span.End)))
}

func (a analysed) actionsField() field {
	return list("actions", a.Actions, func(action shell.Action) *ast.Term {
		return object(
			text("kind", action.Kind), number("command", action.Command),
			text("path", action.Path), flag("path_known", action.PathKnown), flag("recursive", action.Recursive),
			flag("glob", strings.ContainsAny(strings.ReplaceAll(action.Path, shell.UnknownPart, ""), "*?[")),
			text("host", action.Host), text("detail", action.Detail), text("remedy", action.Remedy),
			list("words", a.telling(&action), wordTerm), text("text", a.quoteAction(&action)), spanField(action.Span),
		)
	})
}

func (a analysed) commandsField() field {
	commands := make([]*ast.Term, len(a.Commands))
	for i := range commands {
		commands[i] = a.commandTerm(i)
	}
	return has("commands", ast.ArrayTerm(commands...))
}

// maxTarget bounds a here-document in the input, as one around a block is repeated for each command in the block.
const maxTarget = 16 << 10

func (a analysed) commandTerm(index int) *ast.Term {
	command := &a.Commands[index]
	var unknown []int
	for i, word := range command.Words {
		if !word.Known {
			unknown = append(unknown, i)
		}
	}
	root, rootWord := a.root(index)
	return object(
		text("program", command.Program), text("entry", command.Entry),
		list("words", command.Words, wordTerm), list("unknown", unknown, ast.InternedTerm[int]),
		list("options", command.Options, func(option shell.Option) *ast.Term {
			return object(text("name", option.Name), text("value", option.Value.Text))
		}),
		list("operands", command.Operands, wordTerm),
		list("assigns", command.Assigns, func(assign shell.Assign) *ast.Term {
			return object(text("name", assign.Name), text("value", assign.Value.Text), flag("known", assign.Value.Known))
		}),
		list("redirects", command.Redirects, func(redirect shell.Redirect) *ast.Term {
			known := redirect.Target.Known && len(redirect.Target.Text) <= maxTarget
			return object(text("op", redirect.Op), text("target", clipTo(redirect.Target.Text, maxTarget)), flag("known", known))
		}),
		texts("via", command.Via), number("parent", command.Parent), number("root", root), number("root_word", rootWord),
		number("pipeline", command.Pipeline), number("stage", command.Stage),
		flag("background", command.Background), flag("in_loop", command.InLoop),
		text("text", a.quote(index)), spanField(command.Span),
	)
}

func wordTerm(word shell.Word) *ast.Term { return ast.InternedTerm(word.Text) }

// root finds the outermost wrapper around a command, and the last of that wrapper's words that has a share in
// naming the command's program. The word is -1 if there is none, as for a script in a here-document.
func (a analysed) root(index int) (root, word int) {
	root = index
	for a.Commands[root].Parent >= 0 {
		root = a.Commands[root].Parent
	}
	if root == index || len(a.Commands[index].Words) == 0 {
		return root, -1
	}
	program, outer := a.Commands[index].Words[0].Span, a.Commands[root].Words
	word = sort.Search(len(outer), func(i int) bool { return outer[i].Span.Start >= program.End }) - 1
	if word < 1 || program.Start == program.End || outer[word].Span.End < program.End {
		return root, -1
	}
	return root, word
}

func callField(command *Command, r *reading, typed []string) field {
	cwd := ""
	if r.moved {
		cwd = r.cwd
	}
	return has("call", object(
		texts("typed", typed), text("cwd", cwd), text("container", command.Container),
		list("env", command.Env, func(variable string) *ast.Term {
			name, value, _ := strings.Cut(variable, "=")
			return object(text("name", name), text("value", value))
		}),
		flag("stdin", command.Stdin != ""), flag("sudo", command.Sudo), flag("pty", command.PTY),
		flag("detach", command.Detach),
	))
}

func serverField(server *registry.Server) field {
	return has("server", object(
		text("name", server.Name), text("host", server.Host), text("user", server.User),
		text("tier", server.Tier), texts("tags", server.Tags), text("policy", server.Policy),
	))
}

func timeField(t time.Time) field {
	t = t.UTC()
	return has("time", object(
		has("ns", ast.InternedTerm(t.UnixNano())), text("date", t.Format(time.DateOnly)),
		text("weekday", t.Weekday().String()), number("hour", t.Hour()), number("minute", t.Minute()),
	))
}
