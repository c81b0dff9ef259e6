# METADATA
# description: Whether a sign-in is recent and strong enough for a change outside the dev tier.
package postern.signin

# METADATA
# entrypoint: true
objections := {"deny": deny, "ask": set()}

deny contains {"rule": "step-up", "message": $"A change on the {input.tier} tier needs {need}. {_remedy}"} if {
	input.effect != "read"
	input.tier != "dev"

	# A token has no sign-in to renew. What it may do is up to its roles.
	not input.user.static

	# An old sign-in must never keep a running change going.
	array.slice(input.typed, 0, 2) != ["job", "stop"]
	some need in unmet
}

_remedy := "Sign in again, then repeat the call."

# What the sign-in lacks.
unmet contains $"{_recent}, and your token does not say when yours was (auth_time)" if input.user.signed_in_ns == 0

unmet contains $"{_recent}, and yours was {_span(_age)} ago" if {
	input.user.signed_in_ns != 0
	_age > input.wanted.seconds
}

# Clocks differ a little, but a time further ahead would stay recent for too long.
unmet contains $"{_recent}, and yours is dated {_span(0 - _age)} ahead of this gateway's clock" if _age < -300

unmet contains $"a sign-in of the class {concat(" or ", input.wanted.acr)} (acr)" if {
	input.wanted.acr != []
	not input.user.acr in input.wanted.acr
}

unmet contains $"a sign-in with {concat(" or ", input.wanted.amr)} (amr)" if {
	input.wanted.amr != []
	every method in input.wanted.amr {
		not method in input.user.amr
	}
}

_age := floor((input.now_ns - input.user.signed_in_ns) / 1000000000)

_recent := $"a sign-in within the last {_span(input.wanted.seconds)}"

_span(seconds) := $"{seconds} s" if {
	seconds < 120
} else := $"{floor(seconds / 60)} min"
