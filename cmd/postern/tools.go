package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"unicode/utf8"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"golang.org/x/term"

	"postern/engine"
	"postern/engine/result"
	"postern/engine/tools"
)

// toolCommands makes a subcommand of each tool.
func toolCommands(g *globals) (commands []*cobra.Command) {
	for _, tool := range tools.All() {
		cmd := &cobra.Command{
			Use:     tool.Usage(),
			Short:   tool.Title,
			Long:    wrap(tool.Description),
			Example: "  " + tool.Example,
			RunE:    func(cmd *cobra.Command, words []string) error { return runTool(g, tool, cmd, words) },
		}
		for _, param := range tool.Params {
			addFlag(cmd, param)
		}
		commands = append(commands, cmd)
	}
	return commands
}

func addFlag(cmd *cobra.Command, param tools.Param) {
	help := param.Help
	switch {
	case len(param.Enum) > 0:
		help = strings.TrimSuffix("One of "+strings.Join(param.Enum, ", ")+". "+help, ". ")
	case param.Piped:
		help += " (- reads it from stdin)"
	}
	switch param.Type {
	case tools.Boolean:
		cmd.Flags().Bool(param.Flag(), false, help)
	case tools.List:
		cmd.Flags().StringArray(param.Flag(), nil, help+" (repeat for each `item`)")
	case tools.String:
		cmd.Flags().String(param.Flag(), "", help)
	default:
		cmd.Flags().Var(new(numberFlag), param.Flag(), help)
	}
}

// numberFlag keeps its text, so that a number is checked in one place for the CLI and for MCP.
type numberFlag string

func (n *numberFlag) String() string { return string(*n) }
func (*numberFlag) Type() string     { return "number" }

func (n *numberFlag) Set(text string) error {
	*n = numberFlag(text)
	return nil
}

// checkedWriter remembers the first failure, so that lost output is never a success.
type checkedWriter struct {
	to  io.Writer
	err atomic.Pointer[error]
}

func (w *checkedWriter) Write(data []byte) (int, error) {
	n, err := w.to.Write(data)
	if err != nil {
		w.err.CompareAndSwap(nil, &err)
	}
	return n, err
}

func runTool(g *globals, tool tools.Tool, cmd *cobra.Command, words []string) error {
	values, err := toolValues(tool, cmd, words)
	if err != nil {
		return fmt.Errorf("%w\nsee `%s --help`", err, cmd.CommandPath())
	}
	e, err := g.engine(engine.Options{OneShot: true})
	if err != nil {
		return err
	}
	defer e.Close()
	loaded := collectLess(11 << 20) // loading makes about 20 MB of garbage
	if err := e.Prepare(); err != nil {
		return err
	}
	loaded()

	watched := term.IsTerminal(int(os.Stderr.Fd()))
	call := engine.Call{Caller: engine.LocalCaller("cli"), Unbounded: true}
	stdout := &checkedWriter{to: os.Stdout}
	if !values.WantsJSON() {
		call.Stdout, call.Stderr = stdout, os.Stderr
	}
	bar := &progressBar{terminal: os.Stderr}
	if watched && tool.Metered {
		bar.attach(&call)
	}
	answer, err := tool.Call(cmd.Context(), e, call, values)
	bar.erase()
	if err != nil {
		return err
	}

	report, isReport := answer.(*result.Report)
	switch {
	case values.WantsJSON():
		fmt.Fprintf(stdout, "%s\n", answer.JSON())
	case !isReport || !report.Streamed:
		fmt.Fprintln(stdout, answer.Text())
	case stdout.err.Load() != nil && report.Answers[0].Status == result.TimedOut: // a read that was stopped for that reason
	case watched && len(report.Hints) > 0 || report.HasRemarks():
		// In a script, a command that simply ran prints just what ssh would.
		fmt.Fprint(os.Stderr, report.Statuses())
	}
	switch failure := stdout.err.Load(); {
	case failure != nil && errors.Is(*failure, syscall.EPIPE):
		return statusUnread
	case failure != nil:
		return fmt.Errorf("the call was made, but its output is incomplete: %w", *failure)
	case isReport && report.ExitStatus() != 0 && cmd.Context().Err() != nil:
		return statusInterrupted
	case isReport && report.ExitStatus() != 0:
		return exitStatus(report.ExitStatus())
	}
	return nil
}

