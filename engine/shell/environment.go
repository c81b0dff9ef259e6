package shell

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"mvdan.cc/sh/v3/syntax"

	"postern/engine/catalogue"
)

// export is a variable that programs will find in their environment.
type export struct {
	name   string
	values []value
	span   Span
	depth  int // of the command that it was given to
}

// nameSet holds names, and prefixes written with a final *.
type nameSet struct {
	names    map[string]bool
	prefixes []string
}

func lazyNameSet(list string) func() nameSet {
	return sync.OnceValue(func() nameSet {
		set := nameSet{names: map[string]bool{}}
		for name := range strings.FieldsSeq(list) {
			if prefix, open := strings.CutSuffix(name, "*"); open {
				set.prefixes = append(set.prefixes, prefix)
			} else {
				set.names[name] = true
			}
		}
		return set
	})
}

func (set nameSet) has(name string) bool {
	return set.names[name] || slices.ContainsFunc(set.prefixes, func(p string) bool { return strings.HasPrefix(name, p) })
}

var (
	// shellVariables steer the shell, the loader or the C library, and so every command.
	shellVariables = lazyNameSet(`PATH HOME SHELL ENV BASH* SHELLOPTS CDPATH GLOBIGNORE GLOBSORT EXECIGNORE FPATH PS0 PS1
		PS2 PS4 PROMPT_COMMAND POSIXLY_CORRECT POSIX_PEDANTIC _POSIX* PWD OLDPWD DIRSTACK FUNCNEST TMOUT TEXTDOMAIN*
		HISTFILE* HISTSIZE HISTCMD histchars auto_resume MAILCHECK MAILPATH LD_* DYLD_* GCONV_PATH GLIBC_* MALLOC_* LOCPATH
		NLSPATH GETCONF_DIR HOSTALIASES LOCALDOMAIN RES_OPTIONS RESOLV_* TMPDIR ZDOTDIR`)

	// toolVariables steer particular programs, and a login may have exported them already.
	toolVariables = lazyNameSet(`EDITOR VISUAL BROWSER LESS* MORE MAN* XDG_* GIT_* DOCKER_* COMPOSE_* CONTAINER_HOST
		CONTAINERS_* KUBE* HELM_* SYSTEMD_* DBUS_* SSH_* SUDO_* PYTHON* PERL* RUBY* GEM_* BUNDLE_* NODE_* NPM_* npm_* PHP*
		JAVA_* _JAVA* JDK_* CLASSPATH GOFLAGS GOROOT GOPATH PIP_* PG* PSQL* MYSQL* MARIADB* REDIS* SQLITE* ETCD* AWS_* AWK*
		GAWK* GREP_OPTIONS TAR_* TAPE GZIP BZIP* XZ_* ZSTD* ZIP* UNZIP* CURL_* WGET* SYSTEM_WGETRC OPENSSL_* SSL* QLOGDIR
		RSYNC_* RIPGREP_* APT_* DPKG_* LVM_* GNUPG* GPG_* KRB5* TERMINFO* DISPLAY MAGIC`)

	// displayVariables only change how output looks.
	displayVariables = lazyNameSet(`TZ TERM COLUMNS LINES NO_COLOR CLICOLOR CLICOLOR_FORCE FORCE_COLOR LANGUAGE GREP_COLOR
		GREP_COLORS SYSTEMD_COLORS SYSTEMD_URLIFY TIMEFORMAT DEBIAN_FRONTEND IFS`)
)

type reach int

const (
	reachesNothing reach = iota
	reachesSomePrograms
	reachesNamedPrograms
	reachesEverything
)

