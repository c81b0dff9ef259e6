package postern.hints_test

import data.postern.hints

_command := {
	"entry": "tail", "program": "tail", "options": [["-n", "5"]], "operands": ["app.log"],
	"via": [], "via_options": [], "variables": [], "output": "shown",
}

_matches(when, arguments, command) := matches if {
	matches := hints.matches with input as {
		"tool": "exec", "effect": "read", "arguments": arguments,
		"command": object.union(_command, command), "rule": {"when": when, "accepts": ["sudo"]},
	}
}

test_every_condition_must_hold[name] if {
	some name, [when, want] in {
		"all hold": [{"tool": ["exec"], "operands": ["*.log"], "options": {"-n": ["5"], "-c": false}}, true],
		"one fails": [{"tool": ["exec"], "effect": ["change"]}, false],
		"another option": [{"onlyOptions": ["-f"]}, false],
		"no such program beside it": [{"beside": ["sleep"]}, false],
		"none that must not be": [{"notBeside": ["wait"]}, true],
		"a condition that does not exist": [{"colour": true}, false],
	}
	_matches(when, [], {}) == want
}

test_no_argument_is_dropped if {
	_matches({}, ["sudo"], {})
	_matches({}, ["sudo", "stdin"], {}) == false
}

test_here_sees_through_harmless_wrappers_only[name] if {
	some name, [command, want] in {
		"sudo and timeout": [{"via": ["sudo", "timeout"], "via_options": ["sudo -n"], "variables": ["LC_ALL"]}, true],
		"another host": [{"via": ["ssh"]}, false],
		"another account": [{"via": ["sudo"], "via_options": ["sudo -u"]}, false],
		"another daemon": [{"variables": ["DOCKER_HOST"]}, false],
	}
	_matches({"here": true}, [], command) == want
}
