# METADATA
# description: Turns the objections that all other rules raised into verdicts, for the whole selection of servers.
package postern.ruling

# METADATA
# entrypoint: true
outcome := {"verdicts": verdicts, "withheld": withheld, "batch": batch}

# The strictest objection wins.
verdicts := [_verdict(server) | some server in input.servers]

_verdict(server) := "allow" if {
	server.denials == 0
	server.questions == 0
} else := "ask" if {
	server.denials == 0
} else := "deny"

# A change runs on all of the servers or on none.
default withheld := false

withheld if {
	_changes
	some verdict in verdicts
	verdict != "allow"
}

# How many servers at a time. Zero is all at once.
batch := 1 if {
	_changes
	input.batch == 0
	count([server | some server in input.servers; server.tier == "prod"]) > 1
} else := input.batch

_changes if {
	some server in input.servers
	server.effect != "read"
}
