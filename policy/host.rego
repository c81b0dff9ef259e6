# METADATA
# description: |
#   A server's own objections to a call, from its policy, askBefore and entries. The input leaves out
#   the server's name, so that one answer serves all servers with the same settings.
package postern.host

import data.postern.allowlist
import data.postern.denylist
import data.postern.endpoints
import data.postern.paths

# METADATA
# entrypoint: true
objections := {"deny": set(), "ask": set()} if {
	# Most calls are plain reads, and this spares them the rules below, each of which needs one of these to fail.
	input.changes == []
	input.secrets == []
	input.host.deny == []
	input.host.policy in {"readonly", "full"}
	not input.endpoint
} else := {"deny": deny, "ask": ask}

deny contains _objection("readonly", change, why) if {
	input.host.policy == "readonly"
	why := "This server runs only proven reads, until the operator widens its policy"
	some change in input.changes
}

deny contains _objection("inspect", change, "inspect runs only proven reads; use exec for this") if {
	input.tool == "inspect"
	input.host.policy != "readonly"
	some change in input.changes
}

deny contains _objection("db", change, "db runs one statement that only reads; use exec for anything else") if {
	input.tool == "db"
	input.host.policy != "readonly"
	some change in input.changes
}

deny contains reason if {
	input.host.policy == "restricted"
	some reason in allowlist.refusals
}

deny contains reason if {
	input.host.deny != []
	some reason in denylist.refusals
}

deny contains reason if {
	input.endpoint
	some reason in endpoints.refusals
}

deny contains _key_material(action, "This server never shows it") if {
	input.host.policy != "full"
	some action in input.secrets
}

deny contains {"rule": "policy", "message": "the server's policy must be readonly, restricted or full"} if {
	not input.host.policy in {"readonly", "restricted", "full"}
}

ask contains _key_material(action, "A person must approve that") if {
	input.host.policy == "full"
	some action in input.secrets
}

ask contains _objection("ask-before", change, _approval) if {
	input.host.policy != "readonly"
	some change in input.changes
	not change.effect in object.get(_unasked, input.host.ask_before, set())
}

_approval := $"A person must approve that, as askBefore is \"{input.host.ask_before}\""

_unasked := {
	"change": set(),
	"destructive": {"change"},
	"wipe": {"change", "destructive"},
	"nothing": {"change", "destructive", "wipe"},
}

_objection(rule, change, consequence) := {
	"rule": rule,
	"message": $"`{change.text}` {change.detail} (effect: {change.effect}). {consequence}.{_instead(change.remedy)}",
	"span": change.span,
	"command": change.command,
	"effect": change.effect,
}

_instead("") := ""

_instead(remedy) := $" Instead: {remedy}." if remedy != ""

_key_material(action, consequence) := {
	"rule": "key-material",
	"message": _exposure(action, consequence),
	"span": action.span,
	"command": action.command,
}

_exposure(action, consequence) := $"`{action.text}` prints keys or credentials. {consequence}." if {
	action.kind == "secret"
} else := concat(" ", [
	$"`{action.text}` reads {paths.shown(action.path)}, which is or may hold key material. {consequence}.",
	"Name other files or a narrower directory; ls and stat work on any path.",
])
