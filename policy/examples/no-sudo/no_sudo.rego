# METADATA
# description: Nothing on prod runs through sudo or its kin.
package site.no_sudo

deny contains "sudo is not allowed on prod; leave out the sudo argument" if {
	input.server.tier == "prod"
	input.call.sudo
}

deny contains $"`{command.text}` changes user, which is not allowed on prod; run it as the login user" if {
	input.server.tier == "prod"
	some command in input.shell.commands
	command.program in {"doas", "pkexec", "run0", "runuser", "su", "sudo", "sudoedit"}
}

# What postern cannot see into could be sudo.
deny contains $"`{change.text}` hides what it runs; write the commands out" if {
	input.server.tier == "prod"
	some change in input.changes
	change.kind == "hidden"
}