// flagAmongWords names a flag of the tool's that no "--" sets apart, as in `exec web-1 docker compose up --detach`.
func flagAmongWords(cmd *cobra.Command) (name string) {
	if cmd.ArgsLenAtDash() < 0 {
		cmd.Flags().Visit(func(flag *pflag.Flag) {
			if !slices.Contains([]string{"registry", "server", "tags", "args"}, flag.Name) {
				name = flag.Name
			}
		})
	}
	return name
}

// namesNoAction reports whether a last word is what the default action acts on, as in `files web-1 /etc/hosts`.
func namesNoAction(tool tools.Tool, cmd *cobra.Command, action tools.Param, word string) bool {
	object := tool.Positional[len(tool.Positional)-1]
	return !cmd.Flags().Changed(object) && !slices.Contains(action.Enum, strings.ToLower(word))
}

// toolValues reads a call's arguments from the flags and the other words.
func toolValues(tool tools.Tool, cmd *cobra.Command, words []string) (tools.Values, error) {
	if err := checkEncoding(cmd, words); err != nil {
		return nil, err
	}
	given := map[string]json.RawMessage{}
	// With nothing before "--", as in `exec --tags web -- uptime`, no word is a server.
	noServer := cmd.ArgsLenAtDash() == 0 || cmd.Flags().Changed("tags") && cmd.ArgsLenAtDash() < 0
	for _, name := range tool.Positional {
		param := tool.Params[slices.IndexFunc(tool.Params, func(p tools.Param) bool { return p.Name == name })]
		switch {
		case len(words) == 0 || cmd.Flags().Changed(param.Flag()) || name == "server" && noServer:
		case name == "action" && len(words) == 1 && namesNoAction(tool, cmd, param, words[0]):
		case param.Type == tools.List:
			given[name], words = result.Encode(words), nil
		default:
			given[name], words = result.Encode(words[0]), words[1:]
		}
	}
	if len(words) > 0 {
		return nil, fmt.Errorf("unexpected argument %q", words[0])
	}

	if flag := flagAmongWords(cmd); flag != "" && given["args"] != nil {
		return nil, fmt.Errorf("--%s could be postern's or the remote command's; put postern's flags first, then --, then the command", flag)
	}

	exact := map[string]string{}
	for _, param := range tool.Params {
		flag := cmd.Flags().Lookup(param.Flag())
		switch {
		case !flag.Changed:
		case param.Type == tools.List:
			items, _ := cmd.Flags().GetStringArray(flag.Name)
			given[param.Name] = result.Encode(items)
		case param.Piped && flag.Value.String() == "-":
			data, err := io.ReadAll(io.LimitReader(os.Stdin, tools.MaxText+1))
			if err != nil {
				return nil, err
			}
			if len(data) > tools.MaxText {
				return nil, fmt.Errorf("--%s is over %d MiB; send a file of that size with transfer", flag.Name, tools.MaxText>>20)
			}
			exact[param.Name] = string(data)
		default:
			given[param.Name] = result.Encode(flag.Value.String())
		}
	}
	values, err := tool.Parse(result.Encode(given))
	for name, data := range exact {
		values[name] = data // not through JSON, which would replace bytes that are not UTF-8
	}
	return values, err
}

// checkEncoding refuses what JSON would silently turn into other text, and so into another command, path or content.
func checkEncoding(cmd *cobra.Command, words []string) error {
	texts := slices.Clone(words)
	cmd.LocalFlags().VisitAll(func(flag *pflag.Flag) {
		if list, ok := flag.Value.(pflag.SliceValue); ok {
			texts = append(texts, list.GetSlice()...)
		} else {
			texts = append(texts, flag.Value.String())
		}
	})
	if slices.ContainsFunc(texts, func(text string) bool { return !utf8.ValidString(text) }) {
		return errors.New(`an argument is not UTF-8; in a command or a path spell such bytes out, as in "$'caf\xe9'", and send content on stdin with -`)
	}
	return nil
}
