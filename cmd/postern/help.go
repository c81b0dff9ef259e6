package main

import (
	"regexp"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

const helpWidth = 100

// addGroup lists subcommands under a heading, in the order given.
func addGroup(root *cobra.Command, title string, commands ...*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: title, Title: title + ":"})
	for _, cmd := range commands {
		cmd.GroupID = title
		root.AddCommand(cmd)
	}
}

// tidyHelp wraps the flags' help, and drops the [=true|false] that pflag puts after every switch.
func tidyHelp(root *cobra.Command) {
	cobra.EnableCommandSorting = false
	cobra.AddTemplateFunc("flagUsages", func(flags *pflag.FlagSet) string {
		const values = "[=true|false]"
		return strings.ReplaceAll(flags.FlagUsagesWrapped(helpWidth+20), values, strings.Repeat(" ", len(values)))
	})
	root.SetUsageTemplate(regexp.MustCompile(`(\.\w+Flags)\.FlagUsages`).ReplaceAllString(root.UsageTemplate(), "flagUsages $1"))
}

// wrap breaks a paragraph into lines.
func wrap(text string) string {
	var lines []string
	for word := range strings.FieldsSeq(text) {
		if last := len(lines) - 1; last >= 0 && len(lines[last])+len(word) < helpWidth {
			lines[last] += " " + word
		} else {
			lines = append(lines, word)
		}
	}
	return strings.Join(lines, "\n")
}
