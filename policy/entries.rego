# METADATA
# description: |
#   What allow and deny entries share. An entry's word is a string, or {"glob": pattern} if it has a wildcard,
#   and an entry is open if it ends in "...". Its first is its first word, or null if that has a wildcard.
package postern.entries

# The words that the call's arguments put before a command, as they would be written in shell.
prefix(sudo) := array.concat(_sudo[sudo], _container)

_sudo := {true: ["sudo"], false: []}

default _container := []

_container := ["docker", "exec", input.call.container] if input.call.container != ""

# A typed call's container is the registry's choice and not the caller's, so a tool: entry does not name it.
tool_prefix := _sudo[input.call.sudo]

# A typed call as an entry names it.
tool_words := array.flatten([$"tool:{input.tool}", array.slice(input.call.typed, 1, count(input.call.typed))])

# The service tool's targets, each of which an entry may name alone.
service_targets := array.slice(input.call.typed, 2, count(input.call.typed)) if input.tool == "service"

service_words(target) := ["tool:service", input.call.typed[1], target]

long_enough(entry, words) if count(words) == count(entry.words)

long_enough(entry, words) if {
	entry.open
	count(words) > count(entry.words)
}
