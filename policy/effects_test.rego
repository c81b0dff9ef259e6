package postern.effects_test

import data.postern.effects
import data.postern.fixture_test as fixture

test_effect[name] if {
	some name, [facts, want] in {
		"a pipeline that reads": [fixture.actions("cat /etc/hosts | wc -l >/dev/null"), "read"],
		"a loopback GET": [fixture.actions("curl http://127.0.0.1/"), "read"],
		"any other GET": [fixture.actions("curl http://example.com/"), "change"],
		"emptying a file": [fixture.actions(": > /etc/motd"), "destructive"],
		"an unknown program": [fixture.actions("./deploy.sh"), "change"],
		"a deletion": [fixture.actions("rm -r /srv/x"), "destructive"],
		"hidden text": [fixture.actions("eval \"$x\""), "destructive"],
		"the worst part counts": [fixture.actions("touch x; rm -r /etc"), "wipe"],
		"a home": [fixture.actions("rm -r ./*"), "wipe"],
		"an empty variable": [fixture.actions("rm -r \"$x\"/*"), "wipe"],
		"a disk": [fixture.actions("echo > /dev/sda"), "wipe"],
	}
	effects.summary.effect == want with input as facts
}

test_a_kind_that_no_rule_knows_is_destructive if {
	new_kind := {"op": "replace", "path": "/shell/actions/0/kind", "value": "new"}
	facts := json.patch(fixture.actions("./deploy.sh"), [new_kind])
	effects.summary.effect == "destructive" with input as facts
}

test_each_command_has_its_own_effect if {
	effects.by_command == {0: "change", 1: "wipe"} with input as fixture.actions("touch x; rm -r /etc")
}
