package importer

import (
	"cmp"
	"strings"

	"postern/engine/datafile"
	"postern/engine/draft"
)

// readTree reads a JSON or YAML file: a list of servers, or else an Ansible inventory.
func (c *converter) readTree(root *datafile.Node) {
	switch {
	case root.Kind == datafile.List:
		c.readServers(root, false)
	case root.Kind != datafile.Map:
	case hasServerList(root):
		c.readListFile(root)
	default:
		c.readAnsibleYAML(root)
	}
}

// hasServerList tells `servers` and `hosts` from Ansible groups of those names, which hold only
// hosts, vars and children.
func hasServerList(root *datafile.Node) bool {
	for _, field := range root.Children {
		if key := plainKey(field.Key); key == "servers" || key == "hosts" {
			return field.Kind == datafile.List || len(field.Children) > 0 && !isGroupSection(field.Children[0].Key)
		}
	}
	return false
}

func (c *converter) readListFile(root *datafile.Node) {
	limited := false
	var lists []*datafile.Node
	for _, field := range c.fieldsOf(root, nil) {
		switch field.name {
		case "servers", "hosts":
			lists = append(lists, field.Node)
		case "databases":
			c.readDatabases(field.Node)
		case "requiretailnet":
			c.Settings["requireTailnet"] = c.valueOf(field.Node)
		default:
			limited = c.skipField(field.Node) || limited
		}
	}
	for _, list := range lists {
		c.readServers(list, limited)
	}
}

// field is an entry of a map, under the name by which the importer knows it.
type field struct {
	*datafile.Node
	name string
}

func (c *converter) fieldsOf(node *datafile.Node, synonyms map[string]string) []field {
	var fields []field
	first := map[string]int{}
	for _, child := range node.Children {
		name := cmp.Or(synonyms[plainKey(child.Key)], plainKey(child.Key))
		if line, repeated := first[name]; repeated {
			c.report.Duplicate(child.Line, datafile.Path{child.Key}, line)
			continue
		}
		first[name] = child.Line
		if child.Kind != datafile.Null {
			fields = append(fields, field{Node: child, name: name})
		}
	}
	return fields
}

// entriesOf yields the items of a list, or of a map from names to entries.
func (c *converter) entriesOf(list *datafile.Node) []*datafile.Node {
	if list.IsScalar() {
		c.report.Add(list.Line, datafile.Path{list.Key}, "this must be a list of entries; write one")
	}
	var entries []*datafile.Node
	for _, item := range list.Children {
		if item.Kind == datafile.Map {
			entries = append(entries, item)
		} else if item.Kind != datafile.Null {
			c.Note(c.at(item.Line), "an entry was left out: it must have fields such as name and host")
		}
	}
	return entries
}

func (c *converter) valueOf(node *datafile.Node) draft.Value {
	if !node.IsScalar() {
		c.report.Add(node.Line, datafile.Path{node.Key}, "this must be one plain value; write one, or remove the field")
	}
	return draft.Value{Text: node.Text, At: c.at(node.Line)}
}

// valuesOf takes a list, or text with commas.
func (c *converter) valuesOf(node *datafile.Node) []draft.Value {
	items := node.Children
	if node.Kind != datafile.List {
		items = []*datafile.Node{node}
	}
	var values []draft.Value
	for _, item := range items {
		if !item.IsScalar() && item.Kind != datafile.Null {
			c.Note(c.at(item.Line), "%s was not carried over in full: it must be a list of plain words", datafile.Quote(node.Key))
			continue
		}
		for text := range strings.SplitSeq(item.Text, ",") {
			if text = strings.TrimSpace(text); text != "" {
				values = append(values, draft.Value{Text: text, At: c.at(item.Line)})
			}
		}
	}
	return values
}

// readServers reads a list of servers. limited says that the file restricts all of them in a way
// that cannot be carried over.
func (c *converter) readServers(list *datafile.Node, limited bool) {
	synonyms := map[string]string{
		"addr": "host", "address": "host", "hostname": "host", "ip": "host", "username": "user", "alias": "aliases",
		"allownontailnet": "allowNonTailnet", "proxyjump": "jump",
		"identityfile": "identityFile", "keyfile": "identityFile", "keypath": "identityFile", "privatekeypath": "identityFile",
	}
	for _, item := range c.entriesOf(list) {
		entry, limited := draft.NewEntry(item.Key, c.at(item.Line)), limited
		for _, field := range c.fieldsOf(item, synonyms) {
			switch field.name {
			case "name":
				entry.Name = strings.TrimSpace(c.valueOf(field.Node).Text)
			case "host", "user", "port", "identityFile", "jump", "cwd", "tier", "allowNonTailnet":
				entry.Fields[field.name] = c.valueOf(field.Node)
			case "policy":
				if field.IsScalar() {
					entry.Fields["policy"] = draft.Value{Text: plainKey(field.Text), At: c.at(field.Line)} // read-only, read_only
				} else {
					limited = c.skipField(field.Node) || limited
				}
			case "aliases", "tags":
				entry.Lists[field.name] = c.valuesOf(field.Node)
			default:
				limited = c.skipField(field.Node) || limited
			}
		}
		if host, ok := entry.Fields["host"]; ok {
			c.setHost(entry, host)
		}
		entry.Name = cmp.Or(entry.Name, entry.Fields["host"].Text)
		if limited && entry.Fields["policy"].Text != "restricted" {
			entry.Fields["policy"] = draft.Value{Text: "restricted", At: entry.At}
			c.Note(entry.At, "%s is restricted, with nothing allowed, because a limit on it was not carried over; set its policy, allow and deny yourself",
				datafile.Quote(entry.Name))
		}
		c.addServer(entry)
	}
}

// skipField notes a field that is not carried over, and reports whether it seems to limit what may
// be done, so that losing it could widen the policy.
func (c *converter) skipField(node *datafile.Node) bool {
	c.skip(c.at(node.Line), node.Key)
	return isLimit(node)
}

func isLimit(node *datafile.Node) bool {
	key := plainKey(node.Key)
	grants := containsAny(key, "allow", "whitelist", "enable", "permit")
	limits := containsAny(key, "deny", "denied", "disallow", "block", "blacklist", "forbid", "restrict", "readonly", "disable",
		"confirm", "approv", "askbefore", "permission", "policy")
	switch text := strings.ToLower(strings.TrimSpace(node.Text)); {
	case !grants && !limits:
		for _, child := range node.Children {
			if isLimit(child) {
				return true
			}
		}
		return false
	case text == "true":
		return limits
	case text == "false":
		return !limits
	}
	return grants && !limits || node.Text != "" || len(node.Children) > 0
}

func (c *converter) readDatabases(list *datafile.Node) {
	engines := map[string]string{"postgresql": "postgres", "pg": "postgres", "sqlite3": "sqlite"}
	for _, item := range c.entriesOf(list) {
		entry := draft.NewEntry(item.Key, c.at(item.Line))
		for _, field := range c.fieldsOf(item, nil) {
			switch field.name {
			case "name":
				entry.Name = c.valueOf(field.Node).Text
			case "server", "container":
				entry.Fields[field.name] = c.valueOf(field.Node)
			case "engine":
				engine := c.valueOf(field.Node)
				engine.Text = cmp.Or(engines[plainKey(engine.Text)], engine.Text)
				entry.Fields["engine"] = engine
			default:
				c.skip(c.at(field.Line), field.Key)
			}
		}
		c.Databases = append(c.Databases, entry)
	}
}
