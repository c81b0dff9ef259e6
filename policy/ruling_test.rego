package postern.ruling_test

import data.postern.ruling

_prod(effect, denials, questions) := {"tier": "prod", "effect": effect, "denials": denials, "questions": questions}

test_the_strictest_objection_wins_and_a_read_runs_where_it_may if {
	servers := [_prod("read", 0, 0), _prod("read", 0, 1), _prod("read", 1, 1)]
	want := {"verdicts": ["allow", "ask", "deny"], "withheld": false, "batch": 0}
	ruling.outcome == want with input as {"batch": 0, "servers": servers}
}

test_one_refusal_withholds_a_change if {
	ruling.withheld with input as {"batch": 0, "servers": [_prod("change", 0, 0), _prod("change", 0, 1)]}
}

test_a_change_on_prod_rolls_unless_the_call_sets_batch if {
	servers := [_prod("change", 0, 0), _prod("change", 0, 0)]
	ruling.batch == 1 with input as {"batch": 0, "servers": servers}
	ruling.batch == 2 with input as {"batch": 2, "servers": servers}
}
