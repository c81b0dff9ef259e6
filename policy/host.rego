# METADATA
# description: |
#   A server's own objections to a call, from its policy, askBefore and entries. The input leaves out
#   the server's name, so that one answer serves all servers with the same settings.
package postern.host

import data.postern.allowlist
import data.postern.denylist
import data.postern.paths

# METADATA
# entrypoint: true
objections := {"deny": deny, "ask": ask}

deny contains _objection("readonly", change, "This server is read-only, so it runs only commands that are proven to read") if {
	input.host.policy == "readonly"
	some change in input.changes
}

deny contains _objection("inspect", change, "inspect runs only commands that are proven to read; use exec for this one") if {
	input.tool == "inspect"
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

deny contains _key_material(action, "This server never shows it") if {
	some action in input.secrets
	input.host.policy != "full"
}

deny contains {"rule": "policy", "message": "the server's policy must be readonly, restricted or full"} if {
	not input.host.policy in {"readonly", "restricted", "full"}
}

ask contains _key_material(action, "A person must approve that") if {
	some action in input.secrets
	input.host.policy == "full"
}

ask contains _objection("ask-before", change, $"A person must approve that, as askBefore is \"{input.host.ask_before}\"") if {
	some change in input.changes
	input.host.policy != "readonly"
	not change.effect in _unasked[input.host.ask_before]
}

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
}

_instead("") := ""

_instead(remedy) := $" Instead: {remedy}." if remedy != ""

_key_material(action, consequence) := {
	"rule": "key-material",
	"message": concat(" ", [
		$"`{action.text}` reads {paths.shown(action.path)}, which is or may hold key material. {consequence}.",
		"Name other files or a narrower directory; ls and stat work on any path.",
	]),
	"span": action.span,
	"command": action.command,
}
