# METADATA
# description: |
#   Decides whether one hint rule matches. The input is the rule, and facts about the call and about the command
#   that the rule was looked up by, if any. engine/gate/hintfacts.go lists them.
package postern.hints

# METADATA
# entrypoint: true
default matches := false

matches if {
	# A suggestion that dropped stdin or sudo would do something else.
	every name in input.arguments {
		name in input.rule.accepts
	}
	every name, wanted in input.rule.when {
		_holds(name, wanted)
	}
}

_holds("tool", wanted) if input.tool in wanted

_holds("effect", wanted) if input.effect in wanted

_holds("minEarlierServers", wanted) if input.earlier_servers >= wanted

_holds("beside", wanted) if _any_fits(wanted, input.programs)

_holds("notBeside", wanted) if not _any_fits(wanted, _programs)

_holds("entry", wanted) if input.command.entry in wanted

_holds("program", wanted) if input.command.program in wanted

_holds("options", wanted) if {
	every name, state in wanted {
		_option_is(state, [option[1] | some option in input.command.options; option[0] == name])
	}
}

_holds("onlyOptions", wanted) if {
	every option in input.command.options {
		_is_among(option, wanted)
	}
}

_holds("operands", wanted) if _any_fits(wanted, input.command.operands)

_holds("notOperands", wanted) if not _any_fits(wanted, input.command.operands)

_holds("eachOperand", wanted) if {
	count(wanted) == count(input.command.operands)
	every i, pattern in wanted {
		_operand_fits(pattern, input.command.operands[i])
	}
}

_holds("minOperands", wanted) if count(input.command.operands) >= wanted

_holds("maxOperands", wanted) if count(input.command.operands) <= wanted

_holds("via", wanted) if _any_fits(wanted, input.command.via)

_holds("onlyVia", wanted) if {
	every wrapper in input.command.via {
		wrapper in wanted
	}
}

_holds("redirect", wanted) if {
	some redirect in input.command.redirects
	redirect in wanted
}

_holds("output", wanted) if input.command.output in wanted

_holds("background", wanted) if input.command.background == wanted

_holds("inLoop", wanted) if input.command.in_loop == wanted

_holds("prolongsLoop", wanted) if input.command.prolongs_loop == wanted

_holds("first", wanted) if input.command.first == wanted

_holds("alone", wanted) if input.command.alone == wanted

_holds("here", true) if _here

# It runs on this host, as the account or as root, and nothing around it changes what it acts on.
_here if {
	every wrapper in input.command.via {
		wrapper in {
			"bash", "command", "dash", "env", "eval", "exec", "ionice", "nice", "nohup", "setsid", "sh", "stdbuf",
			"sudo", "time", "timeout", "watch",
		}
	}
	every option in input.command.via_options {
		not option in {"env -C", "sudo -D", "sudo -R", "sudo -g", "sudo -i", "sudo -u"}
	}
	every variable in input.command.variables {
		strings.any_prefix_match(variable, ["COLUMNS", "LANG", "LC_", "NO_COLOR", "PAGER", "SYSTEMD_", "TERM", "TZ"])
	}
}

default _programs := []

_programs := input.programs

_is_among(option, wanted) if option[0] in wanted

_is_among(option, wanted) if concat("=", option) in wanted

_option_is(true, values) if values != []

_option_is(false, [])

_option_is(patterns, values) if {
	is_array(patterns)
	_any_fits(patterns, values)
}

_any_fits(patterns, values) if {
	some pattern in patterns
	some value in values
	glob.match(pattern, null, value)
}

_operand_fits(pattern, operand) if {
	not startswith(pattern, "!")
	_any_fits([pattern], [operand])
}

_operand_fits(pattern, operand) if {
	startswith(pattern, "!")
	not _any_fits([trim_prefix(pattern, "!")], [operand])
}
