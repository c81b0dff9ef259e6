package importer

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"postern/engine/datafile"
	"postern/engine/draft"
)

func isGroupSection(key string) bool {
	return slices.Contains([]string{"hosts", "vars", "children"}, strings.ToLower(key))
}

func (c *converter) readAnsibleYAML(root *datafile.Node) {
	inv := newInventory(c)
	for _, node := range root.Children {
		inv.readGroup(node)
	}
	inv.finish()
}

func (inv *inventory) readGroup(node *datafile.Node) *member {
	group := inv.group(node.Key, node.Line)
	group.defined = true
	if node.Kind != datafile.Map && node.Kind != datafile.Null {
		inv.skip(inv.at(node.Line), node.Key)
		return group
	}
	for _, section := range node.Children {
		switch strings.ToLower(section.Key) {
		case "vars":
			inv.readVariables(group.settings, section, inv.Source)
		case "children":
			for _, child := range namedEntries(section) {
				inv.readGroup(child).parents[group] = true
			}
		case "hosts":
			for _, host := range namedEntries(section) {
				own := settings{}
				inv.readVariables(own, host, inv.Source)
				inv.addHosts(host.Key, host.Line, group, own)
			}
		default:
			inv.Note(inv.at(section.Line), "%s was not carried over: a group holds only hosts, vars and children", datafile.Quote(section.Key))
		}
	}
	return group
}

// namedEntries returns the entries of hosts or children, which may also be one name or a list of names.
func namedEntries(section *datafile.Node) []*datafile.Node {
	switch {
	case section.IsScalar():
		return []*datafile.Node{{Kind: datafile.Null, Key: strings.TrimSpace(section.Text), Line: section.Line}}
	case section.Kind == datafile.List:
		var entries []*datafile.Node
		for _, item := range section.Children {
			entries = append(entries, namedEntries(item)...)
		}
		return entries
	}
	return section.Children
}

func (inv *inventory) readVariables(to settings, variables *datafile.Node, file string) {
	if variables.Kind != datafile.Map {
		if len(variables.Children) > 0 || variables.Kind != datafile.Null && variables.Text != "" {
			inv.Note(draft.Place{File: file, Line: variables.Line}, "these variables were not carried over: they must be name: value lines")
		}
		return
	}
	for _, node := range variables.Children {
		value := draft.Value{Text: node.Text, At: draft.Place{File: file, Line: node.Line}}
		if node.Kind == datafile.Null {
			value.Text = ""
		} else if !node.IsScalar() {
			value.Text = "{{ }}" // like a template, a vault or a structure is for Ansible to work out
		}
		inv.set(to, node.Key, value)
	}
}

// readBeside reads the group_vars or host_vars folder next to the inventory. It has a file or a
// folder for each member.
func (inv *inventory) readBeside(folder string, members map[string]*member) {
	dir := filepath.Join(filepath.Dir(inv.Source), folder)
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		inv.besideErr = errors.Join(inv.besideErr, err)
	}
	for _, entry := range entries {
		owner := members[entry.Name()]
		if extension := filepath.Ext(entry.Name()); owner == nil && isVariablesExtension(extension) {
			owner = members[strings.TrimSuffix(entry.Name(), extension)]
		}
		if owner != nil {
			inv.besideErr = errors.Join(inv.besideErr, inv.readVariablesAt(filepath.Join(dir, entry.Name()), owner.beside))
		}
	}
}

func isVariablesExtension(extension string) bool {
	return slices.Contains([]string{"", ".yml", ".yaml", ".json"}, extension)
}

func (inv *inventory) readVariablesAt(path string, to settings) error {
	if entries, err := os.ReadDir(path); err == nil {
		for _, entry := range entries {
			if name := entry.Name(); name[0] != '.' && !strings.HasSuffix(name, "~") && isVariablesExtension(filepath.Ext(name)) {
				err = errors.Join(err, inv.readVariablesAt(filepath.Join(path, name), to))
			}
		}
		return err
	}
	text, err := readText(path)
	if err != nil {
		return err
	}
	if strings.HasPrefix(text, "$ANSIBLE_VAULT") {
		inv.Note(draft.Place{File: path}, "this file was not carried over: it is encrypted")
		return nil
	}
	report := &datafile.Report{File: path}
	inv.readVariables(to, datafile.ParseYAML([]byte(text), report), path)
	return report.Err()
}
