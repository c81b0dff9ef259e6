// Package setup gets a user started: it drafts a registry from ssh_config, and connects MCP clients
// and projects to it. It looks up no name and dials nothing.
package setup

import (
	"context"
	"reflect"
	"strings"

	"golang.org/x/sync/errgroup"

	"postern/engine/datafile"
	"postern/engine/draft"
	"postern/engine/sshconfig"
)

// maxResolvers is how many `ssh -G` processes run at once.
const maxResolvers = 8

// Discover drafts a read-only server for each concrete Host alias in the ssh_config at path, which
// is absolute. Each server's host is its alias, so ssh_config stays the one place for its settings.
func Discover(ctx context.Context, path string) (*draft.Draft, error) {
	lines, err := sshconfig.AliasGroups(path)
	if err != nil {
		return nil, err
	}
	d, at := draft.New(path), draft.Place{File: path}
	if path != sshconfig.DefaultPath() {
		d.Settings["sshConfig"] = draft.Value{Text: path, At: at}
	}
	hosts, err := resolveAll(ctx, path, lines)
	if err != nil {
		return nil, err
	}
	taken := map[string]string{}
	for i, line := range lines {
		var entry *draft.Entry
		var previous *sshconfig.Host
		for j, alias := range line {
			host, other := hosts[i][j], taken[strings.ToLower(alias)]
			switch {
			case host == nil:
				d.Note(at, "%s was left out: it has characters that a server's name cannot have; add a plainer alias to its Host line", datafile.Quote(alias))
				continue
			case other != "":
				d.Note(at, "%q was left out: it differs from %q only in letter case", alias, other)
				continue
			case host.User == "git":
				d.Note(at, "%q was left out: it logs in as git, so it serves repositories, not a shell", alias)
				continue
			case entry != nil && sameMachine(host, previous):
				// As two servers, one machine would run a fan-out's command twice.
				entry.Lists["aliases"] = append(entry.Lists["aliases"], draft.Value{Text: alias, At: at})
			default:
				entry, previous = draft.NewEntry(alias, at), host
				entry.Fields["host"], entry.Address = draft.Value{Text: alias, At: at}, host.HostName
				d.Servers = append(d.Servers, entry)
			}
			taken[strings.ToLower(alias)] = alias
		}
	}
	return d, d.Settle()
}

// resolveAll returns the settings of each alias, or nil for one that cannot name a server.
func resolveAll(ctx context.Context, path string, lines [][]string) ([][]*sshconfig.Host, error) {
	var cache sshconfig.Cache
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(maxResolvers)
	hosts := make([][]*sshconfig.Host, len(lines))
	for i, line := range lines {
		hosts[i] = make([]*sshconfig.Host, len(line))
		for j, alias := range line {
			if !draft.IsName(alias) {
				continue
			}
			group.Go(func() (err error) {
				hosts[i][j], err = cache.Resolve(ctx, path, alias, sshconfig.Overrides{Offline: true})
				return err
			})
		}
	}
	return hosts, group.Wait()
}

func sameMachine(a, b *sshconfig.Host) bool {
	renamed := *a
	renamed.Alias = b.Alias
	return reflect.DeepEqual(&renamed, b) && !strings.Contains(a.ProxyCommand, "%n")
}
