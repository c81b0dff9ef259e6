# METADATA
# description: The parts of a call that a restricted server's allow entries do not cover.
package postern.allowlist

import data.postern.entries

refusals contains _refusal($"`{command.text}` {_fault(command)}", command.span, i) if {
	input.call.typed == []
	some i, command in input.shell.commands
	not _matches[i]
	not _spelled_out(command)
}

# What happens outside every command has no entry to match. The env argument is matched as part of each command.
refusals contains _refusal($"`{action.text}` is no plain command, so it matches no allow entry", action.span, -1) if {
	input.call.typed == []
	some action in input.shell.actions
	action.command == -1
	not _from_env(action)
}

refusals contains _refusal("the text has no command, so it matches no allow entry", [0, 0], -1) if {
	input.shell.commands == []
}

refusals contains _refusal($"`{concat(" ", _typed_call)}` matches no allow entry", [0, 0], -1) if {
	input.call.typed != []
	not _health_check
	not _follows_job
	not _typed_call_listed
}

# The directory decides what "./deploy.sh" or "docker compose down" means.
refusals contains _refusal($"cwd counts as `cd {input.call.cwd}`, which matches no allow entry", [0, 0], -1) if {
	input.call.cwd != ""
	not _listed(["cd", input.call.cwd])
}

_from_env(action) if {
	action.kind == "assign"
	action.span == [0, 0]
}

_typed_call := array.concat(entries.tool_prefix, entries.tool_words)

_typed_call_listed if {
	some prefix in _typed_prefixes
	_listed(array.concat(prefix, entries.tool_words))
}

_typed_call_listed if {
	entries.service_targets != []
	every target in entries.service_targets {
		_target_listed(target)
	}
}

_target_listed(target) if {
	some prefix in _typed_prefixes
	some spelling in {target, trim_suffix(target, ".service")}
	_listed(array.concat(prefix, entries.service_words(spelling)))
}

_typed_prefixes contains entries.tool_prefix

# The service tool reads a unit's state without sudo, so that sudoers need allow the action alone.
_typed_prefixes contains entries.prefix(true) if {
	input.tool == "service"
	input.changes == []
}

_health_check if {
	_typed_call[0] == "tool:health"
	not input.call.typed[1] == "logs"
}

# An allowed command may outlast its call, and then only the job tool has its result.
_follows_job if {
	input.tool == "job"
	input.host.allow != []
	input.changes == []
}

_listed(words) if {
	some entry in input.host.allow
	_words_fit(entry, words)
}

_matches[i] contains entry if {
	some i, command in input.shell.commands
	command.unknown == []
	command.words != []
	prefix := entries.prefix("sudo" in command.via)
	words := array.concat(prefix, command.words)

	some entry in input.host.allow
	entry.first in {words[0], null}
	not entry.tool
	count(entry.words) > count(prefix)
	_words_fit(entry, words)
	_extras_fit(entry.extras, _extras(command))
}

# A wrapped command needs no entry of its own if the wrapper's entry names it, as "sudo systemctl restart *" does.
# "find /srv ..." does not name what follows -exec.
_spelled_out(command) if {
	command.root_word >= 0
	some entry in _matches[command.root]
	is_string(entry.words[count(entries.prefix(input.call.sudo)) + command.root_word])
}

_words_fit(entry, words) if {
	entries.long_enough(entry, words)
	every i, pattern in entry.words {
		_fits(pattern, words[i])
	}
}

_fits(pattern, word) if pattern == word

_fits(pattern, word) if {
	glob.match(pattern.glob, ["/"], word)
	not contains(word, "..")
}

# A command's assignments and redirections, with those that the env and stdin arguments stand for.
_extras(command) := [] if {
	[command.assigns, command.redirects, input.call.env, input.call.stdin] == [[], [], [], false]
} else := array.flatten([
	[_assignment(own) | some own in command.assigns],
	[_assignment(given) | some given in input.call.env],
	[{"name": redirect.op, "value": redirect.target, "known": redirect.known} | some redirect in command.redirects],
	[{"name": "<", "value": "/dev/stdin", "known": true} | input.call.stdin; command.stage == 0],
])

_assignment(variable) := object.union_n([{"known": true}, variable, {"name": $"{variable.name}="}])

# Both ways round, since "DRY_RUN=1 ./deploy.sh" must not allow "./deploy.sh".
_extras_fit(patterns, extras) if {
	[patterns, extras] == [[], []]
} else if {
	every extra in extras {
		some pattern in patterns
		_extra_fits(pattern, extra)
	}
	every pattern in patterns {
		some extra in extras
		_extra_fits(pattern, extra)
	}
}

_extra_fits(pattern, extra) if {
	extra.known
	pattern.name == extra.name
	_fits(pattern.value, extra.value)
}

_fault(command) := "has a word that is not known until run time, so it matches no allow entry" if {
	command.unknown != []
} else := "matches no allow entry (assignments, redirections, env and stdin must be in the entry too)" if {
	_extras(command) != []
} else := $"matches no allow entry that starts with `{concat(" ", prefix)}`" if {
	prefix := entries.prefix("sudo" in command.via)
	prefix != []
} else := "matches no allow entry"

_refusal(fault, span, index) := {
	"rule": "restricted",
	"message": $"{fault}. {_allowed}.",
	"span": span,
	"command": index,
}

_allowed := "This server has none, so it allows only the health tool" if {
	input.host.allow == []
} else := $"This server allows: {concat(", ", _quoted)}" if {
	count(_quoted) <= 12
} else := $"This server allows: {concat(", ", array.slice(_quoted, 0, 12))} and {count(_quoted) - 12} more"

_quoted := [$"`{entry.text}`" | some entry in input.host.allow]
