# METADATA
# description: |
#   Matches hint rules against a call and fills in the call that each one suggests. A candidate pairs a rule with
#   a command that it was looked up by, or with no command if the rule is about the call as a whole.
package postern.hints

# METADATA
# entrypoint: true
matches := [{"candidate": i, "arguments": object.union_n([arguments, candidate.rule.fixed, filled])} |
	some i, candidate in input.candidates
	candidate.rule.calls[input.tool][input.effect]
	every name, wanted in candidate.rule.when {
		_holds(name, wanted, candidate)
	}

	# A suggestion that dropped stdin or sudo would do something else.
	arguments := _arguments(candidate)
	object.remove(arguments, candidate.rule.carry) == {}

	filled := {name: _value(kind, which, number, candidate) | some name, [kind, which, number] in candidate.rule.sources}
	object.remove(candidate.rule.required, filled) == {}
]

# Text that is passed on whole keeps its own sudo.
_arguments(candidate) := object.union(input.arguments, {"sudo": true}) if {
	"sudo" in candidate.command.via
	not candidate.rule.sources.command[1] == "script"
} else := input.arguments

_holds("entry", wanted, candidate) if candidate.command.entry in wanted

_holds("program", wanted, candidate) if candidate.command.program in wanted

_holds("options", wanted, candidate) if {
	every name, state in wanted {
		_option_is(state, [option.value | some option in candidate.command.options; option.name == name])
	}
}

_holds("onlyOptions", wanted, candidate) if {
	every option in candidate.command.options {
		option.name in wanted
	}
}

_holds("operands", wanted, candidate) if _any_fits(wanted, candidate.command.operands)

_holds("minOperands", wanted, candidate) if count(candidate.command.operands) >= wanted

_holds("maxOperands", wanted, candidate) if count(candidate.command.operands) <= wanted

_holds("via", wanted, candidate) if _any_fits(wanted, candidate.command.via)

_holds("onlyVia", wanted, candidate) if {
	every wrapper in candidate.command.via {
		wrapper in wanted
	}
}

_holds("redirect", wanted, candidate) if {
	some redirect in candidate.command.redirects
	redirect.op in wanted
}

_holds("background", wanted, candidate) if candidate.command.background == wanted

_holds("inLoop", wanted, candidate) if candidate.command.in_loop == wanted

_holds("first", wanted, candidate) if candidate.first == wanted

_holds("alone", wanted, candidate) if candidate.alone == wanted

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

_value("text", which, false, candidate) := candidate.text[which]

_value("redirect", which, false, candidate) := last.target if {
	last := _last([redirect | some redirect in candidate.command.redirects; redirect.op in which])
	last.known
}

_value("word", which, number, candidate) := _word(number, candidate.command.words[which], candidate.command)

_value("operand", which, number, candidate) := _word(number, candidate.command.operands[which], candidate.command)

_value("operand", -1, number, candidate) := _word(number, _last(candidate.command.operands), candidate.command)

_value("wrapperOperand", which, number, candidate) := _word(number, wrapper.operands[which], wrapper) if {
	wrapper := candidate.wrapper
}

_value("option", which, number, candidate) := _word(number, last.value, candidate.command) if {
	last := _last([option | some option in candidate.command.options; option.name == which])
}

# A command with a word that is not known has no values to pass on.
_word(false, text, command) := text if command.unknown == []

_word(true, text, command) := to_number(text) if {
	command.unknown == []
	trim(text, "0123456789") == ""
	json.is_valid(text)
}

_last(values) := values[count(values) - 1]
