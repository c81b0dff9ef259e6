package main

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"postern/engine/draft"
	"postern/engine/registry"
	"postern/engine/setup"
	"postern/engine/sshconfig"
	"postern/engine/tools"
)

type initFlags struct {
	sshConfig, project, only, cwd string
	clients                       []string
	admit, print                  bool
}

func initCommand(g *globals) *cobra.Command {
	var f initFlags
	cmd := &cobra.Command{
		Use:   "init",
		Short: "Write a registry from ~/.ssh/config, and connect an agent to it",
		Long: "Write a registry with a read-only server for each host in ~/.ssh/config, unless there is one already,\n" +
			"and add postern to the clients that you name. Nothing is overwritten, looked up or dialled.",
		Example: "  postern init --client claude-code\n" +
			"  postern init --client codex --print        # show the lines, and write nothing\n" +
			"  postern init --only 'web-*' --cwd /srv/app # for the project in this folder",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return f.run(cmd, g) },
	}
	flags := cmd.Flags()
	flags.StringVar(&f.sshConfig, "ssh-config", "", "the ssh_config `file` to read (default ~/.ssh/config)")
	flags.BoolVar(&f.admit, "allow-non-tailnet", false, "admit the hosts that are outside the tailnet, without asking")
	flags.StringSliceVar(&f.clients, "client", nil, "add postern to this `client`: "+strings.Join(setup.ClientNames(), ", "))
	flags.BoolVar(&f.print, "print", false, "print what would be added, and write nothing")
	flags.StringVar(&f.only, "only", "", "set up a project that may use only the servers in this `selector`")
	flags.StringVar(&f.cwd, "cwd", "", "the `directory` on the project's servers in which commands start")
	flags.StringVar(&f.project, "project", "", "the project's `folder` (default: the current one)")
	return cmd
}

func (f initFlags) run(cmd *cobra.Command, g *globals) error {
	if f.only == "" && (f.project != "" || f.cwd != "" || cmd.Flags().Changed("only")) {
		return errors.New("a project needs its servers; add --only with a name, a list, a glob or tag:NAME")
	}
	path, err := registry.Find(g.registry)
	if err != nil {
		return err
	}
	reg, found, err := f.openRegistry(cmd, path)
	if err != nil {
		return err
	}
	// With no client named, the most common one's lines are shown as an example.
	example := len(f.clients) == 0 && f.only == ""
	if example {
		f.clients = []string{"claude-code"}
	}
	plan, err := f.plan(reg)
	if err != nil {
		return err
	}
	out := cmd.OutOrStdout()
	if found == nil {
		fmt.Fprintln(out, "The registry", path, "already exists and was left as it is.")
	} else if err := f.save(cmd, found, path); err != nil {
		return err
	}
	if !example && !f.print {
		return plan.Apply(out)
	}
	fmt.Fprintln(out)
	if err := plan.Print(out); err != nil || !example {
		return err
	}
	fmt.Fprintf(out, "Those lines are Claude Code's. `postern init --client NAME` adds them for %s.\n", strings.Join(setup.ClientNames(), ", "))
	return nil
}

// openRegistry loads the registry, or drafts one if there is none.
func (f initFlags) openRegistry(cmd *cobra.Command, path string) (*registry.Registry, *draft.Draft, error) {
	if _, err := os.Lstat(path); !errors.Is(err, fs.ErrNotExist) {
		if f.admit || f.sshConfig != "" {
			return nil, nil, fmt.Errorf("%s already exists, and --allow-non-tailnet and --ssh-config apply only to a new registry; edit it, or name a new file with --registry", path)
		}
		reg, err := registry.Load(path)
		if err != nil {
			return nil, nil, fmt.Errorf("the registry already exists and was left as it is, but it needs mending:\n%w", err)
		}
		return reg, nil, nil
	}
	config, err := filepath.Abs(cmp.Or(f.sshConfig, sshconfig.DefaultPath()))
	if err != nil {
		return nil, nil, err
	}
	if _, err := os.Stat(config); err != nil && f.sshConfig != "" {
		return nil, nil, fmt.Errorf("%w; correct --ssh-config", err)
	}
	found, err := setup.Discover(cmd.Context(), config)
	if err != nil {
		return nil, nil, err
	}
	reg, err := found.Registry(path)
	return reg, found, err
}

func (f initFlags) plan(reg *registry.Registry) (*setup.Plan, error) {
	connection := setup.Connection{Registry: reg}
	var err error
	if connection.Program, err = os.Executable(); err != nil {
		return nil, err
	}
	for _, tool := range tools.All() {
		if tool.ReadOnly {
			connection.ReadOnlyTools = append(connection.ReadOnlyTools, tool.Name)
		}
	}
	if f.only != "" {
		connection.Project = &setup.Project{Only: f.only, Cwd: f.cwd}
		if connection.Project.Dir, err = filepath.Abs(f.project); err != nil {
			return nil, err
		}
	}
	return connection.Plan(f.clients)
}

// save offers to admit the hosts outside the tailnet, and writes or prints the new registry.
func (f initFlags) save(cmd *cobra.Command, found *draft.Draft, path string) error {
	out := cmd.OutOrStdout()
	for _, note := range found.Notes() {
		fmt.Fprintln(out, note)
	}
	if len(found.Outside()) > 0 {
		found.DescribeOutside(out)
		admit, err := f.offer(cmd)
		if err != nil {
			return err
		}
		if admit {
			found.Admit()
			fmt.Fprintln(out, "They are admitted.")
		} else {
			fmt.Fprintln(out, "They are not admitted. To admit one, uncomment its allowNonTailnet line in the registry.")
		}
	}
	if f.print {
		text, err := found.Text()
		fmt.Fprintf(out, "The registry %s would hold:\n%s", path, text)
		return err
	}
	if err := found.Write(path); err != nil {
		return err
	}
	if len(found.Servers) == 0 {
		fmt.Fprintf(out, "Wrote %s with no servers, as %s names none. Add them there, or see `postern import --help`.\n", path, found.Source)
	} else {
		fmt.Fprintf(out, "Wrote %s (read-only servers: %d). `postern doctor` checks that they can be reached.\n", path, len(found.Servers))
	}
	return nil
}

func (f initFlags) offer(cmd *cobra.Command) (bool, error) {
	if f.admit || f.print || !term.IsTerminal(int(os.Stdin.Fd())) {
		return f.admit, nil
	}
	fmt.Fprint(cmd.ErrOrStderr(), "Admit the servers outside the tailnet? [y/N] ")
	answer, answered := readAnswer(cmd.Context(), bufio.NewReader(cmd.InOrStdin()))
	if !answered {
		return false, errors.New("interrupted; nothing was written")
	}
	return answer == "y" || answer == "yes", nil
}
