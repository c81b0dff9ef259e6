# METADATA
# description: Grades what a script does. Nothing here depends on a server's policy.
package postern.effects

import data.postern.endpoints
import data.postern.paths
import data.postern.secrets

# METADATA
# entrypoint: true
summary := {"effect": "read", "changes": [], "secrets": secrets.exposed} if {
	changes == []
} else := {"effect": _worst(changes), "changes": changes, "secrets": secrets.exposed}

# Every action that is not proven to change nothing, with its effect and the reason for it. Output to /dev/null and
# its kin is no action at all.
changes := [object.union(action, _grade(action)) |
	some action in input.shell.actions
	not action.kind in {"read", "list", "encode"}
	not _harmless(action.kind, action)
]

# The effect of each command that is not a read, by the command's index.
by_command[index] := _worst(own) if {
	some change in changes
	index := change.command
	own := _changes_of[index]
}

_changes_of[change.command] contains change if some change in changes

_worst(list) := ["change", "destructive", "wipe"][max({_severity[change.effect] | some change in list})]

_severity := {"change": 0, "destructive": 1, "wipe": 2}

_harmless("fetch", action) if endpoints.loopback(action.host)

# Where a health check may connect to depends on the server, and is ruled in endpoints.rego.
_harmless("fetch", _) if input.health_check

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
} else := {"effect": "destructive", "detail": $"is not in the catalogue, and says \"{verb}\""} if {
	verb := min(_says(action.words) & {"delete", "destroy", "drop", "erase", "flushall", "purge", "truncate", "wipe"})
} else := {
	"effect": object.get(_effect_of_kind, action.kind, "destructive"),
	"detail": _detail(action),
}

# The parts of a program's name and of words that could be subcommands: "./delete-users.sh", "rake db:drop".
_says(words) := {part |
	some i, word in words
	names := split(lower(word), "/")
	name := names[count(names) - 1]
	_could_name_an_action(i, word)
	some part in split(strings.replace_n({"-": ".", ":": ".", "_": "."}, name), ".")
}

_could_name_an_action(0, _)

_could_name_an_action(_, word) if endswith(word, ".sh")

_could_name_an_action(_, word) if not glob.match("{--no-*,*[/.= ]*}", null, word)

_effect_of_kind := {
	"alter": "change",
	"assign": "change",
	"change": "change",
	"fetch": "change",
	"secret": "change",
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
} else := action.detail if {
	action.detail != ""
} else := concat(" ", [_verbs[action.kind], paths.shown(action.path)]) if {
	action.path != ""
} else := "makes a request that leaves the host or may change something" if {
	action.kind in {"fetch", "send"}
} else := "is not known to only read"

_verbs := {"write": "writes", "delete": "deletes", "format": "formats", "alter": "alters"}
