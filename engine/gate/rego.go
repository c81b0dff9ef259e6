package gate

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/metrics"
	"github.com/open-policy-agent/opa/v1/storage"
	"github.com/open-policy-agent/opa/v1/storage/inmem"
	"github.com/open-policy-agent/opa/v1/topdown"
	"github.com/open-policy-agent/opa/v1/topdown/cache"

	"postern/hints"
	"postern/policy"
)

// query is a compiled expression, ready to be asked about any input.
type query struct {
	text     string
	body     ast.Body
	compiler *ast.Compiler
	store    storage.Store
	patterns cache.InterQueryValueCache // compiled globs and the like, never answers
	answers  memo[*ast.Term]            // for recall
}

// builtinRules are the entry points of the embedded Rego.
type builtinRules struct {
	effects, byCommand, host, address, lock, ruling, route, hints, confinement *query
}

// gatewayRules are those that only a gateway's callers meet.
type gatewayRules struct{ access, roles, jobFiles, signIn, oversight *query }

const answerVariable = "answer"

// compileBuiltin does its work once a process: the embedded rules are the same for every registry.
var compileBuiltin = sync.OnceValues(func() (*builtinRules, error) {
	rules, err := embedded(policy.Files, "*.rego")
	if err != nil {
		return nil, err
	}
	matcher, err := embedded(hints.Files, "*.rego")
	if err != nil {
		return nil, err
	}
	return compileRules(append(rules, matcher...))
})

// Prepare does the part of Load that needs no registry, and takes the longest. Load reports any fault.
func Prepare() { _, _ = compileBuiltin() }

func compileRules(sources []source) (*builtinRules, error) {
	rules := &builtinRules{}
	return rules, compileQueries(sources, map[string]**query{
		"data.postern.effects.summary":    &rules.effects,
		"data.postern.effects.by_command": &rules.byCommand,
		"data.postern.host.objections":    &rules.host,
		"data.postern.address.objections": &rules.address,
		"data.postern.lock.objections":    &rules.lock,
		"data.postern.ruling.route":       &rules.route,
		"data.postern.ruling.outcome":     &rules.ruling,
		"data.postern.confinement.plan":   &rules.confinement,
		"data.postern.hints.matches":      &rules.hints,
	})
}

// compileGateway waits for the first gateway caller, so that a local process starts no later for these rules.
var compileGateway = sync.OnceValues(func() (*gatewayRules, error) {
	own, err := embedded(policy.Files, "gateway/*.rego")
	if err != nil {
		return nil, err
	}
	shared, err := embedded(policy.Files, "paths.rego")
	if err != nil {
		return nil, err
	}
	rules := &gatewayRules{}
	return rules, compileQueries(append(own, shared...), map[string]**query{
		"data.postern.roles.access":         &rules.access,
		"data.postern.roles.objections":     &rules.roles,
		"data.postern.jobfiles.objections":  &rules.jobFiles,
		"data.postern.signin.objections":    &rules.signIn,
		"data.postern.oversight.objections": &rules.oversight,
	})
})

// compileQueries sets each target to the query with that text.
func compileQueries(sources []source, targets map[string]**query) error {
	modules, err := parseModules(sources)
	if err != nil {
		return err
	}
	// These rules are embedded, and `make test` has checked their types.
	compiler := newCompiler().WithSkipStages(ast.StageCheckTypes)
	if compiler.Compile(modules); compiler.Failed() {
		return compiler.Errors
	}
	for text, target := range targets {
		if *target, err = prepare(compiler, text); err != nil {
			return err
		}
	}
	return nil
}

// capabilities leaves out every builtin that could reach the network or answer differently the next time.
var capabilities = sync.OnceValue(func() *ast.Capabilities {
	offered := ast.CapabilitiesForThisVersion()
	offered.AllowNet = []string{}
	offered.Builtins = slices.DeleteFunc(offered.Builtins, func(b *ast.Builtin) bool { return b.Nondeterministic })
	return offered
})

