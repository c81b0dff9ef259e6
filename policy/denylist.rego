# METADATA
# description: The parts of a call that match a deny entry. Every doubt counts as a match.
package postern.denylist

import data.postern.entries

refusals contains _refusal(command.text, _verb(command), entry, command.span, i) if {
	some i, command in input.shell.commands
	command.words != []
	some entry in _shell_entries
	_could_concern(entry.first, command)
	_matches(entry, command)
}

refusals contains _refusal(change.text, _hides, _shell_entries[0], change.span, change.command) if {
	some change in input.changes
	change.kind == "hidden"
	_could_be_any_command(change.command)
}

refusals contains _refusal(concat(" ", entries.tool_words), "matches", entry, [0, 0], -1) if {
	some entry in input.host.deny
	entry.tool
	some prefix in {[], entries.tool_prefix}
	some words in _typed_forms
	_words_match(entry, array.concat(prefix, words), [])
}

_typed_forms contains entries.tool_words

# Nor does another spelling of the path, naming a folder around it, or adding a mode or overwrite.
_typed_forms contains array.flatten([array.slice(entries.tool_words, 0, place), path, rest]) if {
	place := {"files": 2, "logs": 2, "transfer": 2, "write": 1}[input.tool]
	some path in (_typed_paths | {entries.tool_words[place]})
	some rest in {[], array.slice(entries.tool_words, place + 1, count(entries.tool_words))}
}

# Further targets, or a unit's other spelling, do not get round an entry.
_typed_forms contains entries.service_words(spelling) if {
	some target in entries.service_targets
	some spelling in _spellings("systemctl", target)
}

_typed_forms contains array.concat(array.slice(entries.tool_words, 0, 2), [spelling]) if {
	array.slice(entries.tool_words, 0, 2) in {["tool:logs", "unit"], ["tool:health", "logs"]}
	some spelling in _spellings("systemctl", entries.tool_words[2])
}

# What a typed call touches, counted from the cwd.
_typed_paths contains spelling if {
	input.call.typed != []
	some action in input.shell.actions
	action.path != ""
	some spelling in ({action.path} | _other_home(action.path))
}

_other_home(path) := {concat("", [pair[1], trim_prefix(path, pair[0])]) |
	input.host.home != ""
	some pair in [["~", input.host.home], [input.host.home, "~"]]
	startswith($"{path}/", $"{pair[0]}/")
}

_shell_entries := [entry |
	some entry in input.host.deny
	not entry.tool
]

# This only spares the slower rules below.
_could_concern(first, command) if {
	first in {command.program, null, "sudo", "docker", split(command.entry, " ")[0]}
} else if {
	command.program == ""
}

# Word by word: with or without the program's directory, and with or without sudo and the container before it.
_matches(entry, command) if {
	some prefix in {[], entries.prefix(false), entries.prefix("sudo" in command.via)}
	some program in {command.words[0], command.program}
	words := array.flatten([prefix, program, array.slice(command.words, 1, count(command.words))])
	_words_match(entry, words, [(count(prefix) + i) | some i in array.slice(command.unknown, 0, 1)])
}

# By meaning, for a catalogued program: further options, other spellings and further operands do not get round it.
_matches(entry, command) if {
	entry.meaning.entry == command.entry
	_same_privilege(entry.meaning.sudo, command)
	_has_arguments(entry, command)
}

# The unknown word could be the subcommand.
_matches(entry, command) if {
	command.unknown != []
	startswith(entry.meaning.entry, $"{command.entry} ")
	_same_privilege(entry.meaning.sudo, command)
}

_words_match(entry, words, []) if {
	entries.long_enough(entry, words)
	_all_fit(entry.words, words)
}

# An unknown word could be any number of words, so only those before it are compared.
_words_match(entry, words, [unknown]) if {
	_within_reach(entry, unknown)
	_all_fit(array.slice(entry.words, 0, unknown), words)
}

_within_reach(entry, _) if entry.open

_within_reach(entry, index) if index <= count(entry.words)

_all_fit(patterns, words) if {
	every i, pattern in patterns {
		_fits(pattern, words[i])
	}
}

_fits(pattern, word) if pattern == word

_fits(pattern, word) if glob.match(pattern.glob, null, word)

_same_privilege(false, _)

_same_privilege(true, command) if "sudo" in command.via

_has_arguments(_, command) if command.unknown != []

_has_arguments(entry, command) if {
	not _names_bare_command(entry, command)
	every wanted in entry.meaning.options {
		some option in command.options
		option.name == wanted.name
		_value_fits(command.program, wanted.value, option.value)
	}
	every wanted in entry.meaning.operands {
		some spelling in _operand_spellings(command)
		_fits(wanted, spelling)
	}
}

_value_fits(_, pattern, value) if _fits(pattern, value)

_value_fits("journalctl", pattern, value) if {
	some spelling in _spellings("systemctl", value)
	_fits(pattern, spelling)
}

_operand_spellings(command) := _typed_paths | {spelling |
	some operand in command.operands
	some spelling in _spellings(command.program, operand)
}

_spellings("systemctl", operand) := {operand, trim_suffix(operand, ".service"), $"{operand}.service"}

_spellings(program, operand) := {operand} if program != "systemctl"

# "mount" without "..." does not speak of "mount /data".
_names_bare_command(entry, command) if {
	not entry.open
	entry.meaning.operands == []
	command.operands != []
}

_could_be_any_command(-1)

_could_be_any_command(index) if input.shell.commands[index].unknown != []

_could_be_any_command(index) if {
	input.shell.commands[index].program in {".", "ash", "bash", "dash", "eval", "ksh", "sh", "source", "su", "sudo", "zsh"}
}

_verb(command) := "matches" if {
	command.unknown == []
} else := "has a word that is not known until run time, so it could match"

_hides := "hides what it runs, so it could match"

_refusal(text, verb, entry, span, index) := {
	"rule": "deny-entry",
	"message": $"`{text}` {verb} the deny entry `{entry.text}`. Only a command that plainly differs from it can run here.",
	"span": span,
	"command": index,
}
