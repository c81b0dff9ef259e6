package schema

// #Catalogue is one file of the program catalogue; docs/catalogue.md is the guide. A key is a list of program
// names. A key that starts with "_" only holds YAML anchors.
#Catalogue: {
	[=~"^_"]: _
	[!~"^_"]: #CatalogueProgram
}

#CatalogueProgram: {
	#CatalogueCommand
	examples!: #CatalogueExamples
	paths?:    string
	env?:      string
	builtin?:  bool

	plainVariables?: bool
	confinable?:     string
}

#CatalogueCommand: {
	does?:      #CatalogueEffect
	why?:       string
	like?:      string
	syntax?:    string
	options?:   #CatalogueWords
	globals?:   #CatalogueWords
	help?:      string
	operands?:  string
	default?:   string
	recursive?: string
	stdin?:     string
	runs?:      string
	needs?:     #CatalogueNeed
	anyArgs?:   bool
	when?: [...#CatalogueRule]
	commands?: [string]: #CatalogueEffect | #CatalogueCommand
	examples?: #CatalogueExamples
}

#CatalogueRule: {
	option?: string | [...string]
	unless?: string
	count?:  int | =~"^[0-9]+([+]|-[0-9]+)?$"
	match?:  string
	any?:    string
	all?:    string

	does?:     #CatalogueEffect
	why?:      string
	operands?: string
	default?:  string
	stdin?:    string
	language?: string
	prints?:   "names" | "paths" | "paths-0" | "input"
	runs?:     string
	needs?:    #CatalogueNeed
}

#CatalogueEffect: "read" | "files" | "send" | "change" | "secret" | "destroy" | "hidden" | "wipe"

#CatalogueNeed: "scratch" | "privilege" | "processes"

#CatalogueWords: string | [...(string | [...string])]

#CatalogueExamples: {
	read?: [...string]
	change?: [...string]
	destructive?: [...string]
	wipe?: [...string]
}
