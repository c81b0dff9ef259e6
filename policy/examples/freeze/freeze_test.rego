package site.freeze_test

import data.site.freeze

_call(effect, at) := {"server": {"tier": "prod"}, "effect": effect, "time": {"ns": time.parse_rfc3339_ns(at)}}

test_a_change_on_saturday_is_denied if {
	count(freeze.deny) == 1 with input as _call("change", "2027-01-09T12:00:00Z")
}

test_a_read_on_saturday_is_not if {
	freeze.deny == set() with input as _call("read", "2027-01-09T12:00:00Z")
}
