package postern.ruling_test

import data.postern.ruling

_prod(effect, denied, asked) := {"tier": "prod", "effect": effect, "denied": denied, "asked": asked}

test_the_strictest_objection_wins_and_a_read_runs_where_it_may if {
	servers := [_prod("read", false, false), _prod("read", false, true), _prod("read", true, true)]
	want := {"verdicts": ["allow", "ask", "deny"], "withheld": false, "batch": 0}
	ruling.outcome == want with input as {"batch": 0, "servers": servers}
}

test_one_refusal_withholds_a_change if {
	servers := [_prod("change", false, false), _prod("change", false, true)]
	ruling.outcome.withheld with input as {"batch": 0, "servers": servers}
}

test_a_change_on_prod_rolls_unless_the_call_sets_batch if {
	servers := [_prod("change", false, false), _prod("change", false, false)]
	ruling.outcome.batch == 1 with input as {"batch": 0, "servers": servers}
	ruling.outcome.batch == 2 with input as {"batch": 2, "servers": servers}
}

_approved(denied, approval) := object.union(_prod("change", denied, true), {"approval": approval})

test_approval_answers_an_ask_and_never_a_denial if {
	servers := [_approved(false, "client"), _approved(true, "terminal"), _approved(false, "")]
	ruling.verdicts == ["allow", "deny", "ask"] with input as {"approve_at_terminal": [], "servers": servers}
	ruling.route == "none" with input as {"approve_at_terminal": [], "servers": servers}
}

test_a_tier_can_require_the_terminal if {
	servers := [_approved(false, "client"), _approved(false, "terminal")]
	ruling.verdicts == ["ask", "allow"] with input as {"approve_at_terminal": ["prod"], "servers": servers}
	ruling.route == "terminal" with input as {"approve_at_terminal": ["prod"], "servers": servers}
	ruling.route == "client" with input as {"approve_at_terminal": ["dev"], "servers": [_approved(false, "")]}
}

test_the_callers_own_prompt_is_no_second_person if {
	own := _approved(false, "client")
	servers := [own, _approved(false, "terminal"), object.union(own, {"tier": "dev"})]
	given := {"approve_at_terminal": [], "second_person": true, "servers": servers}
	ruling.verdicts == ["ask", "allow", "allow"] with input as given
	ruling.route == "second-person" with input as given
}
