# METADATA
# description: |
#   A gateway's callers share an account on each host, and so the folders in which it keeps their jobs. The job tool
#   shows each caller their own. This keeps every other tool out, as far as a path is known before it is used.
package postern.jobfiles

import data.postern.paths

# METADATA
# entrypoint: true
objections := {"deny": deny, "ask": set()}

deny contains {"rule": "job-files", "message": message, "span": action.span, "command": action.command} if {
	some action in input.shell.actions

	# A name shows nothing of a job.
	action.kind != "list"
	_touches(action)
	message := concat(" ", [
		$"`{action.text}` reaches the files in which the host keeps every caller's jobs.",
		"Use job for your own, or name a narrower directory.",
	])
}

_touches(action) if contains(action.path, ".postern/jobs")

_touches(action) if endswith(action.path, "/.postern")

# Tidying a whole home or /tmp is not aimed at a job, but reading it would show one.
_touches(action) if {
	parts := split(trim_suffix(action.path, "/"), "/")
	_reaches(parts, [action.kind, action.recursive] in {["read", true], ["encode", true]})
}

_reaches(parts, recursive) if _leads_into(paths.below_home(parts), [".postern", "jobs"], recursive)

_reaches(parts, true) if {
	some homes in ["home", "Users"]
	paths.leads_to(parts, ["", homes])
}

# These folders end in the account's name, which a pattern may spell out.
_reaches(parts, recursive) if {
	some parent in [["", "var", "tmp"], ["", "tmp"], ["", "dev", "shm"]]
	named := [_any_account(part, i == count(parent)) | some i, part in parts]
	_leads_into(named, array.flatten([parent, "postern-"]), recursive)
}

_any_account(part, true) := concat("", [substring(start, 0, 8), "*"]) if {
	paths.wild(part)
	start := regex.split(`[*?\[]`, part)[0]
} else := substring(part, 0, 8)

_any_account(part, false) := part

# A job's files are directly in the folder, as NAME.job and NAME.STREAM.OFFSET.
_leads_into(parts, folder, true) if {
	count(parts) <= count(folder)
	paths.leads_to(parts, folder)
}

_leads_into(parts, folder, _) if {
	count(parts) == count(folder) + 1
	regex.match(`\.job$|\.[12]\.\d+$|[*?\[$]`, parts[count(folder)])
	paths.leads_to(array.slice(parts, 0, count(folder)), folder)
}
