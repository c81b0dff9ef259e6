# METADATA
# description: |
#   Turns the objections that all other rules raised, and a person's approval, into verdicts for the whole selection
#   of servers.
package postern.ruling

# METADATA
# entrypoint: true
outcome := {"verdicts": verdicts, "withheld": false, "batch": input.batch} if {
	_only_reads
} else := {"verdicts": verdicts, "withheld": _withheld, "batch": _batch}

_only_reads if {server.effect | some server in input.servers} == {"read"}

verdicts := [_verdict(server) | some server in input.servers]

# The strictest objection wins. Approval answers an ask and nothing else.
_verdict(server) := "allow" if {
	server.denied == false
	server.asked == false
} else := "allow" if {
	server.denied == false
	server.approval in _routes(server)
} else := "ask" if {
	server.denied == false
} else := "deny"

# "terminal" is any answer to a stored request. Who may give one on a gateway's page is ruled in oversight.rego.
_routes(server) := {"terminal"} if {
	server.tier in input.approve_at_terminal
} else := {"terminal"} if {
	# A client's prompt is answered by the caller's own user.
	input.second_person
	server.tier != "dev"
} else := {"client", "terminal"}

# METADATA
# description: Where a person may approve what still asks, or "none" if approval would let nothing run.
# entrypoint: true
default route := "none"

route := "terminal" if {
	not _futile
	some server in _asking
	server.tier in input.approve_at_terminal
} else := "second-person" if {
	not _futile
	some server in _asking
	not "client" in _routes(server)
} else := "client" if {
	not _futile
	_asking != []
}

_futile if {
	"deny" in verdicts
	not _only_reads
}

_asking := [input.servers[i] | some i, "ask" in verdicts]

# A change runs on all of the servers or on none.
default _withheld := true

_withheld := false if {verdict | some verdict in verdicts} == {"allow"}

# How many servers a change runs on at a time. Zero is all at once.
_batch := 1 if {
	input.batch == 0
	count([server | some server in input.servers; server.tier == "prod"]) > 1
} else := input.batch
