package main

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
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
			Long:    tool.Description,
			Example: "  " + tool.Example,
			RunE:    func(cmd *cobra.Command, words []string) error { return runTool(g, tool, cmd, words) },
		}
		for _, param := range tool.Params {
			switch help := strings.Join(append([]string{param.Help}, param.Enum...), " | "); param.Type {
			case tools.Boolean:
				cmd.Flags().Bool(param.Flag(), false, help)
			case tools.List:
				cmd.Flags().StringArray(param.Flag(), nil, help+" (one `item` a flag)")
			case tools.String:
				if param.Piped {
					help += " (- reads it from stdin)"
				}
				cmd.Flags().String(param.Flag(), "", help)
			default:
				cmd.Flags().String(param.Flag(), "", help+" (a `number`)")
			}
		}
		commands = append(commands, cmd)
	}
	return commands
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
	if err := e.Prepare(); err != nil {
		return err
	}

	watched := term.IsTerminal(int(os.Stderr.Fd()))
	call := engine.Call{Caller: engine.LocalCaller("cli"), Unbounded: true}
	if !values.WantsJSON() {
		call.Stdout, call.Stderr = os.Stdout, os.Stderr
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
		fmt.Printf("%s\n", answer.JSON())
	case !isReport || !report.Streamed:
		fmt.Println(answer.Text())
	case watched && len(report.Hints) > 0 || report.HasRemarks():
		// In a script, a command that simply ran prints just what ssh would.
		fmt.Fprint(os.Stderr, report.Statuses())
	}
	if isReport && report.ExitStatus() != 0 {
		return exitStatus(report.ExitStatus())
	}
	return nil
}

// toolValues reads a call's arguments from the flags and the other words.
func toolValues(tool tools.Tool, cmd *cobra.Command, words []string) (tools.Values, error) {
	given := map[string]json.RawMessage{}
	// With nothing before "--", as in `exec --tags web -- uptime`, no word is a server.
	noServer := cmd.ArgsLenAtDash() == 0 || cmd.Flags().Changed("tags") && cmd.ArgsLenAtDash() < 0
	for _, name := range tool.Positional {
		param := tool.Params[slices.IndexFunc(tool.Params, func(p tools.Param) bool { return p.Name == name })]
		switch {
		case len(words) == 0 || cmd.Flags().Changed(param.Flag()) || name == "server" && noServer:
		case param.Type == tools.List:
			given[name], words = result.Encode(words), nil
		default:
			given[name], words = result.Encode(words[0]), words[1:]
		}
	}
	if len(words) > 0 {
		return nil, fmt.Errorf("unexpected argument %q", words[0])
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
