package remote

import (
	"fmt"
	"slices"
	"strings"

	"postern/engine/shell"
)

// pagersOff keeps programs on a terminal from waiting for a key.
var pagersOff = []string{"PAGER=cat", "GIT_PAGER=cat", "MANPAGER=cat", "SYSTEMD_PAGER=cat", "PSQL_PAGER=cat", "AWS_PAGER="}

// request is what the login shell reads. The caller sends the order's stdin
// after it, except to a shared shell, whose request carries it.
func (o *order) request(k kind, m markers) string {
	c := &code{dialect: o.dialect, markers: m}
	if o.confinement.Required {
		c.ours(`[[ ${__postern_wall-} == %s ]] || { \builtin printf %s "refused ${__postern_wall-}"; \builtin exit 1; }`, string(wallUp), shell.Quote(m.public()))
	}
	switch {
	case k == terminal:
		c.ours(`\command stty icanon`)
	case k != shared && o.trails:
		c.ours(`\builtin echo "+$$" >&5`)
	}
	if k != shared {
		c.ours(`\command exec 5>&-`)
	}
	c.ours(`\builtin printf %s "begin ${__postern_wall-}" >&2`, shell.Quote(m.public()))
	inner := ""
	switch {
	case !o.nested() || o.PTY || o.directSudo() && o.Cwd == "":
	case o.directSudo():
		inner = o.innerDialect().line(o.innerCode(m)) // one line, so that it can be skipped
	default:
		inner = o.innerDialect().frame(o.innerCode(m))
	}
	if k == shared {
		if input := inner + o.Stdin; input != "" {
			c.ours(`\command exec < <(\builtin printf %%b '%s')`, escape(input))
		} else {
			c.ours(`\command exec </dev/null`)
		}
		inner = ""
	}
	if o.nested() {
		o.descend(c)
	} else {
		c.enter(directory(o.Cwd), o.environment())
		c.run(o.Script, o.words)
	}
	if k == terminal {
		return o.dialect.line(c.String())
	}
	if k == shared && o.dialect == bash {
		return block(bash.frame(c.String()))
	}
	return o.dialect.frame(c.String()) + inner
}

func (o *order) environment() []string {
	if o.PTY {
		return slices.Concat(pagersOff, o.Env)
	}
	return o.Env
}

func (o *order) innerDialect() dialect {
	if o.Container != "" {
		return posix
	}
	return o.dialect
}

// innerCode is the request of the shell behind sudo or docker.
func (o *order) innerCode(m markers) string {
	c := &code{dialect: o.innerDialect(), markers: m}
	c.ours("__postern_options=")
	cwd := directory(o.Cwd)
	if o.Container == "" && cwd != "" {
		cwd = `"$__postern_cwd"` // expanded before sudo, so that ~ is the account's home
	}
	if o.Container != "" && o.PTY {
		c.ours("stty -echo -onlcr 2>/dev/null")
	}
	c.enter(cwd, o.environment())
	c.run(o.Script, nil)
	return c.String()
}

// directSudo reports whether sudo can be given the command's own words, which is
// what a narrow sudoers rule matches. sudo would drop some variables unannounced.
func (o *order) directSudo() bool {
	return o.Sudo && o.Container == "" && o.words != nil && !slices.ContainsFunc(o.Env, func(variable string) bool {
		return strings.HasPrefix(variable, "PATH=") || strings.HasPrefix(variable, "LD_")
	})
}

