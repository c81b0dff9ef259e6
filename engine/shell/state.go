package shell

import (
	"slices"
	"strings"
)

// shellState is what is known of one shell process at one point in its script.
//
// Each variable has the list of values that it may hold. Every change is logged in a trail, so that a subshell can
// be undone and a branch merged at a cost in proportion to what it changed. Whatever is not a variable only ever
// grows less certain, and counts in epoch so that a loop knows to look again.
type shellState struct {
	outer       *shellState // the shell that started this one
	login       bool        // it has the variables that sshd sets
	dirs        []value     // where it started
	readsScript bool        // its script is on its standard input
	blind       bool        // the code in hand runs at an unknown time, so no variable is known

	variables map[string][]value
	trail     []change
	abortFrom int // one more than the length of the trail when the current line could first have been abandoned

	visited    []value // the directories that it has left
	params     *params
	attributes map[string]attribute
	functions  map[string][]*function
	defined    []*function
	quirks     quirk
	epoch      int
}

type change struct {
	name string
	old  []value
}

// These are kept among the variables, under names that no variable can have.
const (
	cwdKey         = "."
	errexitKey     = "-e"
	functionSuffix = "()"
)

// params are $0, $1 and so on.
type params struct {
	zero  *arg
	list  []arg
	vague bool // the list is not known, or may have been shifted
}

type attribute uint8

const (
	inEnvironment attribute = 1 << iota
	isArray
	isInteger
	isReadonly
	changesCase
)

type quirk uint8

const (
	customIFS quirk = 1 << iota
	nullglob
	hasTrap
	trapAssigns
	redirected // exec may have replaced standard input
	holdsText  // some variable has held something other than a number
)

func (sh *shellState) mark(name string, attr attribute) {
	if sh.attributes[name]&attr == attr {
		return
	}
	if sh.attributes == nil {
		sh.attributes = map[string]attribute{}
	}
	sh.attributes[name] |= attr
	sh.epoch++
}

func (sh *shellState) acquire(q quirk) {
	if sh.quirks&q == 0 {
		sh.quirks |= q
		sh.epoch++
	}
}

var (
	unknownValues   = []value{anything}
	inheritedValues = []value{hole(inherited)}
	homeDir         = []value{literal("~")}
	unknownDir      = []value{literal(".")}
	switchedOn      = []value{literal("on")}
)

func (sh *shellState) get(name string) []value {
	switch values := sh.variables[name]; {
	case sh.blind && name == cwdKey:
		return unknownDir
	case name == "PWD" && values == nil && sh.startsPlainly():
		return []value{plainName.with(fromHost)}
	case sh.blind || isVolatile(name):
		return volatileValue(name)
	case values != nil:
		return values
	case name == cwdKey:
		return sh.dirs
	}
	for outer := sh.outer; outer != nil; outer = outer.outer {
		if outer.variables[name] != nil || outer.blind {
			return unknownValues
		}
	}
	switch {
	case strings.HasPrefix(name, "_"): // postern's own, which hold parts of the call
		return unknownValues
	case name == "HOME" && sh.outer == nil:
		return []value{homeValue("~")}
	case name == "HOME":
		return []value{homeValue("~"), literal("")} // a wrapper may have cleared the environment
	case (name == "USER" || name == "LOGNAME") && sh.login:
		return []value{plainName.with(inherited)}
	}
	return inheritedValues
}

// isVolatile reports whether the shell itself sets the variable, often to text that the script chooses.
func isVolatile(name string) bool {
	switch name {
	case "_", "PWD", "OLDPWD", "REPLY", "OPTARG", "OPTIND", "MAPFILE", "DIRSTACK", "FUNCNAME", "COPROC", "IFS", "SHELLOPTS",
		"RANDOM", "SRANDOM", "SECONDS", "LINENO", "HISTCMD", "EPOCHSECONDS", "EPOCHREALTIME", "PIPESTATUS", "GROUPS",
		"UID", "EUID", "PPID", "SHLVL", "SUDO_COMMAND", "SSH_ORIGINAL_COMMAND":
		return true
	}
	return strings.HasPrefix(name, "BASH")
}

func volatileValue(name string) []value {
	switch name {
	case "PWD":
		return []value{hole(noDash | nonEmpty)}
	case "RANDOM", "SRANDOM", "SECONDS", "LINENO", "EPOCHSECONDS", "PIPESTATUS", "UID", "EUID", "PPID", "BASHPID", "OPTIND":
		return []value{hole(numeric | noDash)} // dash leaves most of them unset
	}
	return unknownValues
}

func (sh *shellState) set(name string, values []value) {
	if sh.variables == nil {
		sh.variables = map[string][]value{}
	}
	sh.trail = append(sh.trail, change{name, sh.get(name)})
	sh.variables[name] = values
}

func (sh *shellState) isOn(key string) bool { return slices.Equal(sh.get(key), switchedOn) }

// mayAbort notes that bash could give up on the current line here, and go on with the next.
func (sh *shellState) mayAbort() {
	if sh.abortFrom == 0 {
		sh.abortFrom = len(sh.trail) + 1
	}
}

// merge lets each variable also have any value that it had since the trail was that long.
func (s scope) merge(from int) {
	sh := s.shell
	s.spend(len(sh.trail) - from)
	for _, c := range sh.trail[from:] {
		sh.variables[c.name] = union(sh.variables[c.name], c.old)
	}
}

// perhaps analyses code that may be skipped, or left at any point.
func (s scope) perhaps(analyse func()) {
	from := len(s.shell.trail)
	analyse()
	s.merge(from)
}

// isolated analyses code that runs in a subshell.
func (s scope) isolated(analyse func()) {
	sh := s.shell
	from, abortFrom := len(sh.trail), sh.abortFrom
	analyse()
	for _, c := range slices.Backward(sh.trail[from:]) {
		sh.variables[c.name] = c.old
	}
	sh.trail, sh.abortFrom = sh.trail[:from], abortFrom
}

// repeated analyses code that runs any number of times. It goes round until what is known at the top holds for
// every later round too, and keeps the facts of that last round.
func (s scope) repeated(analyse func(scope)) {
	s.loops++
	sh, facts := s.shell, s.facts
	commands, actions := len(facts.Commands), len(facts.Actions)
	for round := 0; s.spend(1); round++ {
		facts.Commands, facts.Actions = facts.Commands[:commands], facts.Actions[:actions]
		from, epoch, vague := len(sh.trail), sh.epoch, sh.params.vague
		s.perhaps(func() { analyse(s) })
		if grown := sh.widen(from, round); !grown && sh.epoch == epoch && sh.params.vague == vague {
			return
		}
	}
}

// widen reports whether a variable gained a value in this round, and gives up precision on one that keeps doing so.
func (sh *shellState) widen(from, round int) (grown bool) {
	seen := map[string]bool{}
	for _, c := range sh.trail[from:] {
		if seen[c.name] || sh.blind || isVolatile(c.name) {
			continue
		}
		seen[c.name] = true
		now := sh.variables[c.name]
		if !slices.ContainsFunc(now, func(v value) bool {
			return !slices.ContainsFunc(c.old, func(old value) bool { return old.covers(v) })
		}) {
			continue
		}
		grown = true
		switch {
		case round == 0:
		case c.name == cwdKey:
			sh.variables[c.name] = union(c.old, lostDir)
		case round < 3:
			sh.variables[c.name] = []value{summary(now)}
		default:
			sh.variables[c.name] = unknownValues
		}
	}
	return grown
}

// lostDir is a working directory that covers every other, so that a loop of cd commands settles.
var lostDir = unknownValues