// reachOf says what a variable with these values could steer.
func reachOf(name string, values []value) reach {
	every := func(fits func(string) bool) bool {
		return !slices.ContainsFunc(values, func(v value) bool { return !v.known() || !fits(v.text) })
	}
	switch {
	case !syntax.ValidName(name) || shellVariables().has(name):
		return reachesEverything
	case name == "LANG" || strings.HasPrefix(name, "LC_"):
		if every(isPlainLocale) {
			return reachesNothing
		}
		return reachesEverything
	case strings.HasSuffix(name, "PAGER"):
		if every(func(text string) bool { return text == "" || text == "cat" }) {
			return reachesNothing
		}
		return reachesEverything
	case displayVariables().has(name):
		return reachesNothing
	case toolVariables().has(name) || strings.HasSuffix(strings.ToLower(name), "_proxy"):
		return reachesNamedPrograms
	case isLowerCase(name):
		return reachesNothing // POSIX keeps these names for scripts
	}
	return reachesSomePrograms
}

// isPlainLocale rules out encodings such as GBK, in which a backslash can be half of a character and so the shell
// would read the script differently.
func isPlainLocale(name string) bool {
	name = strings.ToLower(name)
	return !strings.Contains(name, "/") && (name == "" || name == "c" || name == "posix" || name == "en_us" ||
		strings.HasSuffix(name, ".utf-8") || strings.HasSuffix(name, ".utf8"))
}

func isLowerCase(name string) bool {
	return name != "" && 'a' <= name[0] && name[0] <= 'z' && name == strings.ToLower(name)
}

// assign follows the setting of a shell variable, by whatever means.
func (s scope) assign(name string, values []value, span Span) {
	sh := s.shell
	attributes := sh.attributes[name]
	if attributes&isInteger != 0 || isVolatile(name) && volatileValue(name)[0].has(numeric) {
		s.requireNumbers(values, span)
		values = []value{integer}
		if isVolatile(name) {
			s.report(assignment(name, span))
		}
	}
	if attributes&changesCase != 0 {
		values = unknownValues
	}
	if attributes&(isReadonly|isArray) != 0 {
		values = union(sh.get(name), values)
	}
	if attributes&(isReadonly|isInteger) != 0 || isVolatile(name) {
		sh.mayAbort()
	}
	if name == "IFS" {
		sh.acquire(customIFS)
	}
	if slices.ContainsFunc(values, func(v value) bool { return !v.isNumber() }) {
		sh.acquire(holdsText)
	}
	sh.set(name, values)
	switch r := reachOf(name, values); {
	case r == reachesEverything:
		s.report(assignment(name, span))
	case r == reachesNamedPrograms || r == reachesSomePrograms && attributes&inEnvironment != 0:
		s.exports = append(s.exports, export{name: name, values: values, span: span})
	}
}

// assignPerhaps is assign for a variable that may also keep its value.
func (s scope) assignPerhaps(name string, values []value, span Span) {
	s.perhaps(func() { s.assign(name, values, span) })
}

func assignment(name string, span Span) Action {
	return Action{Kind: KindAssign, Command: -1, Span: span, Detail: cmp.Or(name, "="),
		Remedy: "leave the variable alone, or give your own a lower-case name"}
}

func (e export) steers(program *catalogue.Program) bool {
	switch reachOf(e.name, e.values) {
	case reachesNothing, reachesEverything: // the latter was reported where it was set
		return false
	case reachesSomePrograms:
		if program.AcceptsOthers() {
			return false
		}
	}
	return !program.Builtin && !program.Accepts(e.name)
}

// checkEnvironment looks at the variables that are given to one command, and notes it for checkExports.
func (s scope) checkEnvironment(program *catalogue.Program, command int) {
	s.spend(len(s.env))
	for _, e := range s.env {
		if e.steers(program) {
			action := assignment(e.name, e.span)
			action.Command = command
			s.report(action)
		}
	}
	if !slices.Contains(s.programs, program) {
		s.programs = append(s.programs, program)
	}
}

// checkExports takes every exported variable to reach every program, since a loop, function or trap can reorder them.
func (s scope) checkExports() {
	for _, e := range s.exports {
		if s.spend(len(s.programs)/8) && slices.ContainsFunc(s.programs, e.steers) {
			s.report(assignment(e.name, e.span))
		}
	}
}