// descend has the login shell start sudo, docker or both.
func (o *order) descend(c *code) {
	sudo := ""
	switch {
	case o.Sudo && o.password != "":
		c.ours("%s", o.dialect.adapt(script("sudo"))+"__postern_password="+shell.Quote(o.password))
		c.orFail("password", "__postern_authorize")
		sudo = "__postern_sudo "
	case o.Sudo:
		sudo = "sudo -n "
	}

	// A second terminal would echo and cut a request, so there it is an argument.
	driver := o.innerDialect().driver("request")
	if o.PTY {
		driver = o.innerDialect().adapt(`__postern_cwd=${1-}; \builtin set --; \builtin eval `) + shell.Quote(o.innerCode(c.markers)) + `; "$@"`
	}
	inner := fmt.Sprintf("%[1]s -c %[2]s %[1]s", o.innerDialect(), shell.Quote(driver))
	switch {
	case o.Container != "" && o.PTY:
		// The command's stderr comes on stdout. Docker's own would mix with it, and after a quick
		// command complains of a terminal that it could not resize.
		c.ours(`\command exec 2>/dev/null`)
		inner = "docker exec -it " + shell.Quote(o.Container) + " " + inner
	case o.Container != "":
		inner = "docker exec -i " + shell.Quote(o.Container) + " " + inner
	default:
		inner += " " + directory(o.Cwd)
	}
	if o.Sudo {
		inner = sudo + "-- " + inner
	}
	if !o.directSudo() {
		c.ours(`\builtin set -- %s`, inner)
		return
	}

	direct := &code{dialect: c.dialect, markers: c.markers}
	if o.Cwd != "" && !o.PTY {
		direct.ours(`\builtin read -r __postern`)
	}
	if o.PTY {
		direct.ours("TERM=dumb") // the one way to turn pagers off that sudo lets through
	}
	direct.enter("", o.Env)
	if len(o.Env) > 0 {
		var names []string
		for _, variable := range o.Env {
			name, _, _ := strings.Cut(variable, "=")
			names = append(names, name)
		}
		sudo += shell.Quote("--preserve-env="+strings.Join(names, ",")) + " "
	}
	direct.ours(`\builtin set -- %s-- %s`, sudo, shell.Join(o.words))
	if o.Cwd == "" {
		c.ours("%s", direct.String())
		return
	}
	// A directory that only root may enter needs root's shell after all.
	c.ours(`if \builtin cd -- %s 2>/dev/null; then %s; else \builtin set -- %s; fi`, directory(o.Cwd), direct.String(), inner)
}

// code is shell code that prepares a command and leaves it in "$@".
type code struct {
	strings.Builder
	dialect dialect
	markers markers
}

// ours adds a statement. The format is adapted to the dialect; the words, which
// must be quoted, are not.
func (c *code) ours(format string, words ...string) {
	if c.Len() > 0 {
		c.WriteString("; ")
	}
	operands := make([]any, len(words))
	for i, word := range words {
		operands[i] = word
	}
	fmt.Fprintf(c, c.dialect.adapt(format), operands...)
}

// orFail adds a step without which nothing may run.
func (c *code) orFail(step, statement string) {
	c.ours(`%s || { \builtin printf %s 'failed %s'; \builtin exit 1; }`, statement, shell.Quote(c.markers.public()), step)
}

// enter sets the directory and variables, and then declares the command started.
func (c *code) enter(cwd string, env []string) {
	if cwd != "" {
		c.orFail("cwd", c.dialect.builtin()+"cd -- "+cwd)
	}
	if len(env) > 0 {
		c.orFail("env", c.dialect.builtin()+"export "+shell.Join(env))
	}
	c.ours(`\builtin printf %s "start $$ ${PATH-}"`, shell.Quote(c.markers.public()))
}

// run leaves the script as the shell's next command, and nothing else of ours.
func (c *code) run(script string, words []string) {
	const evaluate = `\builtin set -- builtin eval "\\builtin set --; $__postern_options$BASH_EXECUTION_STRING"`
	switch {
	case script == "": // postern's own program
		c.ours(`\builtin set -- %s`, shell.Join(words))
	case c.dialect != bash:
		c.ours(`\builtin set -- eval "\\builtin set --; $__postern_options"%s`, shell.Quote(script))
	case words == nil || strings.Contains(script, "\n"):
		c.ours("SECONDS=0 BASH_EXECUTION_STRING=%s; "+evaluate, shell.Quote(script))
	default:
		// bash -c becomes a lone program, where eval would fork and wait for it.
		c.ours(`if [[ $__postern_options ]] || \builtin shopt -q expand_aliases; then BASH_EXECUTION_STRING=%s; `+evaluate+
			`; else \builtin set -- %s; fi`, shell.Quote(script), shell.Join(words))
	}
	c.ours(`\builtin unset __postern __postern_cwd __postern_options __postern_wall`)
}

// directory is cwd as a word for cd. A leading ~ or ~user is left for the host
// to expand, and CDPATH has no say.
func directory(cwd string) string {
	first, rest, _ := strings.Cut(cwd, "/")
	switch {
	case cwd == "":
		return ""
	case first == "":
		return shell.Quote(cwd)
	case first == "~" || first[0] == '~' && isUserName(first[1:]):
		return first + "/" + shell.Quote(rest)
	default:
		return shell.Quote("./" + cwd)
	}
}

// isUserName leaves out ~+, ~- and ~1, which mean something else to bash.
func isUserName(name string) bool {
	return shell.Quote(name) == name && !strings.ContainsAny(name[:1], "+-0123456789")
}
