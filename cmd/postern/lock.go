package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"postern/engine"
	"postern/engine/approval"
	"postern/engine/audit"
	"postern/engine/review"
)

// operator names whoever runs one of the operator's commands.
func operator() string { return engine.LocalCaller("terminal") }

func lockCommand(g *globals) *cobra.Command {
	var reason, user string
	var length time.Duration
	var list bool
	cmd := &cobra.Command{
		Use:   "lock [SELECTOR | --user USER]",
		Short: "Stop changes, or a user, at once, in every postern that shares the state",
		Long: `Deny every change on the selected servers, or on all, whatever has been approved. Reads and stopping
a job still work. A rolling change stops before its next server; a command that has started goes on.

With --user, shut one of a gateway's callers out. Their calls in progress are stopped, reads too.`,
		Example: "  postern lock 'db-*' --for 1h --reason 'failover in progress'\n  postern lock --user deployer@example.com\n  postern lock --list",
		RunE: withStore(func(cmd *cobra.Command, args []string, store *audit.Store) (err error) {
			if list {
				return printLocks(cmd, store)
			}
			now := time.Now()
			lock := audit.Lock{ID: audit.NewID(), Selector: strings.Join(args, ","), Reason: reason, By: operator()}
			if length > 0 {
				lock.Until = now.Add(length).UTC()
			}
			if lock.User, err = namedUser(cmd, user, args); err != nil {
				return err
			} else if lock.User != "" {
				lock.Subjects = store.SubjectsOf(cmd.Context(), lock.User)
			}
			if lock.Selector != "" {
				if lock.Servers, err = selectedNames(g, lock.Selector); err != nil {
					return fmt.Errorf("nothing is locked: %w\nwith no selector, `postern lock` locks every server and needs no registry", err)
				}
			}
			if err := store.Lock(lock, now); err != nil {
				return err
			}
			if lock.User != "" && lock.Subjects == nil {
				fmt.Fprintln(cmd.ErrOrStderr(), "no recent call was made by anyone of that name, email address or subject; check its spelling in `postern audit`")
			}
			fmt.Fprintf(cmd.OutOrStdout(), "%s\nlift it with `postern unlock %s`\n", review.LockText(lock), lock.ID)
			return printJobsLeft(cmd, store, lock)
		}),
	}
	cmd.Flags().Func("for", "lift it after this `time`, such as 30m or 2d (default: only by unlock)", func(text string) (err error) {
		length, err = review.ParseDuration(text)
		return err
	})
	cmd.Flags().StringVar(&reason, "reason", "", "`text` that agents are shown")
	cmd.Flags().StringVar(&user, "user", "", "lock the gateway's caller with this `name`, email address or subject")
	cmd.Flags().BoolVar(&list, "list", false, "only list the locks in force")
	return cmd
}

// namedUser is the value of --user. If that is empty by mistake, the command must not fall back on every server.
func namedUser(cmd *cobra.Command, user string, args []string) (string, error) {
	switch user = strings.TrimSpace(user); {
	case user == "" && cmd.Flags().Changed("user"):
		return "", errors.New("--user is empty; give a name, an email address or a subject")
	case user != "" && len(args) > 0:
		return "", errors.New("a lock is on a user or on servers; give --user or a selector, not both")
	}
	return user, nil
}

func selectedNames(g *globals, selector string) (names []string, _ error) {
	reg, err := g.loadRegistry()
	if err != nil {
		return nil, err
	}
	servers, err := reg.Match(selector, nil)
	for _, server := range servers {
		names = append(names, server.Name)
	}
	return names, err
}

func printJobsLeft(cmd *cobra.Command, store *audit.Store, lock audit.Lock) error {
	if lock.User == "" {
		return nil
	}
	jobs, err := store.RunningJobs(time.Now())
	for _, job := range jobs {
		if lock.Leaves(job) {
			fmt.Fprintf(cmd.OutOrStdout(), "their job %.80q may still be running; stop it with `postern job stop %s --server %s`\n", job.Label, job.ID, job.Server)
		}
	}
	return err
}

func printLocks(cmd *cobra.Command, store *audit.Store) error {
	locks, err := store.Locks(time.Now())
	if err == nil && len(locks) == 0 {
		fmt.Fprintln(cmd.OutOrStdout(), "no lock is in force")
	}
	for _, lock := range locks {
		fmt.Fprintf(cmd.OutOrStdout(), "in force: %s (set by %s)\n", review.LockText(lock), approval.Visible(lock.By))
	}
	return err
}

func unlockCommand() *cobra.Command {
	var user string
	cmd := &cobra.Command{
		Use:     "unlock [SELECTOR | ID | --user USER]",
		Short:   "Lift the lock with that selector, id or user, or all locks on servers",
		Example: "  postern unlock 'db-*'\n  postern unlock --user deployer@example.com",
		RunE: withStore(func(cmd *cobra.Command, args []string, store *audit.Store) error {
			which := strings.Join(args, ",")
			if len(args) > 0 && which+user == "" {
				return errors.New("the selector is empty; to lift all locks, leave it out")
			}
			user, err := namedUser(cmd, user, args)
			if err != nil {
				return err
			}
			var lifted []audit.Lock
			if user == "" {
				lifted, err = store.Unlock(which, operator(), time.Now())
			} else {
				lifted, err = unlockUser(store, user)
			}
			if err != nil {
				return err
			}
			for _, lock := range lifted {
				fmt.Fprintln(cmd.OutOrStdout(), "lifted", review.LockText(lock))
			}
			if err := printLocks(cmd, store); err != nil || len(lifted) > 0 || which+user == "" {
				return err
			}
			return fmt.Errorf("no lock has the selector, id or user %q; a lock is lifted whole, so name it as it is listed", which+user)
		}),
	}
	cmd.Flags().StringVar(&user, "user", "", "lift the locks on this `user`")
	return cmd
}

func unlockUser(store *audit.Store, user string) (lifted []audit.Lock, _ error) {
	locks, err := store.Locks(time.Now())
	for _, lock := range locks {
		if err == nil && (strings.EqualFold(lock.User, user) || slices.Contains(lock.Subjects, user)) {
			var one []audit.Lock
			one, err = store.Unlock(lock.ID, operator(), time.Now())
			lifted = append(lifted, one...)
		}
	}
	return lifted, err
}
