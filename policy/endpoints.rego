# METADATA
# description: Where a health check may connect to. Under every policy, that is the host's loopback and its endpoints.
package postern.endpoints

loopback(host) if host in {"localhost", "::1"}

loopback(host) if {
	net.cidr_is_valid(concat("", [host, "/32"]))
	net.cidr_contains("127.0.0.0/8", host)
}

refusals contains {"rule": "endpoint", "message": $"{input.endpoint.text} {_outside}{_listed}. {_remedy}"} if {
	not _permitted
}

_permitted if loopback(input.endpoint.host)

_permitted if {
	some listed in input.host.endpoints
	listed.host == input.endpoint.host
	listed.port == input.endpoint.port
	_covers(listed, input.endpoint)
}

# A host and port covers every URL there. A URL covers itself, and a bare connection to its port.
_covers(listed, _) if listed.url == false

_covers(_, wanted) if wanted.url == false

_covers(listed, wanted) if listed.text == wanted.text

_outside := "is not on the host's own loopback (localhost, 127.0.0.0/8, [::1]) or among the server's endpoints"

default _listed := ""

_listed := $" ({concat(", ", [listed.text | some listed in array.slice(input.host.endpoints, 0, 12)])})" if {
	input.host.endpoints != []
}

_remedy := "The operator can add it to `endpoints` in the server's registry entry."
