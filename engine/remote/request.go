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
	c := &code{dialect: o.dialect}
	if o.confinement.Required {
		c.ours(`[[ ${__postern_wall-} == %s ]] || { \builtin printf "$__postern_mark" "refused ${__postern_wall-}"; \builtin exit 1; }`, string(wallUp))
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
			c.ours(`\command exec < <(\builtin printf %%b '%s')`, shell.Escape(input))
		} else {
			c.ours(`\command exec </dev/null`)
		}
		inner = ""
	}
	if o.nested() {
		o.descend(c, m)
	} else {
		c.enter(directory(o.Cwd), o.environment())
		c.run(o.Script, o.words)
	}
	if k == terminal {
		return o.dialect.line(c.String())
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
	c := &code{dialect: o.innerDialect()}
	c.ours("__postern_options= __postern_mark=%s", shell.Quote(m.public()))
	cwd := directory(o.Cwd)
	if o.Container == "" && cwd != "" {
		cwd = `"$__postern_cwd"` // expanded before sudo, so that ~ is the account's home
	}
	if o.Container != "" && o.PTY {
		c.ours("stty -echo -onlcr 2>/dev/null")
	}
	c.enter(cwd, o.environment())
	c.run(o.Script, nil)
	c.ours("%s", c.dialect.start())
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
func (o *order) descend(c *code, m markers) {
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
		driver = o.innerDialect().adapt(`__postern_cwd=${1-}; \builtin set --; \builtin eval `) + shell.Quote(o.innerCode(m)) + `; "$@"`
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

	direct := &code{dialect: c.dialect}
	if o.Cwd != "" && !o.PTY {
		direct.ours(`\builtin read -r __postern`)
	}
	if o.PTY {
		direct.ours("TERM=dumb") // the one way to turn pagers off that sudo lets through
	}
	direct.enter("", o.Env)
	direct.ours(sayStart)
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
	c.ours(`%s || { \builtin printf "$__postern_mark" 'failed %s'; \builtin exit 1; }`, statement, step)
}

// enter sets the directory and variables.
func (c *code) enter(cwd string, env []string) {
	if cwd != "" {
		c.orFail("cwd", c.dialect.builtin()+"cd -- "+cwd)
	}
	if len(env) > 0 {
		c.orFail("env", c.dialect.builtin()+"export "+shell.Join(env))
	}
}

// run names what start will run: the script, its words if bash may become that program, or without a script
// postern's own program.
func (c *code) run(script string, words []string) {
	c.ours("__postern_script=%s", shell.Quote(script))
	if script == "" || c.dialect == bash && words != nil && !strings.Contains(script, "\n") {
		c.ours(`\builtin set -- %s`, shell.Join(words))
	}
}

const sayStart = `\builtin printf "$__postern_mark" "start $$ ${PATH-}"`

// start declares the command that run named started, and leaves it as the shell's next one with nothing else of ours.
func (d dialect) start() string {
	choose := `case $__postern_script in ?*) \builtin set -- eval "\\builtin set --; $__postern_options$__postern_script";; esac`
	if d == bash {
		choose = d.driver("script")
	}
	return d.adapt(`case ${__postern_script+named} in named) ` + sayStart + "; " + choose + `; \builtin unset __postern __postern_cwd ` +
		`__postern_options __postern_wall __postern_mark __postern_take __postern_script __postern_serve;; esac`)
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
