# METADATA
# description: |
#   Servers tagged "app" may change files under /srv/app and nothing else. The rule asks for proof, so a change
#   whose paths are not known is denied too.
package site.one_directory

deny contains $"`{change.text}` is not proven to stay under {_directory}; only files there may change" if {
	"app" in input.server.tags
	some change in input.changes
	not _inside(change)
}

_directory := "/srv/app/"

_inside(change) if {
	change.kind in {"write", "delete", "alter"}
	change.path_known
	startswith(change.path, _directory)

	# In some shells ".*" matches "..".
	not strings.any_prefix_match(split(change.path, "/"), [".*", ".?", ".["])

	# The same path means another file in a container or on another host.
	input.call.container == ""
	every wrapper in input.shell.commands[change.command].via {
		wrapper in {"bash", "env", "nice", "sh", "sudo", "timeout"}
	}
}
