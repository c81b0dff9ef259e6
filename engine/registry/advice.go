package registry

import (
	"errors"
	"fmt"
	"strings"

	"postern/engine/datafile"
)

// unknown words a name that selects nothing, with what the caller may have meant.
func (r *Registry) unknown(name string) error {
	for _, network := range r.Networks {
		if strings.EqualFold(network.Name, name) {
			return fmt.Errorf("%s is a network; select an address in %s", network.Name, network.CIDR)
		}
	}
	for _, server := range r.Servers {
		if server.hasTag(name) {
			return fmt.Errorf("unknown server %s; that is a tag, so give it in tags, or write tag:%s", datafile.Quote(name), name)
		}
	}
	if nearest := datafile.Nearest(name, r.names()); nearest != "" {
		return fmt.Errorf("unknown server %s; did you mean %q? %s", datafile.Quote(name), nearest, r.choices())
	}
	return fmt.Errorf("unknown server %s. %s", datafile.Quote(name), r.choices())
}

func (r *Registry) noneTagged(tags []string) error {
	inUse := map[string]bool{}
	for _, server := range r.Servers {
		for _, tag := range server.Tags {
			inUse[strings.ToLower(tag)] = true
		}
	}
	if len(inUse) == 0 {
		return errors.New("no server has tags; select by name. " + r.choices())
	}
	known := sortedNames(inUse)
	for _, tag := range tags {
		if inUse[tag] {
			continue
		}
		if nearest := datafile.Nearest(tag, known); nearest != "" {
			return fmt.Errorf("unknown tag %s; did you mean %q? The tags are %s", datafile.Quote(tag), nearest, abridge(known))
		}
		return fmt.Errorf("unknown tag %s. The tags are %s", datafile.Quote(tag), abridge(known))
	}
	return fmt.Errorf("none of those servers carries all of the tags %s; give fewer tags, or list the servers to see theirs", abridge(tags))
}

// names returns the names and aliases that can be selected.
func (r *Registry) names() []string {
	var names []string
	for _, server := range r.Sorted() {
		names = append(append(names, server.Name), server.Aliases...)
	}
	return names
}

// choices is the sentence that tells a caller what can be selected.
func (r *Registry) choices() string {
	var ranges []string
	for _, name := range sortedNames(r.Networks) {
		ranges = append(ranges, r.Networks[name].CIDR)
	}
	switch {
	case len(r.Servers) == 0 && ranges == nil && r.Held != nil:
		return "Your roles grant no server; the operator sets them in the registry"
	case len(r.Servers) == 0 && ranges == nil:
		return "The registry has no servers; the operator adds them to " + r.Path
	case len(r.Servers) == 0:
		return "Any address in " + abridge(ranges) + " can be selected"
	case ranges == nil:
		return "The servers are " + abridge(sortedNames(r.Servers))
	}
	return "The servers are " + abridge(sortedNames(r.Servers)) + ", and any address in " + abridge(ranges)
}

func abridge(names []string) string {
	const most = 12
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}
