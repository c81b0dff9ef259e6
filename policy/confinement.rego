# METADATA
# description: |
#   Whether a read runs in a shell that the host's kernel keeps from writing files. Confinement must never change
#   an answer, so a read that needs what such a shell lacks runs unconfined, or is refused under "require".
package postern.confinement

# METADATA
# entrypoint: true
plan := {"run": _run, "obstacle": _obstacle, "deny": _refusals, "ask": set()}

default _run := "only confined"

_run := "unconfined" if {
	_exempt
} else := "unconfined" if {
	_obstacles != []
} else := "confined" if {
	input.confine == "auto"
}

default _obstacle := ""

_obstacle := _obstacles[0].cause if not _exempt

_exempt if input.confine == "off"

# A typed tool runs postern's own script, so it has no mistake in the catalogue to fear.
_exempt if input.typed

_obstacles := array.flatten([_of_dialect, _of_arguments, _of_script])

_of_dialect := [{"cause": $"the server has shell: \"{input.dialect}\"", "span": [0, 0]} | input.dialect != "bash"]

_of_arguments := [obstacle |
	some argument in input.arguments
	obstacle := {"cause": $"the call sets {argument}", "span": [0, 0]}
]

_of_script := [obstacle |
	some need in input.needs
	obstacle := {"cause": concat(" ", [need.by, _lacks[need.kind]]), "span": need.span}
]

_lacks := {
	"scratch": "may need scratch files",
	"privilege": "may need privilege",
	"processes": "may look into processes",
	"unproven": "is not known to work confined",
}

_refusals contains {"rule": "confine", "message": message, "span": obstacle.span} if {
	input.confine == "require"
	not _exempt
	some obstacle in _obstacles
	message := concat(" ", [
		$"This read cannot be confined, as {obstacle.cause}, and this server has confine: \"require\".",
		"Do without that, or use a typed tool such as files, logs or health.",
	])
}
