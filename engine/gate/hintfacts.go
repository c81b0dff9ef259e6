package gate

import (
	"regexp"
	"slices"
	"strings"

	"postern/engine/registry"
	"postern/engine/shell"
)

// subject is what a hint rule is tried on: one command of a call, or with an index of -1 the call as a whole.
type subject struct {
	analysed
	call    *Call
	parties []party
	index   int

	databases map[string]*registry.Database

	piped *pipedOutput // once worked out
}

// hintFacts is the input of hints/match.rego, less the rule. It has a value only if the rule looks at it, so
// commands that differ in a name or a number have the same facts, and Rego's answer can be kept.
type hintFacts struct {
	Tool           string   `json:"tool"`
	Effect         string   `json:"effect"`
	Arguments      []string `json:"arguments"`
	EarlierServers int      `json:"earlier_servers"`
	Programs       []string `json:"programs,omitempty"` // of the whole script

	Command *commandFacts `json:"command,omitempty"`
}

type commandFacts struct {
	Entry        string      `json:"entry"`
	Program      string      `json:"program"`
	Options      [][2]string `json:"options"` // name and value
	Operands     []string    `json:"operands"`
	Via          []string    `json:"via"`
	ViaOptions   []string    `json:"via_options"` // such as "sudo -u"
	Variables    []string    `json:"variables"`   // that it or its wrappers are given
	Redirects    []string    `json:"redirects"`
	Output       string      `json:"output"`
	Background   bool        `json:"background"`
	InLoop       bool        `json:"in_loop"`
	ProlongsLoop bool        `json:"prolongs_loop"`
	First        bool        `json:"first"`
	Alone        bool        `json:"alone"`
}

func (s *subject) facts(rule *HintRule, effect string) hintFacts {
	facts := hintFacts{Tool: s.call.Tool, Effect: effect, Arguments: []string{}, EarlierServers: len(s.call.Recent.Servers)}
	for name := range s.arguments(rule) {
		facts.Arguments = append(facts.Arguments, name)
	}
	slices.Sort(facts.Arguments)
	for _, program := range rule.named {
		if slices.ContainsFunc(s.Commands, func(c shell.Command) bool { return c.Program == program }) {
			facts.Programs = append(facts.Programs, program)
		}
	}
	if s.index >= 0 {
		facts.Command = s.commandFacts(rule)
	}
	return facts
}

func (s *subject) commandFacts(rule *HintRule) *commandFacts {
	command := &s.Commands[s.index]
	root, _ := s.root(s.index)
	facts := &commandFacts{
		Entry: command.Entry, Program: command.Program, Output: s.output().kind,
		Options: [][2]string{}, Operands: make([]string, len(command.Operands)), Via: append([]string{}, command.Via...),
		ViaOptions: []string{}, Variables: []string{}, Redirects: []string{},
		Background: command.Background, InLoop: command.InLoop, ProlongsLoop: command.ProlongsLoop,
		First: root == 0, Alone: root == 0 && !slices.ContainsFunc(s.Commands[1:], isOutermost),
	}
	wanted, _ := rule.When["options"].(map[string]any)
	for _, option := range command.Options {
		if _, hasPatterns := wanted[option.Name].([]any); !hasPatterns && !slices.Contains(rule.valued, option.Name) {
			option.Value.Text = ""
		}
		facts.Options = append(facts.Options, [2]string{option.Name, option.Value.Text})
	}
	for _, word := range command.Unlisted {
		name, _, _ := strings.Cut(word.Text, "=")
		facts.Options = append(facts.Options, [2]string{clip(name), ""})
	}
	if rule.When["operands"] != nil || rule.When["notOperands"] != nil || rule.When["eachOperand"] != nil {
		for i, operand := range command.Operands {
			facts.Operands[i] = operand.Text
		}
	}
	for _, redirect := range command.Redirects {
		facts.Redirects = append(facts.Redirects, redirect.Op)
	}
	for i := s.index; i >= 0; i = s.Commands[i].Parent {
		for _, assign := range s.Commands[i].Assigns {
			facts.Variables = append(facts.Variables, assign.Name)
		}
		for _, option := range s.Commands[i].Options {
			if i != s.index {
				facts.ViaOptions = append(facts.ViaOptions, s.Commands[i].Entry+" "+option.Name)
			}
		}
	}
	return facts
}

// arguments are those that the caller set beside the command. A sudo around the command and a cd before it count
// too, unless the rule passes on the text that has them. A directory that is not known is nil.
func (s *subject) arguments(rule *HintRule) map[string]any {
	c, set := &s.call.Command, map[string]any{}
	for _, argument := range [][2]string{{"cwd", c.Cwd}, {"container", c.Container}, {"stdin", c.Stdin}} {
		if argument[1] != "" {
			set[argument[0]] = argument[1]
		}
	}
	for i, on := range []bool{c.Sudo, c.PTY, c.Fresh, c.Detach} {
		if on {
			set[[]string{"sudo", "pty", "fresh", "detach"}[i]] = true
		}
	}
	if len(c.Env) > 0 {
		set["env"] = c.Env
	}
	if passed := rule.values["command"].Text; s.index < 0 || passed == "script" || passed == "foreground" {
		return set
	}
	if slices.Contains(s.Commands[s.index].Via, "sudo") {
		set["sudo"] = true
	}
	for i := range s.index {
		if cd := &s.Commands[i]; slices.Contains([]string{"cd", "pushd", "popd"}, cd.Program) {
			set["cwd"] = nil
			if len(cd.Words) == 2 && cd.Words[1].Known && cd.Words[1].Text != "-" && s.leads(i) {
				set["cwd"] = within(c.Cwd, cd.Words[1].Text)
			}
		}
	}
	return set
}

