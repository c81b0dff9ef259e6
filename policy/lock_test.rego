package postern.lock_test

import data.postern.lock

_locked(effect, typed) := {"effect": effect, "typed": typed, "locks": [{"until": "", "reason": "incident"}]}

test_a_lock_denies_changes_and_gives_its_reason if {
	some reason in lock.deny with input as _locked("change", ["service", "stop", "nginx"])
	contains(reason.message, "until further notice: incident.")
}

test_a_lock_leaves_reads_and_stopping_a_job if {
	lock.deny == set() with input as _locked("read", [])
	lock.deny == set() with input as _locked("change", ["job", "stop", "j1"])
}
