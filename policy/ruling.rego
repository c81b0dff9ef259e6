# METADATA
# description: Turns the objections that all other rules raised into verdicts, for the whole selection of servers.
package postern.ruling

# METADATA
# entrypoint: true
outcome := {"verdicts": verdicts, "withheld": false, "batch": input.batch} if {
	{server.effect | some server in input.servers} == {"read"}
} else := {"verdicts": verdicts, "withheld": _withheld, "batch": _batch}

# The strictest objection wins.
verdicts := [verdict |
	some server in input.servers
	verdict := {true: {true: "deny", false: "deny"}, false: {true: "ask", false: "allow"}}[server.denied][server.asked]
]

# A change runs on all of the servers or on none.
default _withheld := true

_withheld := false if {verdict | some verdict in verdicts} == {"allow"}

# How many servers a change runs on at a time. Zero is all at once.
_batch := 1 if {
	input.batch == 0
	count([server | some server in input.servers; server.tier == "prod"]) > 1
} else := input.batch