// leads reports whether a cd starts the script, or the only sh -c around the subject.
func (s *subject) leads(cd int) bool {
	if cd == 0 {
		return s.rest(0) != ""
	}
	root, _ := s.root(s.index)
	return cd == 1 && root == 0 && strings.HasPrefix(s.rest(0), "cd ")
}

// earlierAndNow names the servers that got this command lately, and those of this call.
func (s *subject) earlierAndNow() []string {
	names := slices.Clone(s.call.Recent.Servers)
	for _, p := range s.parties {
		if p.server.Name != "" {
			names = append(names, p.server.Name)
		}
	}
	return names
}

// What becomes of a command's output.
const (
	outputShown    = "shown"    // the caller gets it as it is
	outputFiltered = "filtered" // the caller gets it through a plain grep, a tail, or both
	outputUsed     = "used"
)

type pipedOutput struct{ kind, grep, lines string }

func (s *subject) output() *pipedOutput {
	if s.piped != nil {
		return s.piped
	}
	s.piped = &pipedOutput{kind: outputShown}
	usable, pipeline := true, 0
	for i := s.index; i >= 0 && usable; i = s.Commands[i].Parent {
		command := &s.Commands[i]
		usable = leavesOutputAlone(command)
		if command.Pipeline == pipeline || command.Pipeline == 0 {
			continue
		}
		pipeline = command.Pipeline
		for j := i + 1; j < len(s.Commands) && usable; j++ {
			if next := &s.Commands[j]; next.Pipeline == pipeline && next.Stage > command.Stage {
				s.piped.kind, usable = outputFiltered, leavesOutputAlone(next) && s.piped.add(next)
			}
		}
	}
	if !usable {
		s.piped = &pipedOutput{kind: outputUsed}
	}
	return s.piped
}

func leavesOutputAlone(command *shell.Command) bool {
	return !command.Captured && !slices.ContainsFunc(command.Redirects, func(r shell.Redirect) bool {
		return !slices.Contains([]string{"2>&1", "2>/dev/null"}, r.Op+r.Target.Text)
	})
}

// add takes in a later stage of the pipeline, if it is one that a tool's grep or lines can stand for.
func (p *pipedOutput) add(stage *shell.Command) bool {
	switch {
	case !allKnown(stage.Words):
		return false
	case stage.Program == "cat":
		return len(stage.Words) == 1
	case stage.Program == "tail" && len(stage.Operands) == 0:
		p.lines = "10"
		for _, option := range stage.Options {
			if p.lines = option.Value.Text; option.Name != "-n" && option.Name != "-NUM" {
				return false
			}
		}
		return true
	case p.grep == "" && slices.Contains([]string{"grep", "egrep", "fgrep"}, stage.Program):
		p.grep = grepPattern(stage)
		return p.grep != ""
	}
	return false
}

// grepPattern is a plain grep's pattern in the notation that the tools take, or "".
func grepPattern(grep *shell.Command) string {
	flags, patterns := map[string]string{"egrep": "E", "fgrep": "F"}[grep.Program], []string{}
	for _, word := range grep.Words[1:] {
		switch letters, isOption := strings.CutPrefix(word.Text, "-"); {
		case word.Text == "--line-buffered":
		case isOption:
			flags += letters
		default:
			patterns = append(patterns, word.Text)
		}
	}
	if len(patterns) != 1 || strings.Trim(flags, "aeiEFP") != "" || strings.Contains(patterns[0], "\n") {
		return ""
	}
	pattern := patterns[0]
	switch {
	case strings.Contains(flags, "F"):
		pattern = regexp.QuoteMeta(pattern)
	case strings.Contains(pattern, `\<`) || strings.Contains(pattern, `\>`):
		return ""
	case !strings.ContainsAny(flags, "EP") && strings.ContainsAny(pattern, "|+?(){}"):
		pairs := []string{`\\`, `\\`}
		for _, special := range strings.Split("|+?(){}", "") { // a basic pattern has these the other way round
			pairs = append(pairs, `\`+special, special, special, `\`+special)
		}
		pattern = strings.NewReplacer(pairs...).Replace(pattern)
	}
	if strings.ContainsAny(pattern, `\[(*+?{`) {
		if _, err := regexp.Compile(pattern); err != nil {
			return ""
		}
	}
	if strings.Contains(flags, "i") {
		return "(?i)" + pattern
	}
	return pattern
}
