package main

import (
	"bufio"
	"errors"
	"fmt"
	"iter"

	"github.com/spf13/cobra"

	"postern/engine/audit"
	"postern/engine/result"
	"postern/engine/review"
)

// shownByDefault is how many of the newest records `postern audit` shows.
const shownByDefault = 50

func auditCommand() *cobra.Command {
	cmd := auditListCommand("audit", "Show, verify and export the record of every call", false)
	cmd.Example = `  postern audit --server 'web-*' --verdict deny --since 7d
  postern audit follow
  postern audit verify --head "$(cat saved-head)"`
	cmd.AddCommand(auditListCommand("follow", "Show records as they are written", true),
		auditVerifyCommand(), auditHeadCommand(), auditExportCommand(), auditStatsCommand())
	return cmd
}

func auditListCommand(name, short string, follow bool) *cobra.Command {
	var filter audit.Filter
	var last uint
	var asJSON bool
	cmd := &cobra.Command{
		Use:   name,
		Short: short,
		Args:  cobra.NoArgs,
		RunE: withStore(func(cmd *cobra.Command, _ []string, store *audit.Store) error {
			if !cmd.Flags().Changed("last") && (cmd.Flags().Changed("since") || filter.Call != "") {
				last = 0
			}
			show := func(r audit.Record) []byte { return []byte(review.Line(r)) }
			if asJSON {
				show = review.JSON
			}
			count, err := printLines(cmd, audit.Convert(cmd.Context(), store, filter, int(last), follow, show), follow)
			switch {
			case err != nil || follow:
			case count == 0:
				cmd.PrintErrln("no records match")
			case count == int(last) && !cmd.Flags().Changed("last"):
				cmd.PrintErrf("these are the newest %d; for all, give --last 0 or --since\n", last)
			}
			return err
		}),
	}
	addRecordFlags(cmd.Flags(), &filter)
	cmd.Flags().UintVarP(&last, "last", "n", shownByDefault, "only the newest `number`; 0 for all, which is the default with --since or --call")
	cmd.Flags().BoolVar(&asJSON, "json", false, "whole records, as JSON Lines")
	if !follow {
		cmd.Flags().BoolVarP(&follow, "follow", "f", false, "go on with records as they are written")
	}
	return cmd
}

func printLines(cmd *cobra.Command, lines iter.Seq2[[]byte, error], live bool) (count int, _ error) {
	out := bufio.NewWriterSize(cmd.OutOrStdout(), 64<<10)
	for line, err := range lines {
		if err == nil {
			_, err = out.Write(append(line, '\n'))
		}
		if err == nil && live {
			err = out.Flush()
		}
		if err != nil {
			_ = out.Flush() // the first error says more
			return count, err
		}
		count++
	}
	return count, out.Flush()
}

func auditExportCommand() *cobra.Command {
	var filter audit.Filter
	cmd := &cobra.Command{
		Use:     "export",
		Short:   "Print records as JSON Lines, under the field names of OPA's decision log",
		Example: "  postern audit export --since 24h --kind decision",
		Args:    cobra.NoArgs,
		RunE: withStore(func(cmd *cobra.Command, _ []string, store *audit.Store) error {
			_, err := printLines(cmd, audit.Convert(cmd.Context(), store, filter, 0, false, review.DecisionLog), false)
			return err
		}),
	}
	addRecordFlags(cmd.Flags(), &filter)
	return cmd
}

func auditHeadCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "head",
		Short: "Print the newest record's number and hash, to keep somewhere else",
		Args:  cobra.NoArgs,
		RunE: withStore(func(cmd *cobra.Command, _ []string, store *audit.Store) error {
			head, err := store.Head()
			switch {
			case err != nil:
				return err
			case head == audit.Head{}:
				return errNoRecords
			}
			_, err = fmt.Fprintln(cmd.OutOrStdout(), head)
			return err
		}),
	}
}

var errNoRecords = errors.New("the trail has no records; if calls were made, check that POSTERN_STORE and POSTERN_STATE_DIR are as they were for them")

func auditVerifyCommand() *cobra.Command {
	var saved audit.Head
	cmd := &cobra.Command{
		Use:   "verify",
		Short: "Check the hash chain",
		Long: `Check that no record was edited, removed or moved. Only a head that was saved elsewhere shows a cut
tail, or a chain that was written anew. The exit status is 1 if the trail fails.`,
		Args: cobra.NoArgs,
		RunE: withStore(func(cmd *cobra.Command, _ []string, store *audit.Store) error {
			verified, err := store.Verify(cmd.Context(), saved)
			out := cmd.OutOrStdout()
			if _, broken := errors.AsType[*audit.Broken](err); broken {
				fmt.Fprintln(out, "FAIL:", err)
				return exitStatus(1)
			}
			if err != nil {
				return err
			}
			fmt.Fprintf(out, "ok: %d records", verified.Records)
			if verified.Pruned > 0 {
				fmt.Fprintf(out, ", after %d that were pruned", verified.Pruned)
			}
			if saved != (audit.Head{}) {
				fmt.Fprint(out, ", and the chain leads through the saved head")
			}
			if fmt.Fprintln(out); verified.Records > 0 {
				fmt.Fprintln(out, "head:", verified.Head)
			}
			return nil
		}),
	}
	cmd.Flags().Func("head", "a `head` that was saved earlier", func(text string) (err error) {
		saved, err = audit.ParseHead(text)
		return err
	})
	return cmd
}

func auditStatsCommand() *cobra.Command {
	var filter audit.Filter
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "stats",
		Short: "Show tool use, the top refusals, and how often each hint was followed",
		Args:  cobra.NoArgs,
		RunE: withStore(func(cmd *cobra.Command, _ []string, store *audit.Store) error {
			filter.Skip = audit.KindOutcome
			stats, err := review.Count(store.Records(cmd.Context(), filter, 0))
			if err != nil {
				return err
			}
			if asJSON {
				_, err = fmt.Fprintf(cmd.OutOrStdout(), "%s\n", result.Encode(stats))
			} else {
				_, err = fmt.Fprint(cmd.OutOrStdout(), stats.Text())
			}
			return err
		}),
	}
	addPeriodFlags(cmd.Flags(), &filter)
	cmd.Flags().BoolVar(&asJSON, "json", false, "answer with one line of JSON")
	return cmd
}
