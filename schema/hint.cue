package schema

// #Hints is a file of hint rules, by name. docs/hints.md explains each field.
#Hints: hints!: {[#HintName]: #Hint}

#HintName: =~"^[a-z0-9][a-z0-9-]*$" @want("a name of lower-case letters, digits and dashes")
#HintText: =~"^[^\\x00-\\x1f]+$"    @want("one line of text")
#HintTexts: [...#HintText]
#HintEffect:   "read" | "change" | "destructive" | "wipe"
#HintArgument: =~"^[a-z_]+$" @want("the name of one of the tool's arguments")

#HintCarried: [..."cwd" | "sudo" | "container" | "stdin" | "env" | "pty" | "fresh" | "detach"]

#Hint: {
	// The better tool, and one sentence of why.
	tool!: "same" | "inspect" | "exec" | "job" | "logs" | "health" | "service" | "files" | "write" | "transfer" | "db"
	why!:  #HintText
	when!: #HintConditions
	// The suggested call's arguments. The selection of servers is added.
	call!: {[#HintArgument]: string | int | bool | #HintSource}
	// The arguments of the agent's call that the tool takes too. With any other, the rule does not match.
	carry?: #HintCarried
	// Those that make no difference to what the command does.
	ignore?: #HintCarried
	// The argument that is a path on the host, for a tool without cwd. The agent's cwd is put before it.
	path?: #HintArgument
	// The arguments that follow the tool's name in a tool: entry, to judge the suggestion by.
	judgedAs?: [...#HintArgument]
	// The command that the typed call stands for, with {argument} as a word. By default, the agent's own.
	standsFor?: #HintText
	// Hints with a higher one come first. The default is 0.
	priority?: int
	// Shown only if no hint comes before it.
	fallback?: bool

	match!: [...#HintExample & {call!: _}]
	noMatch!: [...#HintExample]
}

// All of the conditions must hold, and for one and the same command.
#HintConditions: {
	tool?: [..."exec" | "inspect"]
	effect?: [...#HintEffect]
	minEarlierServers?: int & >=1

	// A rule with any of the conditions below needs one of these four, by which it is looked up.
	entry?:      #HintTexts
	program?:    #HintTexts
	redirect?:   #HintTexts
	background?: bool

	// By the option's first spelling in the catalogue: present, absent, or with a value that fits a pattern.
	options?: {[string]: bool | #HintTexts}
	onlyOptions?:  #HintTexts
	operands?:     #HintTexts
	minOperands?:  int & >=0
	maxOperands?:  int & >=0
	via?:          #HintTexts
	onlyVia?:      #HintTexts
	inLoop?:       bool
	first?:        bool
	alone?:        bool
	here?:         true
	prolongsLoop?: bool
	notOperands?:  #HintTexts
	eachOperand?:  #HintTexts
	beside?:       #HintTexts
	notBeside?:    #HintTexts
	output?: [..."shown" | "filtered" | "used"]
}

// Where a value comes from. Give one of these.
#HintSource: {
	#HintPlace
	firstOf?: [...string | int | #HintPlace]
	join?: [...string | #HintPlace]
	optional?: bool
	// The value must be SQL that the db tool takes.
	query?: bool
}

#HintPlace: {
	text?:           "script" | "command" | "subcommand" | "rest" | "foreground" | "input"
	word?:           int & >=0
	operand?:        int & >=-1
	wrapperOperand?: int & >=0
	option?:         #HintText
	redirect?:       #HintTexts
	piped?:          "grep" | "lines"
	substitution?:   "old" | "new"
	recent?:         "servers" | "job"
	database?:       "name" | "sudo"

	number?: bool
	// A regular expression that the value must match.
	like?: #HintText
}

#HintExample: {
	command!:   string
	tool?:      "exec" | "inspect"
	cwd?:       string
	sudo?:      bool
	container?: string
	stdin?:     string
	env?: [...string]
	// The servers that were sent the command before, and the job that the agent left running.
	earlier?: [...string]
	job?: string
	// The databases that are registered on the server.
	databases?: {[#HintText]: {engine!: string, container?: string, database?: string, path?: string, runAs?: string}}
	// The arguments that the suggested call must have, less the server.
	call?: {[#HintArgument]: _}
}
