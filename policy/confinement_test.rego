package postern.confinement_test

import data.postern.confinement

_sort := [{"kind": "scratch", "by": "sort", "span": [0, 4]}]

_plan(changes) := plan if {
	read := {"confine": "auto", "dialect": "bash", "typed": false, "arguments": [], "needs": []}
	plan := confinement.plan with input as object.union(read, changes)
}

test_a_plain_read_is_confined if {
	_plan({}).run == "confined"
	_plan({"confine": "require"}).run == "only confined"
	_plan({"confine": "off"}).run == "unconfined"
}

test_an_obstacle_lifts_the_wall_or_refuses if {
	every changes in [{"needs": _sort}, {"arguments": ["sudo"]}, {"dialect": "sh"}] {
		_plan(changes).run == "unconfined"
		_plan(changes).deny == set()
		count(_plan(object.union(changes, {"confine": "require"})).deny) == 1
	}
}

test_the_obstacle_is_named if _plan({"needs": _sort}).obstacle == "sort may need scratch files"

test_typed_tools_are_exempt if {
	plan := _plan({"confine": "require", "typed": true, "needs": _sort})
	plan == {"run": "unconfined", "obstacle": "", "deny": set(), "ask": set()}
}
