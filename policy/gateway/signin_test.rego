package postern.signin_test

import data.postern.signin

_now := 1800000000000000000

_ago(seconds) := {"user": {"signed_in_ns": _now - (seconds * 1000000000)}}

_usual := {
	"effect": "change", "tier": "prod", "typed": [], "now_ns": _now,
	"user": {"static": false, "signed_in_ns": _now, "acr": "", "amr": []},
	"wanted": {"seconds": 900, "acr": [], "amr": []},
}

_refusals(fields) := _messages(object.union(_usual, fields))

_messages(given) := concat(" ", {reason.message | some reason in raised}) if raised := signin.deny with input as given

test_a_change_needs_a_recent_sign_in if {
	_refusals(_ago(900)) == ""
	contains(_refusals(_ago(3600)), "within the last 15 min, and yours was 60 min ago")
	contains(_refusals(object.union(_ago(901), {"tier": "bastion"})), "bastion tier")
	contains(_refusals({"user": {"signed_in_ns": 0}}), "does not say when")
}

test_a_sign_in_may_be_only_a_little_ahead if {
	_refusals(_ago(-30)) == ""
	contains(_refusals(_ago(-86400)), "ahead of")
}

test_reads_dev_tokens_and_stopping_a_job_need_none if {
	every fields in [{"effect": "read"}, {"tier": "dev"}, {"user": {"static": true}}, {"typed": ["job", "stop", "j1"]}] {
		_refusals(object.union(_ago(9999), fields)) == ""
	}
}

test_class_and_method_are_both_needed if {
	wanted := {"acr": ["gold", "silver"], "amr": ["otp", "hwk"]}
	_refusals({"wanted": wanted, "user": {"acr": "silver", "amr": ["pwd", "hwk"]}}) == ""
	contains(_refusals({"wanted": wanted, "user": {"acr": "silver", "amr": ["pwd"]}}), "otp or hwk")
	contains(_refusals({"wanted": wanted, "user": {"amr": ["otp"]}}), "gold or silver")
}
