# METADATA
# description: |
#   What a gateway's caller may do. Roles only add objections to those of a server's own policy, so none can widen it,
#   and a call needs one role that grants its tool, its server and its effect together.
package postern.roles

# METADATA
# description: The roles that a user holds, and what they add up to on some server or other.
# entrypoint: true
access := {
	"unlimited": true, "roles": set(), "tools": {"*"},
	"approve": false, "audit": true, "lock": true, "unlock": false,
} if {
	# The simplest mode. An agent holds this token, so it must not be able to undo what people decide.
	input.roles == []
	input.user.static
	input.user.subject == "token"
} else := {
	"unlimited": false,
	"roles": {role.name | some role in _held},
	"tools": {tool | some role in _held; some tool in array.flatten([role.tools, "servers"])},
	"approve": _person_may("approve"),
	"audit": _may("audit"),
	"lock": _may("lock"),
	"unlock": _person_may("lock"),
}

_held := [role | some role in input.roles; _holds(role)]

_holds(role) if input.user.subject in role.users

# Only an address counts here, so that nobody's can pass for another's subject.
_holds(role) if {
	contains(input.user.email, "@")
	some user in role.users
	lower(user) == lower(input.user.email)
}

_holds(role) if {
	some group in role.groups
	group in input.user.groups
}

_may(right) := true in {role[right] | some role in _held}

default _person_may(_) := false

_person_may(right) := _may(right) if not input.user.static

# METADATA
# description: Whether one of input.roles, which are those that the user holds and that cover the server, grants a call.
# entrypoint: true
objections := {"deny": set(), "ask": set()} if {
	some role in _with_tool
	_rank[input.effect] <= _rank[role.effect]
} else := {"deny": {{"rule": "role", "message": $"{_shortfall}. {_remedy}"}}, "ask": set()}

_remedy := "The operator sets roles in the registry."

_rank := {"read": 0, "change": 1, "destructive": 2, "wipe": 3}

_with_tool := [role | some role in input.roles; _grants_tool(role.tools)]

_grants_tool(tools) if "*" in tools

_grants_tool(tools) if input.tool in tools

# A typed tool's further step, such as write's `nginx -t`, is judged as exec even if it only reads.
_grants_tool(tools) if {
	input.step
	[input.tool, input.effect] == ["exec", "read"]
	"inspect" in tools
}

_shortfall := "No role of yours grants this server" if {
	input.roles == []
} else := $"No role of yours grants {input.tool} on this server" if {
	_with_tool == []
} else := concat(" ", [
	$"This has the effect {input.effect}, and your roles grant {input.tool} on this server only up to:",
	concat(", ", [$"{role.effect} (role {role.name})" | some role in _with_tool]),
])
