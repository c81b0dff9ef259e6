package postern.address_test

import data.postern.address

test_hops[name] if {
	some name, [hop, settings, want] in {
		"on the tailnet": [{"addr": "100.64.0.1"}, {}, set()],
		"outside it": [{"addr": "192.0.2.1"}, {}, {"require-tailnet"}],
		"admitted": [{"addr": "192.0.2.1"}, {"allow_non_tailnet": true}, set()],
		"a tailnet name that leads outside": [{"name": "a.ts.net", "addr": "192.0.2.1"}, {}, {"require-tailnet"}],
		"a tailnet name at a proxy": [{"name": "a.ts.net", "via": "proxy"}, {}, set()],
		"another name at a proxy": [{"via": "proxy"}, {}, {"require-tailnet"}],
		"a server's address": [{"addr": "100.64.0.1", "owners": ["db"]}, {}, {"registered-server"}],
		"perhaps a server's": [{"addr": "100.64.0.1", "unplaced": ["db"]}, {}, {"registered-server"}],
		"outside the networks": [{"addr": "100.65.0.1"}, {"allowed_networks": ["100.64.0.0/16"]}, {"allowed-networks"}],
	}
	given := object.union_n([_defaults, settings, {"hop": hop}])
	denials := address.deny with input as given
	{reason.rule | some reason in denials} == want
}

_defaults := {
	"require_tailnet": true, "allow_non_tailnet": false, "allowed_networks": [],
	"hop": {"name": "box", "addr": "", "via": "", "owners": [], "unplaced": []},
}
