package gate

import "cmp"

// Request is a call to exec or inspect as people write one down: in a line for `postern check --batch`, a policy
// test or a hint's example.
type Request struct {
	Command   string   `json:"command"`
	Tool      string   `json:"tool"` // exec if empty
	Cwd       string   `json:"cwd"`
	Sudo      bool     `json:"sudo"`
	Container string   `json:"container"`
	Env       []string `json:"env"`
	Stdin     string   `json:"stdin"`
}

// AsCall is the call that the request describes.
func (r Request) AsCall() Call {
	return Call{
		Tool:    cmp.Or(r.Tool, "exec"),
		Command: Command{Script: r.Command, Cwd: r.Cwd, Sudo: r.Sudo, Container: r.Container, Env: r.Env, Stdin: r.Stdin},
	}
}

// runsShellText reports whether a tool takes the caller's own shell text, as opposed to being a typed tool.
func runsShellText(tool string) bool { return tool == "exec" || tool == "inspect" }
