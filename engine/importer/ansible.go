package importer

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"postern/engine/datafile"
	"postern/engine/draft"
)

// inventory is an Ansible inventory, in either notation.
type inventory struct {
	*converter
	hosts  []*member // in the file's order
	byName map[string]*member
	groups map[string]*member
	listed int // hosts named so far, counting repeats
}

// member is a host or a group.
type member struct {
	name     string
	at       draft.Place
	parents  map[*member]bool
	settings settings // from the inventory itself
	beside   settings // from host_vars or group_vars
	defined  bool     // a group with a section of its own
	depth    int      // below the group "all"; 0 until known
}

// settings holds the variables that postern can use, by the registry's name for them.
type settings map[string]draft.Value

func newInventory(c *converter) *inventory {
	inv := &inventory{converter: c, byName: map[string]*member{}, groups: map[string]*member{}}
	inv.group("all", 0).defined = true
	inv.group("ungrouped", 0).defined = true
	return inv
}

func (inv *inventory) newMember(name string, line int) *member {
	return &member{name: name, at: inv.at(line), parents: map[*member]bool{}, settings: settings{}, beside: settings{}}
}

func (inv *inventory) group(name string, line int) *member {
	if inv.groups[name] == nil {
		inv.groups[name] = inv.newMember(name, line)
	}
	return inv.groups[name]
}

// addHosts puts the hosts of a pattern such as web[01:20]:2222 into a group.
func (inv *inventory) addHosts(pattern string, line int, group *member, own settings) {
	if inv.listed > maxListed {
		return
	}
	names, port, err := expandHosts(pattern)
	if err != nil {
		inv.report.Add(line, nil, "%v", err)
		return
	}
	for _, name := range names {
		host := inv.byName[name]
		if host == nil {
			host = inv.newMember(name, line)
			inv.hosts, inv.byName[name] = append(inv.hosts, host), host
			if port != "" {
				host.settings["port"] = draft.Value{Text: port, At: host.at}
			}
		} else if port != "" && port != host.settings["port"].Text {
			inv.Note(inv.at(line), "this port was not carried over: as in Ansible, a host keeps the port of the line that first names it")
		}
		host.parents[group] = true
		maps.Copy(host.settings, own)
	}
	if inv.listed += len(names); inv.listed > maxListed || len(inv.hosts) > maxServers {
		inv.report.Add(line, nil, "%v", tooManyServers())
		inv.listed = maxListed + 1
	}
}

// maxListed allows every host to be in twenty groups.
const maxListed = 20 * maxServers

// set keeps a variable if postern can use it, and notes it if not.
func (inv *inventory) set(to settings, name string, value draft.Value) {
	field := ""
	switch strings.ToLower(name) {
	case "ansible_host", "ansible_ssh_host":
		field = "host"
	case "ansible_port", "ansible_ssh_port":
		field = "port"
	case "ansible_user", "ansible_ssh_user":
		field = "user"
	case "ansible_private_key_file", "ansible_ssh_private_key_file":
		field = "identityFile"
	case "ansible_connection", "ansible_group_priority", "ansible_ssh_args", "ansible_ssh_common_args", "ansible_ssh_extra_args":
		field = strings.ToLower(name)
	default:
		inv.skip(value.At, name)
		return
	}
	to[field] = value
}

// finish turns the hosts into servers.
func (inv *inventory) finish() {
	for _, name := range slices.Sorted(maps.Keys(inv.groups)) {
		group := inv.groups[name]
		if !group.defined {
			inv.report.Add(group.at.Line, nil, "the group %s has no section of its own; add one, or correct the name", datafile.Quote(name))
		}
		if !inv.measure(group, 0) {
			inv.report.Add(group.at.Line, nil, "the group %s is within itself, or too deeply nested; remove one of the children", datafile.Quote(name))
			return
		}
	}
	if inv.report.Err() != nil {
		return
	}
	inv.readBeside("group_vars", inv.groups)
	inv.readBeside("host_vars", inv.byName)
	for _, host := range inv.hosts {
		inv.convert(host)
	}
}

// measure works out a group's depth, and reports false for a cycle.
func (inv *inventory) measure(group *member, climbed int) bool {
	const maxNesting = 100
	if group.depth > 0 || group.name == "all" {
		return true
	}
	depth := 1
	for parent := range group.parents {
		if climbed > maxNesting || !inv.measure(parent, climbed+1) {
			return false
		}
		depth = max(depth, parent.depth+1)
	}
	group.depth = depth
	return true
}

// groupsOf returns every group around a host, in the order in which Ansible applies their variables.
func (inv *inventory) groupsOf(host *member) []*member {
	around := map[*member]bool{inv.groups["all"]: true}
	var climb func(*member)
	climb = func(from *member) {
		for parent := range from.parents {
			if !around[parent] {
				around[parent] = true
				climb(parent)
			}
		}
	}
	climb(host)
	ungrouped := inv.groups["ungrouped"]
	if delete(around, ungrouped); len(around) == 1 {
		around[ungrouped] = true
	}
	priority := func(group *member) int {
		number, _ := strconv.Atoi(cmp.Or(group.settings["ansible_group_priority"].Text, "1"))
		return number
	}
	return slices.SortedFunc(maps.Keys(around), func(a, b *member) int {
		return cmp.Or(cmp.Compare(a.depth, b.depth), cmp.Compare(priority(a), priority(b)), cmp.Compare(a.name, b.name))
	})
}

func (inv *inventory) convert(host *member) {
	entry := draft.NewEntry(host.name, host.at)
	merged := settings{"host": {Text: host.name, At: host.at}}
	groups := inv.groupsOf(host)
	for _, group := range groups {
		maps.Copy(merged, group.settings)
		if group.name != "all" && group.name != "ungrouped" {
			entry.Lists["tags"] = append(entry.Lists["tags"], draft.Value{Text: group.name, At: group.at})
		}
	}
	for _, group := range groups {
		maps.Copy(merged, group.beside)
	}
	maps.Copy(merged, host.settings)
	maps.Copy(merged, host.beside)

	connection := merged["ansible_connection"]
	switch plugin := strings.ToLower(strings.TrimSpace(connection.Text)); plugin[strings.LastIndex(plugin, ".")+1:] {
	case "", "ssh", "smart", "paramiko", "paramiko_ssh", "libssh":
	case "network_cli":
		entry.Fields["shell"] = draft.Value{Text: "none", At: connection.At}
	default:
		inv.Note(connection.At, "%s was left out: its ansible_connection is not SSH", datafile.Quote(host.name))
		return
	}
	for _, field := range []string{"user", "port", "identityFile"} {
		if value, ok := merged[field]; ok {
			entry.Fields[field] = value
		}
	}
	for _, name := range []string{"ansible_ssh_args", "ansible_ssh_common_args", "ansible_ssh_extra_args"} {
		if !inv.applySSHArguments(entry, name, merged[name]) {
			return
		}
	}
	// The one template that is common in ansible_host.
	address := merged["host"]
	address.Text = strings.NewReplacer("{{ inventory_hostname }}", host.name, "{{inventory_hostname}}", host.name).Replace(address.Text)
	inv.setHost(entry, address)
	inv.addServer(entry)
}
