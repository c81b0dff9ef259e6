package postern.hints_test

import data.postern.fixture_test as fixture
import data.postern.hints

_suggested(rule, candidate, call) := [match.arguments | some match in matches] if {
	given := object.union({"tool": "exec", "effect": "read", "arguments": {}}, call)
	matches := hints.matches with input as object.union(given, {"candidates": [object.union(candidate, {"rule": rule})]})
}

test_a_read_is_pointed_to_inspect[name] if {
	some name, [call, want] in {
		"a read": [{}, [{"command": "id"}]],
		"with an argument to carry": [{"arguments": {"cwd": "/srv"}}, [{"command": "id", "cwd": "/srv"}]],
		"with one that inspect lacks": [{"arguments": {"stdin": "x"}}, []],
		"a change": [{"effect": "change"}, []],
		"already inspect": [{"tool": "inspect"}, []],
	}
	_suggested(fixture.hint("exec-of-a-read"), {"text": {"script": "id"}}, call) == want
}

test_a_call_is_filled_in_from_the_command[name] if {
	rule := {
		"calls": {"exec": {"read": true}}, "when": {"program": ["cat"]}, "carry": ["sudo"],
		"fixed": {"action": "read"}, "sources": {"path": ["operand", 0, false]}, "required": {"path": true},
	}
	some name, [command, want] in {
		"an operand": [fixture.script("cat /srv/a").shell.commands[0], [{"action": "read", "path": "/srv/a"}]],
		"sudo": [fixture.script("sudo cat /srv/a").shell.commands[1], [{"action": "read", "path": "/srv/a", "sudo": true}]],
		"another program": [fixture.script("sudo cat /srv/a").shell.commands[0], []],
		"an unknown word": [fixture.script("cat /srv/$x").shell.commands[0], []],
	}
	_suggested(rule, {"command": command}, {}) == want
}
