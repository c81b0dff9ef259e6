package postern.roles_test

import data.postern.roles

_role(name, fields) := object.union_n([
	{"approve": false, "audit": false, "lock": false},
	{"name": name, "users": [], "groups": [], "tools": [], "effect": "read"},
	fields,
])

_user(fields) := object.union({"subject": "u1", "name": "deployer", "email": "", "groups": [], "static": false}, fields)

_token := _user({"subject": "token", "static": true})

_access(user, defined) := answer if answer := roles.access with input as {"user": user, "roles": defined}

test_nothing_is_granted_by_default if {
	nothing := {
		"unlimited": false, "roles": set(), "tools": set(),
		"approve": false, "audit": false, "lock": false, "unlock": false,
	}

	_access(_user({}), []) == nothing
	_access(_user({"subject": "token:ci", "static": true}), []) == nothing
	_access(_token, [_role("ops", {"groups": ["ops"], "tools": ["*"]})]) == nothing
}

test_without_roles_the_one_token_has_every_tool_but_cannot_undo_people if {
	access := _access(_token, [])
	[access.unlimited, access.tools, access.approve, access.unlock] == [true, {"*"}, false, false]
}

test_a_role_is_held_by_subject_address_or_group_and_never_by_name if {
	defined := [
		_role("subject", {"users": ["u1"]}), _role("address", {"users": ["Deployer@example.com"]}),
		_role("group", {"groups": ["ops"]}), _role("name", {"users": ["deployer"]}), _role("cased", {"groups": ["Ops"]}),
	]

	_access(_user({"email": "deployer@Example.com", "groups": ["ops"]}), defined).roles == {"subject", "address", "group"}
	_access(_user({"subject": "u2", "email": "u1"}), defined).roles == set()
}

test_a_token_neither_approves_nor_unlocks_whatever_its_role if {
	defined := [_role("all", {"groups": ["ops"], "approve": true, "lock": true})]
	person := _access(_user({"groups": ["ops"]}), defined)
	[person.approve, person.lock, person.unlock] == [true, true, true]

	token := _access(_user({"subject": "token:ci", "static": true, "groups": ["ops"]}), defined)
	[token.approve, token.lock, token.unlock] == [false, true, false]
}

_refusals(held, tool, effect, step) := messages if {
	raised := roles.objections with input as {"roles": held, "tool": tool, "effect": effect, "step": step}
	messages := concat(" ", {reason.message | some reason in raised.deny})
}

test_tool_and_effect_come_from_one_role if {
	held := [_role("look", {"tools": ["exec"]}), _role("restart", {"tools": ["service"], "effect": "destructive"})]
	_refusals(held, "exec", "read", false) == ""
	_refusals(held, "service", "change", false) == ""
	contains(_refusals(held, "exec", "change", false), "only up to: read (role look)")
	contains(_refusals(held, "service", "wipe", false), "only up to: destructive (role restart)")
	contains(_refusals(held, "write", "read", false), "grants write on this server")
	contains(_refusals([], "exec", "read", false), "grants this server")
}

test_an_unknown_effect_is_refused if {
	_refusals([_role("all", {"tools": ["*"], "effect": "wipe"})], "exec", "other", false) != ""
}

test_inspect_serves_for_a_step_that_only_reads if {
	held := [_role("edit", {"tools": ["write", "inspect"], "effect": "change"})]
	_refusals(held, "exec", "read", true) == ""
	_refusals(held, "exec", "change", true) != ""
	_refusals(held, "exec", "read", false) != ""
	_refusals(held, "files", "read", true) != ""
}
