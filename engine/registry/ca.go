package registry

import (
	"cmp"
	"strings"

	"postern/engine/datafile"
)

// CA is the key that signs the gateway callers' SSH certificates. The zero value is none.
type CA struct {
	Key     string `json:"key"`   // a private key, or the public half of one that ssh-agent holds
	Agent   string `json:"agent"` // that agent's socket; "": SSH_AUTH_SOCK
	Seconds int    `json:"seconds"`
}

func (l loader) completeCA(ca *CA, path datafile.Path) {
	if ca.Key == "" {
		return
	}
	ca.Seconds = cmp.Or(ca.Seconds, 300)
	l.makeAbsolute(&ca.Key, path.Field("key"))
	l.makeAbsolute(&ca.Agent, path.Field("agent"))
	l.notePrivate(ca.Key)
	l.notePrivate(strings.TrimSuffix(ca.Key, ".pub"))
}
