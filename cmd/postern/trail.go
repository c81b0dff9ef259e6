package main

import (
	"cmp"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"postern/engine/audit"
	"postern/engine/registry"
	"postern/engine/review"
)

// This file has what the operator's commands on the shared store have in common.

func storeURL(flag string) string { return cmp.Or(flag, os.Getenv("POSTERN_STORE")) }

// sharedMarker is in the state folder of a gateway whose store is elsewhere. Without it, an operator who forgot the
// URL would be told that a lock is in force which that gateway never reads.
const sharedMarker = "store-is-shared"

// markGatewayStore notes which kind of store the gateway that is starting has.
func (g *globals) markGatewayStore() error {
	dir, err := registry.StateDir()
	if err != nil {
		return err
	}
	if storeURL(g.store) == "" {
		return os.RemoveAll(filepath.Join(dir, sharedMarker))
	}
	return os.WriteFile(filepath.Join(dir, sharedMarker), nil, 0o600)
}

// withStore makes a command's body of one that needs the store.
func withStore(run func(cmd *cobra.Command, args []string, store *audit.Store) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		dir, err := registry.StateDir()
		if err != nil {
			return err
		}
		url := storeURL(cmd.Flag("store").Value.String())
		marker := filepath.Join(dir, sharedMarker)
		if _, err := os.Stat(marker); err == nil && url == "" {
			return fmt.Errorf("the gateway that uses this state folder keeps its store in PostgreSQL, and would not see this; "+
				"set POSTERN_STORE as it is for the gateway, or if that is gone, remove %s", marker)
		}
		store, err := audit.Open(dir, url)
		if err != nil {
			return err
		}
		defer store.Close()
		// Reading the trail makes much garbage and keeps little, so by default most of the time would go on collecting.
		debug.SetGCPercent(200)
		return run(cmd, args, store)
	}
}

// addPeriodFlags takes the filters that leave each caller's run of calls whole.
func addPeriodFlags(flags *pflag.FlagSet, filter *audit.Filter) {
	moment := func(into *time.Time) func(string) error {
		return func(text string) (err error) {
			*into, err = review.ParseTime(text, time.Now())
			return err
		}
	}
	flags.Func("since", "from this `time`: 2h, 7d, 2027-01-31 or RFC 3339", moment(&filter.Since))
	flags.Func("until", "before this `time`", moment(&filter.Until))
	flags.StringVar(&filter.Caller, "caller", "", "callers whose name holds this `text`")
}

// addCallFlags takes the filters that apply to decisions.
func addCallFlags(flags *pflag.FlagSet, filter *audit.Filter) {
	addPeriodFlags(flags, filter)
	flags.Func("server", "`names` or globs, with commas between", func(text string) error {
		if _, err := path.Match(text, ""); err != nil || strings.ContainsAny(text, "{}") || strings.Contains(text, "tag:") {
			return fmt.Errorf("records have servers' names only; give names or globs, such as 'web-*,db-1'")
		}
		filter.Server = text
		return nil
	})
	flags.StringVar(&filter.Tool, "tool", "", "calls of this `tool`")
	flags.StringVar(&filter.Call, "call", "", "the records of the call whose `id` starts with this")
	flags.StringVar(&filter.Rule, "rule", "", "records that name this `rule`")
	flags.StringVar(&filter.Text, "grep", "", "records that hold this `text`")
	addChoice(flags, "verdict", &filter.Verdict, "allow", "ask", "deny")
	addChoice(flags, "effect", &filter.Effect, "read", "change", "destructive", "wipe")
}

func addRecordFlags(flags *pflag.FlagSet, filter *audit.Filter) {
	addCallFlags(flags, filter)
	addChoice(flags, "status", &filter.Status, "ok", "failed", "timed_out", "running", "denied", "needs_approval", "unreachable", "lost", "skipped")
	addChoice(flags, "kind", &filter.Kind, audit.KindDecision, audit.KindOutcome, audit.KindApproval, audit.KindLock, audit.KindCheckpoint)
}

// addChoice refuses a misspelt value, which would otherwise look like an empty trail.
func addChoice(flags *pflag.FlagSet, name string, into *string, choices ...string) {
	listed := strings.Join(choices, ", ")
	flags.Func(name, fmt.Sprintf("records with this `%s`: %s", name, listed), func(text string) error {
		if *into = strings.ToLower(text); !slices.Contains(choices, *into) {
			return fmt.Errorf("it must be one of %s", listed)
		}
		return nil
	})
}
