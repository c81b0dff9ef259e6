package postern.hints_test

import data.postern.hints

_input(when, arguments, command) := {
	"tool": "exec", "effect": "read", "arguments": arguments, "rule": {"when": when, "accepts": ["sudo"]},
	"command": object.union(
		{
			"entry": "tail", "program": "tail", "options": [["-n", "5"]], "operands": ["app.log"],
			"via": [], "via_options": [], "variables": [], "output": "shown",
		},
		command,
	),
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
	hints.matches == want with input as _input(when, [], {})
}

test_no_argument_is_dropped if {
	hints.matches with input as _input({}, ["sudo"], {})
	not hints.matches with input as _input({}, ["sudo", "stdin"], {})
}

test_here_sees_through_harmless_wrappers_only[name] if {
	some name, [command, want] in {
		"sudo and timeout": [{"via": ["sudo", "timeout"], "via_options": ["sudo -n"], "variables": ["LC_ALL"]}, true],
		"another host": [{"via": ["ssh"]}, false],
		"another account": [{"via": ["sudo"], "via_options": ["sudo -u"]}, false],
		"another daemon": [{"variables": ["DOCKER_HOST"]}, false],
	}
	hints.matches == want with input as _input({"here": true}, [], command)
}