func newCompiler() *ast.Compiler { return ast.NewCompiler().WithCapabilities(capabilities()) }

func parseModules(sources []source) (map[string]*ast.Module, error) {
	parsed, faults := make([]*ast.Module, len(sources)), make([]error, len(sources))
	var group sync.WaitGroup
	for i, file := range sources {
		group.Go(func() {
			parsed[i], faults[i] = ast.ParseModuleWithOpts(file.name, string(file.text), ast.ParserOptions{Capabilities: capabilities()})
		})
	}
	group.Wait()
	modules := make(map[string]*ast.Module, len(sources))
	for i, file := range sources {
		modules[file.name] = parsed[i]
	}
	return modules, errors.Join(faults...)
}

func prepare(compiler *ast.Compiler, text string) (*query, error) {
	body, err := ast.ParseBodyWithOpts(answerVariable+" = "+text, ast.ParserOptions{Capabilities: capabilities()})
	if err == nil {
		body, err = compiler.QueryCompiler().Compile(body)
	}
	if err != nil {
		return nil, err
	}
	patterns := cache.NewInterQueryValueCache(context.Background(), &cache.Config{
		InterQueryBuiltinValueCache: cache.InterQueryBuiltinValueCacheConfig{MaxNumEntries: new(maxCachedPatterns)},
	})
	return &query{text: text, body: body, compiler: compiler, store: inmem.New(), patterns: patterns}, nil
}

const maxCachedPatterns = 10_000

// session is the queries of one call, which stop when its context ends.
type session struct {
	ctx    context.Context
	cancel topdown.Cancel
	close  func() bool
}

func newSession(ctx context.Context) session {
	cancel := topdown.NewCancel()
	return session{ctx: ctx, cancel: cancel, close: context.AfterFunc(ctx, cancel.Cancel)}
}

// ask evaluates a query. Anything but exactly one answer is an error.
func (s session) ask(q *query, input *ast.Term) (*ast.Term, error) {
	transaction, err := q.store.NewTransaction(s.ctx)
	if err != nil {
		return nil, err
	}
	defer q.store.Abort(s.ctx, transaction)

	var answer *ast.Term
	answers := 0
	err = topdown.NewQuery(q.body).WithCompiler(q.compiler).WithStore(q.store).WithTransaction(transaction).
		WithInput(input).WithCancel(s.cancel).WithMetrics(metrics.NoOp()).WithStrictBuiltinErrors(true).
		WithInterQueryBuiltinValueCache(q.patterns).
		Iter(s.ctx, func(result topdown.QueryResult) error {
			answer = result[answerVariable]
			answers++
			return nil
		})
	switch {
	case s.ctx.Err() != nil:
		return nil, fmt.Errorf("the call ended before the policy had answered: %w", context.Cause(s.ctx))
	case err != nil:
		return nil, policyFault(err)
	case answers != 1 || answer == nil:
		return nil, policyFault(fmt.Errorf("%s is undefined", q.text))
	}
	return answer, nil
}

// recall is ask for a query whose inputs are small and few, whatever the command. Callers only read the answer.
func (s session) recall(q *query, input *ast.Term) (*ast.Term, error) {
	question := []byte(input.String())
	if answer, known := q.answers.get(question); known {
		return answer, nil
	}
	answer, err := s.ask(q, input)
	if err == nil {
		q.answers.keep(question, answer)
	}
	return answer, err
}

// objections asks one of the built-in queries whose answer is objections.
func (s session) objections(q *query, input *ast.Term) (objections, error) {
	answer, err := s.ask(q, input)
	if err != nil {
		return objections{}, err
	}
	return readObjections(answer, "")
}

func policyFault(err error) error {
	return fmt.Errorf("the policy failed, so nothing runs until the operator mends it: %w", err)
}

func misshapen(what string, got *ast.Term) error {
	return policyFault(fmt.Errorf("wanted %s, got %s", what, clip(fmt.Sprint(got))))
}
