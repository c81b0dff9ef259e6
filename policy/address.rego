# METADATA
# description: |
#   Which addresses may be dialled. It is asked offline about a server whose host is a literal address, and
#   again about every hop before its socket opens. hop.addr is empty if a bastion or proxy resolves the name.
package postern.address

# METADATA
# entrypoint: true
objections := {"deny": deny, "ask": set()}

deny contains {"rule": "require-tailnet", "message": $"{_subject} is outside the tailnet. {_admit}"} if {
	_tailnet_only
	input.hop.addr != ""
	not _within(["100.64.0.0/10", "fd7a:115c:a1e0::/48"])
}

deny contains {"rule": "require-tailnet", "message": $"{_unknown} is on the tailnet. {_name_it} {_admit}"} if {
	_tailnet_only
	input.hop.addr == ""
	not _tailnet_name_resolved_elsewhere
}

deny contains {"rule": "allowed-networks", "message": $"{_subject} is outside {_networks}. {_widen}"} if {
	input.allowed_networks != []
	input.hop.addr != ""
	not _within(input.allowed_networks)
}

deny contains {"rule": "allowed-networks", "message": $"{_unknown} is in {_networks}. {_name_it}"} if {
	input.allowed_networks != []
	input.hop.addr == ""
}

# A network must not stand in for a server, whose own policy would be bypassed.
deny contains {"rule": "registered-server", "message": $"{_subject} is the server {owner}. {_by_name}"} if {
	owner := input.hop.owners[0]
}

deny contains {"rule": "registered-server", "message": $"{_untold} {server}, whose address it cannot find. {_pin}"} if {
	input.hop.owners == []
	server := input.hop.unplaced[0]
}

_tailnet_only if {
	input.require_tailnet
	not input.allow_non_tailnet
}

_within(networks) if {
	some network in networks
	net.cidr_contains(network, input.hop.addr)
}

_tailnet_name_resolved_elsewhere if {
	input.hop.via in {"jump", "proxy"}
	endswith(trim_suffix(lower(input.hop.name), "."), ".ts.net")
}

_subject := input.hop.addr if {
	input.hop.name == input.hop.addr
} else := $"{input.hop.name}, at {input.hop.addr},"

_unknown := $"{input.hop.name} is resolved by a bastion or proxy, so postern cannot tell whether it"

_networks := $"allowedNetworks ({concat(", ", input.allowed_networks)})"

_name_it := "Give its address in place of the name."

_admit := "The operator can admit it with `allowNonTailnet: true` in the server's registry entry."

_by_name := "A network's policy never applies to a registered server; select it by name."

_untold := $"postern cannot tell whether {_subject} is the server"

_pin := "The operator can mend DNS or ssh_config, or give that server's address in place of its name."

_widen := "The operator can add its network to that list in the registry."
