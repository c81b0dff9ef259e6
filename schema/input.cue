package schema

// #Input is what the operator's Rego rules get as input, once for each server in a call. A rule that names
// a field that is not here does not load.
#Input: {
	server!: {
		name!:   string
		host!:   string
		user!:   string // empty if ssh_config decides
		tier!:   "prod" | "dev" | "bastion"
		policy!: "readonly" | "restricted" | "full"
		tags!: [...string]
	}
	tool!:   string
	caller!: string
	// Who is calling a gateway. For a local caller the subject is empty, and so is the rest.
	user!: {
		subject!: string
		name!:    string // for messages: users can often choose it
		email!:   string // empty unless the provider has verified it
		groups!: [...string]
		roles!: [...string] // all that they hold, on whichever servers
		signed_in_ns!:      int // to compare with time.ns; 0 if it is not known
		acr!:               string
		amr!: [...string]
		static!: bool // a token that has no sign-in
	}
	// In UTC. For another zone, pass [input.time.ns, "Europe/Berlin"] to time.weekday or time.clock.
	time!: {
		ns!:      int
		date!:    string // "2027-01-31"
		weekday!: string // "Monday"
		hour!:    int
		minute!:  int
	}
	call!: {
		// A typed tool's name and arguments, as a tool: entry has them. Empty for exec and inspect.
		typed!: [...string]
		cwd!:       string // empty unless the caller chose a directory other than the server's
		container!: string
		env!: [...{name!: string, value!: string}]
		stdin!:  bool
		sudo!:   bool
		pty!:    bool
		detach!: bool
	}
	// The worst effect among the changes, or "read" if there are none.
	effect!: "read" | "change" | "destructive" | "wipe"
	// The actions that are not proven to only read.
	changes!: [...{
		#InputAction
		effect!: "change" | "destructive" | "wipe"
	}]
	// For a typed tool, the facts of the command that it stands for.
	shell!: {
		cwd!: string // where the script starts; empty for the login user's home
		commands!: [...#InputCommand]
		actions!: [...#InputAction]
	}
}

// #InputCommand is one simple command at any depth. A wrapper and the command inside it are two.
#InputCommand: {
	program!: string // the base name; empty if it is not known until run time
	entry!:   string // the catalogue entry, such as "docker compose logs"; empty if there is none
	words!: [...string] // with quotes removed, or as written if the word is not known
	unknown!: [...int] // the indexes of the words that are not known until run time, wildcards included
	options!: [...{name!: string, value!: string}] // by their first spelling in the catalogue
	operands!: [...string]
	assigns!: [...{name!: string, value!: string, known!: bool}]
	redirects!: [...{op!: string, target!: string, known!: bool}] // a target over 16 KiB is cut, and not known
	via!: [...string] // the entries of the wrappers around it, outermost first; the sudo argument adds "sudo"
	parent!:          int // the index of its wrapper, or -1
	root!:            int // the index of its outermost wrapper, or its own
	root_word!:       int // which of that wrapper's words names its program, or -1
	pipeline!:        int // shared by the stages of a pipeline; 0 outside any
	stage!:           int
	background!:      bool
	in_loop!:         bool
	text!:            string // for messages; cut short if long
	span!: [...int] // its first byte in the script, and the one after its last
}

// #InputAction is one thing that a script does.
#InputAction: {
	kind!: "read" | "list" | "encode" | "write" | "delete" | "format" | "alter" |
		"change" | "destroy" | "wipe" | "secret" | "fetch" | "send" |
			"assign" | "uncatalogued" | "unknown_option" | "unknown_word" | "untrusted_path" | "shadow" | "hidden"
	command!: int // an index into shell.commands, or -1
	// Cleaned, and counted from the working directory. A home is "~", and wildcards stay. "${?}" and "${+}" stand
	// for parts that are decided at run time. Empty if the action names no file.
	path!:       string
	path_known!: bool
	glob!:       bool // the path has a wildcard
	recursive!:  bool
	host!:       string // of a fetch or send; empty if it is not known
	detail!:     string
	remedy!:     string
	words!: [...string] // the first words of an uncatalogued command; otherwise empty
	text!:              string
	span!: [...int]
}
