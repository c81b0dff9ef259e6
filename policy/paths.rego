# METADATA
# description: |
#   What a path on a host stands for. Paths come cleaned: a home is "~" or "~user", wildcards stay,
#   "${?}" is any text or none, and "${+}" is some text.
package postern.paths

# Disks go by too many names to list, so everything in /dev counts that is not known to be something else.
device(path) if {
	startswith(path, "/dev/")
	not strings.any_prefix_match(path, [
		"/dev/console", "/dev/fd/", "/dev/full", "/dev/kmsg", "/dev/log", "/dev/mqueue/", "/dev/null", "/dev/pts/",
		"/dev/random", "/dev/shm", "/dev/std", "/dev/tcp/", "/dev/tty", "/dev/udp/", "/dev/urandom", "/dev/zero",
	])
}

# The path with every variable empty that could be.
worst_case(path) := replace(replace(path, "${?}", ""), "//", "/")

shown(path) := "a path that is not known until run time" if {
	path in {"${?}", "${+}"}
} else := replace(replace(path, "${?}", "..."), "${+}", "...")

# Losing this directory, or all that is in it, loses the system or a home.
vital(path) if system(path)

vital(path) if below_home(split(_directory(path), "/")) == []

system(path) if {
	startswith(worst_case(path), "/")
	_directory(path) == ""
}

system(path) if _directory(path) in _system_directories

system(path) if {
	wild(path)
	parts := split(trim_suffix(worst_case(path), "/*"), "/")
	some directory in _system_directories
	place := split(directory, "/")
	count(parts) == count(place)
	leads_to(parts, place)
}

# "/etc/*", "/etc/.*" and "/etc/.[!.]*" come to the same as "/etc".
_directory(path) := trim_right(worst_case(path), "/*?.[!^]")

_system_directories := {
	"/bin", "/boot", "/dev", "/etc", "/home", "/lib", "/lib64", "/sbin", "/usr", "/usr/bin", "/usr/lib", "/usr/lib64",
	"/usr/sbin", "/var", "/var/lib", "/System", "/Users",
}

# The parts of a path that follow a home directory. Undefined for a path outside every home.
below_home(parts) := array.slice(parts, 1, count(parts)) if {
	startswith(parts[0], "~")
} else := array.slice(parts, 2, count(parts)) if {
	parts[0] == ""
	could_be(parts[1], "root")
} else := array.slice(parts, 3, count(parts)) if {
	parts[0] == ""
	count(parts) > 2
	some homes in ["home", "Users"]
	could_be(parts[1], homes)
}

# The parts, which may hold wildcards, could name the place or a directory above it.
leads_to(parts, place) if {
	every i, part in parts {
		could_be(part, place[i])
	}
}

# Only the text before the first wildcard and after the last is compared. That errs towards a match, and an
# agent's pattern is never compiled.
could_be(pattern, name) if pattern == name

could_be(pattern, name) if {
	wild(pattern)
	pieces := split(replace(replace(replace(pattern, "?", "*"), "[", "*"), "]", "*"), "*")
	startswith(name, pieces[0])
	endswith(name, pieces[count(pieces) - 1])
	startswith(name, ".") == startswith(pattern, ".")
}

wild(text) if glob.match(`*[*?\[]*`, null, replace(text, "${?}", ""))
