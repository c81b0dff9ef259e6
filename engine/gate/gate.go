// Package gate decides whether a call may run. It gathers facts in Go, asks Rego for every effect and verdict,
// and is the only maker of the Permit that the SSH layer needs.
//
// A call is judged in stages, so that each is evaluated once for all the servers that share its input: the
// effects of the script, the objections of each distinct host policy, those of the address rules and of the
// operator's own rules, and last the verdicts. Any error, and any answer of the wrong shape, means no Permit.
package gate

import (
	"errors"
	"fmt"
	"sync"

	"postern/engine/catalogue"
	"postern/engine/registry"
	"postern/engine/shell"
	"postern/policy"
)

// Gate judges calls against one registry. It is safe for concurrent use.
type Gate struct {
	registry  *registry.Registry
	catalogue *catalogue.Catalogue
	rules     *builtinRules
	site      *siteRules // nil if the operator has no Rego
	hints     *hintIndex
	hosts     *hosts
	files     []string
	caseFiles []string
	revision  string
	plans     memo[confinementPlan] // those that refuse nothing, as most reads ask one of a few questions

	holders, accesses memo[*Access] // by user, and by Rego's answer
}

// Load compiles the built-in policy and that in the registry's policyDirs, and parses every server's allow and
// deny entries. It reports all that is wrong with them at once.
func Load(reg *registry.Registry) (*Gate, error) {
	folders, err := readPolicyDirs(reg.PolicyDirs)
	if err != nil {
		return nil, err
	}
	g := &Gate{registry: reg, files: folders.watched, caseFiles: folders.cases}
	g.holders.room, g.plans.room = mostUsersKept, maxCachedPlans

	var faults [5]error
	var group sync.WaitGroup
	for i, step := range []func() error{
		func() (err error) { g.rules, err = compileBuiltin(); return err },
		func() (err error) { g.site, err = compileSite(folders.rego); return err },
		func() (err error) { g.hints, err = loadHints(folders.hints); return err },
		func() (err error) { g.revision, err = revision(reg, folders); return err },
		func() (err error) {
			if g.catalogue, err = catalogue.Load(policy.Files, reg.PolicyDirs); err != nil {
				return fmt.Errorf("the catalogue does not load: %w", err)
			}
			g.hosts, err = g.prepareHosts()
			return err
		},
	} {
		group.Go(func() { faults[i] = step() })
	}
	group.Wait()
	if err := errors.Join(faults[:]...); err != nil {
		return nil, err
	}
	return g, nil
}

// Revision identifies everything that verdicts depend on: the registry, the rules and the catalogue.
func (g *Gate) Revision() string { return g.revision }

// Files lists the operator's policy files and their folders, to watch for a reload.
func (g *Gate) Files() []string { return g.files }

// CaseFiles lists the operator's files of policy tests.
func (g *Gate) CaseFiles() []string { return g.caseFiles }

// Catalogue is the built-in entries and the operator's.
func (g *Gate) Catalogue() *catalogue.Catalogue { return g.catalogue }

func (g *Gate) analyze(script shell.Script) (*shell.Facts, error) {
	return shell.Analyze(g.catalogue, script)
}
