package engine

import (
	"regexp"
	"strings"
	"sync"

	"postern/engine/redact"
	"postern/engine/registry"
	"postern/engine/result"
)

// folders matches the folders of an absolute path, with the character before it.
var folders = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(^|[\s"'(=])(?:[A-Za-z]:)?(?:[/\\][^\s"'/\\]+)+([/\\])`)
})

// veil keeps the gateway's folders out of the reasons that tell of its keys, known_hosts and secrets. The operator
// finds them in the log.
func (e *Engine) veil(answer *result.Answer) {
	if e.user == nil {
		return
	}
	for i, reason := range answer.Reasons {
		if reason.Rule != "not-started" && !strings.Contains(reason.Message, registry.NoSecret) {
			continue
		}
		if veiled := folders().ReplaceAllString(reason.Message, "$1...$2"); veiled != reason.Message {
			e.options.Log.Warn(redact.String(reason.Message), "caller", e.user.Caller())
			answer.Reasons[i].Message = veiled
		}
	}
}
