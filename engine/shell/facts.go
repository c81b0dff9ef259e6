// Package shell reads shell text and reports what it would do: every command at any depth, and the actions
// that the program catalogue attributes to each. It reports facts only; the policy says how bad they are.
//
// The analysis is sound by construction. A node, an option or a word that it does not understand becomes an
// action that says so, and is never passed over.
package shell

import (
	"fmt"

	"postern/engine/catalogue"
)

// The dialects in which a host runs text.
const (
	DialectBash = "bash"
	DialectSh   = "sh"   // dash, busybox ash and other POSIX shells
	DialectNone = "none" // a router or a forced command: one line of plain words
)

// Script is shell text together with everything else in a call that shapes what it does.
type Script struct {
	Text      string
	Dialect   string   // empty means bash
	Cwd       string   // empty means the login user's home, or an unknown directory in a container
	Env       []string // NAME=value, from the caller
	HostEnv   []string // NAME=value, from the operator: the values are followed, and none counts as an action
	Stdin     string
	Sudo      bool
	Container string
}

// Span is a range of bytes in Script.Text. Text nested inside a word, as in sh -c, has the span of that word.
// The span of something that comes from another field of Script is empty.
type Span struct{ Start, End int }

// Word is one word of a command, after quote removal and brace expansion.
type Word struct {
	Text  string // the value if Known, otherwise the word as written
	Known bool   // false if it holds anything decided at run time, wildcards included; "~" counts as known
	Glob  bool   // literal but for its wildcards; Text is then the pattern with quotes removed
	Span  Span
}

// Option is an option that the catalogue recognised.
type Option struct {
	Name  string // the first spelling in the catalogue, with its dashes: "-n" for --lines=5
	Value Word   // the zero Word if the option has no value
}

// Assign is a NAME=value prefix of a command.
type Assign struct {
	Name  string
	Value Word
}

// Redirect is a redirection that applies to a command, its own or that of a compound command around it.
type Redirect struct {
	Op     string // as written, with its descriptor: ">", "2>>", "2>&", "<<"
	Target Word   // a file, a descriptor, or the text of a here-document
}

// Command is one simple command. A wrapper and the command inside it are two, the wrapper first. A command
// whose words take several known values, as in a loop over a list, appears once for each. A statement with
// only assignments or redirections is a Command with no Words.
type Command struct {
	Program    string // the base name; empty if it is not known until run time
	Entry      string // the catalogue entry, such as "docker compose logs"; empty if there is none
	Words      []Word // the program and its arguments
	Options    []Option
	Unlisted   []Word // options that the entry lacks, unless it takes any
	Operands   []Word // without the names of subcommands
	Assigns    []Assign
	Redirects  []Redirect
	Parent     int      // the index of the wrapper that runs it, or -1
	Via        []string // the entries of the wrappers around it, outermost first; Script.Sudo adds "sudo"
	Pipeline   int      // shared by the stages of one pipeline, from 1; 0 outside any
	Stage      int      // the place in that pipeline, from 0
	Background bool
	InLoop     bool
	Span       Span

	Captured     bool // it is in a substitution, which takes its output
	ProlongsLoop bool // it is the condition of a loop that goes on for as long as it succeeds

	prints catalogue.Output
}

// The kinds of Action.
const (
	// These have a Path.
	KindRead   = "read"   // reads a file's contents
	KindList   = "list"   // looks at names and metadata only, as ls, stat and find do
	KindEncode = "encode" // reads a file and prints it in a form that redaction cannot see through
	KindWrite  = "write"  // creates, overwrites or appends to a file
	KindDelete = "delete"
	KindFormat = "format" // overwrites a device
	KindAlter  = "alter"  // changes a file's mode, owner or name

	// The catalogue says that the command does this.
	KindChange  = "change"
	KindSecret  = "secret" // prints keys or credentials that are not in a file; a change is reported with it
	KindDestroy = "destroy"
	KindWipe    = "wipe"

	// These have a Host, which is empty if it is not known.
	KindFetch = "fetch" // a plain GET
	KindSend  = "send"  // any other outbound request

	// The analysis cannot tell what the command does.
	KindAssign        = "assign"         // sets a variable that could change what runs; Detail is its name
	KindUncatalogued  = "uncatalogued"   // a program, subcommand or script file that the catalogue lacks
	KindUnknownOption = "unknown_option" // an option that the entry lacks
	KindUnknownWord   = "unknown_word"   // a run-time word that could become an option or a subcommand
	KindUntrustedPath = "untrusted_path" // a known name outside the system's directories, such as ./ls
	KindShadow        = "shadow"         // a function named like a program
	KindHidden        = "hidden"         // eval, a pipe into a shell, inline Python, a form that cannot be followed
)

// These stand for the parts of an Action's Path that are decided at run time.
const (
	UnknownPart  = "${?}" // any text, or none
	NonEmptyPart = "${+}" // some text, as from "${dir:?}", xargs or find
)

// Action is one thing that a script does. A script with no action other than read, list and encode changes
// nothing. Writing to /dev/null, /dev/stdout, /dev/stderr or /dev/tty is no action.
type Action struct {
	Kind    string
	Command int // an index into Facts.Commands, or -1

	// Path is cleaned and counted from the working directory. A home is "~" or "~user", and wildcards stay.
	// It is relative ("./x") if the directory is not known, and starts with an unknown part if the word does.
	Path      string
	PathKnown bool // Path has no unknown part and its directory is known; it may have wildcards
	Recursive bool

	Host   string // lower case, with no port or brackets
	Detail string // what it does, in words that can follow the quoted command: "edits files in place"
	Remedy string // what to write instead, if there is something
	Span   Span
}

// Facts is what a script would do.
type Facts struct {
	Commands []Command
	Actions  []Action

	// Private is set if the script leaves something in the background, or could see or disturb a shared shell.
	Private bool

	// Trails is set if the script has a >(...), which may still be printing when the script has ended.
	Trails bool

	// Waits is set if the script may well go on for long without printing, as `sleep` and `tail -f` do.
	Waits bool

	// Needs has the first few things that keep the script from giving the same answer in a confined shell.
	Needs []Need

	// Simple has the words of a script that is one plain command of literal words, with no redirection, no
	// assignment and no builtin. Such a script can run without a shell.
	Simple []string
}

// SyntaxError is text that the host's shell would not accept.
type SyntaxError struct {
	Line, Column int
	Offset       int // in bytes
	Message      string
}

func (e *SyntaxError) Error() string {
	return fmt.Sprintf("the command is not valid shell: line %d, column %d: %s; fix it and send it again",
		e.Line, e.Column, e.Message)
}
