package postern.oversight_test

import data.postern.oversight

_on(tier, right) := {"tier": tier, "roles": [object.union({"approve": false, "lock": false}, {right: true})]}

_old := {"signed_in_ns": 1}

_rules(fields) := {reason.rule | some reason in raised.deny} if {
	usual := {
		"action": "approve", "servers": [_on("prod", "approve")], "requester": "tester", "unlimited": false,
		"second_person": true, "approve_at_terminal": [], "now_ns": 1800000000000000000,
		"user": {"subject": "deployer", "static": false, "signed_in_ns": 1800000000000000000, "acr": "", "amr": []},
		"wanted": {"seconds": 900, "acr": [], "amr": []},
	}

	given := object.union(usual, fields)
	raised := oversight.objections with input as given
}

test_an_approver_needs_the_right_on_every_server if {
	_rules({}) == set()
	_rules({"servers": [_on("prod", "approve"), _on("dev", "lock")]}) == {"role"}
	_rules({"servers": []}) == {"role"}
	_rules({"action": "refuse", "servers": [_on("prod", "lock")]}) == {"role"}
}

test_outside_dev_it_takes_a_second_person if {
	_rules({"requester": "deployer"}) == {"second-person"}
	_rules({"requester": "deployer", "second_person": false}) == set()
	_rules({"requester": "deployer", "servers": [_on("dev", "approve")]}) == set()
}

test_a_second_subject_is_no_second_person if {
	_rules({"requester_names": ["Lead@example.com"], "user": {"email": "lead@example.com"}}) == {"second-person"}
	_rules({"requester_names": ["", "tester"], "user": {"name": "lead", "email": ""}}) == set()
}

test_anyone_may_withdraw_their_own_request if {
	servers := [_on("prod", "lock")]
	_rules({"action": "refuse", "requester": "deployer", "servers": servers, "user": {"static": true}}) == set()
}

test_letting_things_run_needs_a_recent_sign_in_and_stopping_them_does_not if {
	_rules({"user": _old}) == {"step-up"}
	_rules({"user": _old, "action": "unlock", "servers": [_on("prod", "lock")]}) == {"step-up"}
	_rules({"user": _old, "action": "lock", "servers": [_on("prod", "lock")]}) == set()
	_rules({"user": _old, "action": "refuse"}) == set()
	_rules({"user": _old, "requester": "deployer"}) == {"second-person"}
}

test_a_token_can_only_lock if {
	_rules({"user": {"static": true}}) == {"token"}
	_rules({"user": {"static": true}, "unlimited": true, "action": "lock"}) == set()
	_rules({"user": {"static": true}, "unlimited": true, "action": "unlock"}) == {"role", "token"}
}

test_the_page_is_no_terminal if _rules({"approve_at_terminal": ["prod"]}) == {"terminal"}
