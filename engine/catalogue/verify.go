package catalogue

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Example is shell text from an entry, with the effect that the policy should give it.
type Example struct {
	Program string
	File    string
	Builtin bool   // false if the entry is the operator's
	Effect  string // "read", "change", "destructive" or "wipe"
	Command string
}

// Examples returns the examples of every entry, in a fixed order.
func (c *Catalogue) Examples() ([]Example, error) {
	var examples []Example
	seen := map[string]bool{}
	for _, name := range c.Names() {
		l := c.listings[name]
		id := l.file.name + "\n" + l.key
		if seen[id] {
			continue
		}
		seen[id] = true
		src, err := l.source()
		if err != nil {
			return nil, fmt.Errorf("%s: %w", l.file.name, err)
		}
		examples = src.appendExamples(examples, Example{Program: strings.Fields(l.key)[0], File: l.file.name, Builtin: l.file.builtin})
	}
	return examples, nil
}

func (s *source) appendExamples(examples []Example, example Example) []Example {
	for _, example.Effect = range slices.Sorted(maps.Keys(s.Examples)) {
		for _, example.Command = range s.Examples[example.Effect] {
			examples = append(examples, example)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(s.Commands)) {
		if sub := s.Commands[key]; sub != nil {
			examples = sub.appendExamples(examples, example)
		}
	}
	return examples
}

// Verify compiles the named programs and returns every fault in them.
func (c *Catalogue) Verify(names []string) error {
	var faults []error
	for _, name := range names {
		program, err := c.Lookup(name)
		if program != nil {
			if err = c.verifyLikes(program.entry); err != nil {
				err = fmt.Errorf("%s: %w", c.listings[name].file.name, err)
			}
		}
		if err != nil && !slices.ContainsFunc(faults, func(earlier error) bool { return earlier.Error() == err.Error() }) {
			faults = append(faults, err)
		}
	}
	return errors.Join(faults...)
}

func (c *Catalogue) verifyLikes(e *entry) error {
	_, _, err := c.resolve(e)
	for _, name := range slices.Sorted(maps.Keys(e.commands)) {
		if err == nil {
			err = c.verifyLikes(e.commands[name])
		}
	}
	return err
}
