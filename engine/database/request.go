package database

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"postern/engine"
	"postern/engine/gate"
	"postern/engine/hostpath"
	"postern/engine/registry"
	"postern/engine/result"
	"postern/engine/shell"
)

// Target is a registered database, and whether to reach it as root.
type Target struct {
	*registry.Database
	Sudo bool
}

// action is one thing to do with a database.
type action struct {
	name      string
	standsFor []string       // the client's words, less the database
	facts     []shell.Action // what those words do not show
	script    string         // runs once the engine's functions are defined
	perform   func(context.Context, *engine.Visit) result.Answer
}

// request puts an action to the engine.
func (t Target) request(a action) (engine.Request, error) {
	request := engine.Request{Server: t.Server}
	build := func(path string) (gate.Command, *gate.Typed) {
		command := gate.Command{Script: t.script(path) + a.script, Sudo: t.Sudo}
		if !t.outsideContainer() {
			command.Container = t.Container
		}
		return command, &gate.Typed{
			Words: []string{"db", a.name, t.Name}, StandsFor: t.standsFor(a.standsFor, path), Actions: a.facts, Contained: true,
		}
	}
	if t.Engine != registry.SQLite {
		request.Command, request.Typed = build("")
		request.Perform = a.perform
		return request, nil
	}
	if t.Path == "" {
		return request, fmt.Errorf("the registry does not say where the SQLite database %s is; the operator adds its path", t.Name)
	}
	path, err := hostpath.Clean(t.Path)
	if err != nil {
		return request, fmt.Errorf("the registry's path for %s: %w", t.Name, err)
	}
	perform := func(ctx context.Context, visit *engine.Visit, _ string) result.Answer { return a.perform(ctx, visit) }
	return hostpath.Action{Build: build, Perform: perform}.On(path, request), nil
}

// outsideContainer reports that the script has to start on the server, where the env file is, and enter the
// container itself.
func (t Target) outsideContainer() bool { return t.Container != "" && t.EnvFile != "" }

// standsFor leaves out the address and the login, which are the operator's choice and not the caller's.
func (t Target) standsFor(client []string, path string) string {
	var words []string
	switch {
	case t.RunAs != "":
		words = []string{"sudo", "-u", t.RunAs}
	case t.outsideContainer():
		words = []string{"docker", "exec", t.Container}
	}
	words = append(words, client...)
	if t.Database.Database != "" {
		words = append(words, t.Database.Database)
	}
	for i, word := range words {
		words[i] = shell.Quote(word)
	}
	if path != "" {
		words = append(words, hostpath.Word(path))
	}
	return strings.Join(words, " ")
}

// script finds the login and defines d_query and d_dump. The first line of its input is the registry's password.
func (t Target) script(path string) string {
	d := dialectOf(t.Database)
	port, docker := "", ""
	if t.Port != 0 {
		port = strconv.Itoa(t.Port)
	}
	if t.outsideContainer() {
		docker = t.Container
	}
	script := hostScript("start") + assign("d_user", t.User, "d_name", t.Database.Database, "d_host", t.Host, "d_port", port,
		"d_socket", t.Socket, "d_as", t.RunAs, "d_docker", docker, "d_beside", "") + "unset d_password\nIFS= read -r d_password\n"
	switch {
	case t.Engine == registry.SQLite:
		script += hostpath.Locate(path, t.Sudo && t.Container == "")
	case t.EnvFile != "":
		sudo := ""
		if t.Sudo {
			sudo = "1"
		}
		script += assign("d_file", t.EnvFile, "d_sudo", sudo, "d_source", "d_env_", "d_bom", "\uFEFF", "d_cr", "\r") +
			hostScript("envfile") + d.logins + "\n" + hostScript("login")
	case t.Container != "":
		script += assign("d_source", "") + d.logins + "\n" + hostScript("login")
	}
	return script + hostScript(d.name)
}

// assign makes a line that sets shell variables, from names and values in turn.
func assign(pairs ...string) string {
	var line strings.Builder
	for i := 0; i < len(pairs); i += 2 {
		line.WriteString(pairs[i] + "=" + shell.Quote(pairs[i+1]) + " ")
	}
	return line.String() + "\n"
}

// feed gives the permitted script its input for the client. The password is fetched only now that the call is allowed,
// and travels on stdin, which is neither recorded nor seen in a process list.
func (t Target) feed(ctx context.Context, visit *engine.Visit, input string) (*engine.Visit, error) {
	password := ""
	if t.Password != nil {
		var err error
		if password, err = t.Password.Resolve(ctx); err != nil {
			return nil, err
		}
	}
	return visit.WithStdin(password + "\n" + input), nil
}

func failure(visit *engine.Visit, rule string, err error) result.Answer {
	return visit.Answer(result.Failed, result.Reason{Rule: rule, Message: err.Error()})
}
