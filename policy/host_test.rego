package postern.host_test

import data.postern.fixture_test as fixture
import data.postern.host

_rules(facts) := rules if {
	objections := host.objections with input as facts
	rules := {concat(" ", [verdict, reason.rule]) | some verdict, reasons in objections; some reason in reasons}
}

test_policies[name] if {
	some name, [settings, facts, want] in {
		"readonly, a read": [{"policy": "readonly"}, fixture.actions("ls .ssh"), set()],
		"readonly, a change": [{"policy": "readonly"}, fixture.actions("./deploy.sh"), {"deny readonly"}],
		"readonly, a key": [{"policy": "readonly"}, fixture.actions("cat /etc/shadow"), {"deny key-material"}],
		"full, a key": [{}, fixture.actions("cat /etc/shadow"), {"ask key-material"}],
		"below askBefore": [{"ask_before": "destructive"}, fixture.actions("./deploy.sh"), set()],
		"at askBefore": [{"ask_before": "destructive"}, fixture.actions("rm -r /srv/x"), {"ask ask-before"}],
		"an unknown askBefore": [{"ask_before": "?"}, fixture.actions("./deploy.sh"), {"ask ask-before"}],
		"an unknown policy": [{"policy": "?"}, fixture.actions("ls .ssh"), {"deny policy"}],
	}
	_rules(fixture.on(settings, facts)) == want
}

test_inspect_narrows if {
	_rules(object.union(fixture.on({}, fixture.actions("./deploy.sh")), {"tool": "inspect"})) == {"deny inspect"}
}

test_allow_entries[name] if {
	some name, [facts, want] in {
		"a match": [fixture.script("cat /srv/a"), set()],
		"a slash under the wildcard": [fixture.script("cat /srv/a/b"), {"deny restricted"}],
		"an unknown word": [fixture.script("cat /srv/$x"), {"deny restricted"}],
		"sudo": [fixture.script("sudo cat /srv/a"), {"deny restricted"}],
		"a redirection": [fixture.script("cat /srv/a >b"), {"deny restricted"}],
	}
	_rules(fixture.on({"policy": "restricted", "allow": [fixture.allow("cat /srv/*")]}, facts)) == want
}

test_deny_entries[name] if {
	some name, [facts, want] in {
		"another operand": [fixture.script("cat /srv/a/b"), set()],
		"an unknown word": [fixture.script("cat /srv/$x"), {"deny deny-entry"}],
		"inside a wrapper": [fixture.script("sudo cat /srv/a"), {"deny deny-entry"}],
	}
	_rules(fixture.on({"deny": [fixture.deny("cat /srv/a")]}, facts)) == want
}
