# METADATA
# description: The operator's locks on a server. They deny, so they outrank any approval.
package postern.lock

# METADATA
# entrypoint: true
objections := {"deny": deny, "ask": set()}

deny contains {"rule": "locked", "message": message} if {
	input.effect != "read"

	# A lock must never keep a running change going.
	array.slice(input.typed, 0, 2) != ["job", "stop"]

	some lock in input.locks
	message := concat(" ", [
		$"The operator has locked changes here {_term(lock.until)}{_because(lock.reason)}.",
		"Reads and stopping a job still work. Do not look for a way round; the operator lifts it with `postern unlock`.",
	])
}

_term("") := "until further notice"

_term(until) := $"until {until}" if until != ""

_because("") := ""

_because(reason) := $": {reason}" if reason != ""
