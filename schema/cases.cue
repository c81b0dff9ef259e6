package schema

// #Cases is a file of policy tests, by name, for `postern policy test`.
#Cases: cases!: {[string]: #Case}

#Case: {
	// Any selection of the registry's servers; the case must hold on each. Optional if there is only one.
	server?:    string
	command!:   string
	tool?:      "exec" | "inspect"
	cwd?:       string
	sudo?:      bool
	container?: string
	stdin?:     string
	env?: [...string]
	caller?: string
	// A gateway's caller, whom the roles then limit: a subject, a verified email address, or token:NAME.
	user?: string
	groups?: [...string]
	// Their sign-in: how long ago, its class and its methods. Default: just now, and as strong as the registry wants.
	signInSeconds?: int & >=0 & <=1G
	acr?:           string
	amr?: [...string]
	// Default: noon UTC on Wednesday 6 January 2027, so that a case gives the same result on any day.
	time?: =~"^\\d{4}-\\d\\d-\\d\\dT" @want("a time such as 2027-01-08T17:00:00Z")

	verdict!: "allow" | "ask" | "deny"
	effect?:  "read" | "change" | "destructive" | "wipe"
	// A rule that must be among the reasons.
	rule?: string
}
