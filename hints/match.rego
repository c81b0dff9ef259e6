# METADATA
# description: |
#   Matches hint rules against a call and fills in the call that each one suggests. A candidate pairs a rule with
#   a command that it was looked up by, or with no command if the rule is about the call as a whole.
package postern.hints

# METADATA
# entrypoint: true
matches := [{"candidate": i, "arguments": object.union(carried, filled)} |
	some i, candidate in input.candidates
	every name, wanted in candidate.rule.when {
		_holds(name, wanted, candidate)
	}

	# A suggestion that dropped stdin or sudo would do something else.
	carried := object.filter(_arguments(candidate), candidate.rule.carry)
	count(carried) == count(_arguments(candidate))

	filled := {name: _value(source, candidate) | some name, source in candidate.rule.call}
	every source in object.remove(candidate.rule.call, filled) {
		source.optional
	}
]

# Text that is passed on whole keeps its own sudo.
_arguments(candidate) := object.union(input.arguments, {"sudo": true}) if {
	"sudo" in candidate.command.via
	not candidate.rule.call.command.text == "script"
} else := input.arguments

_holds("tool", wanted, _) if input.tool in wanted

_holds("effect", wanted, _) if input.effect in wanted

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

_value(source, candidate) := source if {
	not is_object(source)
} else := _typed(object.get(source, "number", false), _text(source, candidate))

_typed(false, text) := text

_typed(true, text) := to_number(text) if {
	trim(text, "0123456789") == ""
	json.is_valid(text)
}

# The candidate has no text that is too long to repeat, and a word that is not known has no value to pass on.
_text(source, candidate) := candidate.text[source.text] if {
	source.text
} else := _last([r.target | some r in candidate.command.redirects; r.op in source.redirect; r.known]) if {
	source.redirect
} else := _word(source, candidate) if {
	candidate.command.unknown == []
}

_word(source, candidate) := candidate.command.words[source.word]

_word(source, candidate) := candidate.command.operands[source.operand]

_word(source, candidate) := _last(candidate.command.operands) if source.operand == -1

_word(source, candidate) := candidate.wrapper.operands[source.wrapperOperand]

_word(source, candidate) := _last([o.value | some o in candidate.command.options; o.name == source.option]) if {
	source.option
}

_last(values) := values[count(values) - 1]
