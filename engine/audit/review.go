package audit

// Review is a gateway caller's request in the form that the page shows. Like the prompt it is not masked, so it goes
// once the request is answered.
type Review struct {
	Revision  string           `json:"revision"` // of the policy; under another, no call could use the approval
	Arguments []ReviewArgument `json:"arguments"`
	Steps     []ReviewStep     `json:"steps"` // the call, then each further step that asks
	Diffs     []ReviewDiff     `json:"diffs,omitempty"`
}

// ReviewArgument is one of the call's arguments. A list has an item on each line.
type ReviewArgument struct {
	Name string `json:"name"`
	Text string `json:"text"`
}

// ReviewStep is a command and what the policy made of it.
type ReviewStep struct {
	Command   string         `json:"command"`
	Typed     bool           `json:"typed,omitempty"`     // the command is what a typed tool stands for
	Otherwise string         `json:"otherwise,omitempty"` // or this is, depending on what the target is
	Container string         `json:"container,omitempty"`
	Sudo      bool           `json:"sudo,omitempty"`
	Servers   []ReviewServer `json:"servers"`
	Reasons   []ReviewReason `json:"reasons,omitempty"`
	Parts     []ReviewPart   `json:"parts,omitempty"`
}

// ReviewServer is where a step would run.
type ReviewServer struct {
	Name    string `json:"name"`
	Tier    string `json:"tier"`
	Dir     string `json:"dir,omitempty"`
	Effect  string `json:"effect"`
	Verdict string `json:"verdict"`
}

// ReviewReason is why a step asks.
type ReviewReason struct {
	Rule    string `json:"rule"`
	Message string `json:"message"`
}

// ReviewPart is a command that was found in a step.
type ReviewPart struct {
	Text   string `json:"text"`
	Depth  int    `json:"depth"` // the number of wrappers around it
	Effect string `json:"effect"`
}

// ReviewDiff is what a write would have changed when it was asked for, with secrets masked.
type ReviewDiff struct {
	Servers []string `json:"servers"`
	Text    string   `json:"text,omitempty"`
	Note    string   `json:"note,omitempty"` // why there is no text, or what it does not show
}
