# METADATA
# description: |
#   Who may answer a request for approval, and set or lift a lock, on a gateway's page. Each of input.servers has the
#   user's roles that cover it. A lock on a user or on every server has one, of the prod tier,
#   with the roles that cover all.
package postern.oversight

import data.postern.signin

# METADATA
# description: A new sign-in is asked for only if nothing else stands in the way.
# entrypoint: true
objections := {"deny": deny, "ask": set()} if {
	count(deny) > 0
} else := {"deny": _step_up, "ask": set()}

deny contains {"rule": "role", "message": $"No role of yours may {_right} {_reach}."} if {
	not _withdraws
	not _unlimited_lock
	not _granted
}

deny contains {"rule": "token", "message": $"A token cannot {input.action}, {_instead}"} if {
	input.user.static
	input.action != "lock"
	not _withdraws
}

deny contains {"rule": "second-person", "message": "This is your own request, and it needs a second person."} if {
	input.action == "approve"
	input.second_person
	_same_person
	_guarded
}

deny contains {"rule": "terminal", "message": message} if {
	input.action == "approve"
	some server in input.servers
	server.tier in input.approve_at_terminal
	message := $"The registry wants approvals for the {server.tier} tier given at a terminal, with `postern approve`."
}

# Stopping things is never held up.
_step_up contains {"rule": "step-up", "message": $"To {input.action} this you need {need}. Sign in again."} if {
	input.action in {"approve", "unlock"}
	_guarded
	some need in signin.unmet
}

_right := {"approve": "approve", "refuse": "approve", "lock": "lock", "unlock": "lock"}[input.action]

_reach := {"approve": "on all of this request's servers", "lock": "all that this lock is about"}[_right]

_instead := "since an agent may hold it. Sign in as a person, or use postern at a terminal."

_granted if {
	input.servers != []
	every server in input.servers {
		true in {role[_right] | some role in server.roles}
	}
}

_same_person if input.requester == input.user.subject

# Some providers give a person another subject for each client, so that their agent's is not the page's.
_same_person if {
	some name in input.requester_names
	name != ""
	some field in ["name", "email"]
	lower(name) == lower(input.user[field])
}

_withdraws if {
	input.action == "refuse"
	input.requester == input.user.subject
}

_unlimited_lock if {
	input.action == "lock"
	input.unlimited
}

_guarded if {
	some server in input.servers
	server.tier != "dev"
}
