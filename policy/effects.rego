# METADATA
# description: Grades what a script does. Nothing here depends on a server's policy.
package postern.effects

import data.postern.paths
import data.postern.secrets

# METADATA
# entrypoint: true
summary := {"effect": effect, "changes": changes, "secrets": secrets.exposed}

# Every action that is not proven to change nothing, with its effect and the reason for it.
changes := [object.union(action, _grade(action)) |
	some action in _actions
	not _harmless(action.kind, action)
]

effect := _worst(changes)

# The effect of each command that is not a read, by the command's index.
by_command[index] := _worst(own) if {
	some change in changes
	index := change.command
	own := _changes_of[index]
}

_changes_of[change.command] contains change if some change in changes

_worst([]) := "read"

_worst(list) := ["change", "destructive", "wipe"][max({_severity[change.effect] | some change in list})] if list != []

_severity := {"change": 0, "destructive": 1, "wipe": 2}

# At a terminal, input is keystrokes, and a pager runs what follows a "!".
_actions := array.concat(input.shell.actions, [_keystrokes]) if {
	input.call.pty
	input.call.stdin
} else := input.shell.actions

_keystrokes := {
	"kind": "hidden", "command": -1, "text": "stdin", "span": [0, 0],
	"path": "", "path_known": false, "recursive": false, "host": "",
	"detail": "is typed at a terminal, where a program may take it for commands",
	"remedy": "leave out pty",
}

_harmless("list", _)

_harmless("read", action) if not paths.socket(action.path)

_harmless("encode", action) if not paths.socket(action.path)

_harmless("write", action) if action.path in {"/dev/null", "/dev/zero"}

_harmless("fetch", action) if _loopback(action.host)

_loopback(host) if host in {"localhost", "::1"}

_loopback(host) if {
	net.cidr_is_valid(concat("", [host, "/32"]))
	net.cidr_contains("127.0.0.0/8", host)
}

# The last branch takes any kind that the others do not know, so no action goes ungraded.
_grade(action) := {"effect": "wipe", "detail": $"overwrites the device {action.path}"} if {
	action.kind in {"write", "format", "delete"}
	paths.device(action.path)
} else := {"effect": "wipe", "detail": "formats a device that is not known until run time"} if {
	action.kind == "format"
	not action.path_known
} else := {"effect": "wipe", "detail": _loss(action)} if {
	_ruins(action.kind, action)
} else := {"effect": "destructive", "detail": "can crash or restart the machine"} if {
	action.kind == "write"
	action.path == "/proc/sysrq-trigger"
} else := {
	"effect": object.get(_effect_of_kind, action.kind, "destructive"),
	"detail": _detail(action),
}

_effect_of_kind := {
	"alter": "change",
	"assign": "change",
	"change": "change",
	"encode": "change",
	"fetch": "change",
	"read": "change",
	"send": "change",
	"shadow": "change",
	"uncatalogued": "change",
	"unknown_option": "change",
	"unknown_word": "change",
	"untrusted_path": "change",
	"write": "change",
	"wipe": "wipe",
}

_ruins("delete", action) if {
	action.recursive
	paths.vital(action.path)
}

_ruins("delete", action) if {
	endswith(action.path, "/*")
	paths.system(action.path)
}

_ruins("alter", action) if {
	action.recursive
	paths.system(action.path)
}

_loss(action) := $"would reach all of {paths.worst_case(action.path)}" if {
	action.path_known
} else := concat(" ", ["would reach all of", paths.worst_case(action.path), _if_empty])

_if_empty := `if a variable were empty ("${name:?}" rules that out)`

_detail(action) := $"sets {action.detail}, which can change what runs" if {
	action.kind == "assign"
} else := "opens a network connection" if {
	action.kind in {"read", "encode"}
} else := action.detail if {
	action.detail != ""
} else := concat(" ", [_verbs[action.kind], paths.shown(action.path)]) if {
	action.path != ""
} else := "makes a request that leaves the host or may change something" if {
	action.kind in {"fetch", "send"}
} else := "is not known to only read"

_verbs := {"write": "writes", "delete": "deletes", "format": "formats", "alter": "alters"}
