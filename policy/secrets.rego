# METADATA
# description: The one path rule for key material, which covers shell operands and typed tools alike.
package postern.secrets

import data.postern.paths

# The actions that would show the contents of a private key, a shadow file or a credential.
exposed := [action |
	some action in input.shell.actions
	_exposes(action.kind, action.glob, action.recursive, action)
]

# The first arguments let OPA's index pass over the rules that do not apply.
_exposes("secret", _, _, _)

_exposes("read", _, _, action) if _is_secret(action.path)

_exposes("read", true, _, action) if _reaches_secret(action)

_exposes("read", false, true, action) if _reaches_secret(action)

_exposes("encode", _, _, action) if _is_secret(action.path)

_exposes("encode", _, _, action) if _reaches_secret(action)

# Redaction cannot see through an encoding, so there a telling name is enough.
_exposes("encode", _, _, action) if _has_telling_name(action.path)

_is_secret(path) if {
	strings.any_suffix_match(path, [
		".jks", ".key", ".keytab", ".p12", ".pfx", ".ppk", "key.pem",
		"/id_*", "/id_dsa", "/id_ecdsa", "/id_ecdsa_sk", "/id_ed25519", "/id_ed25519_sk", "/id_rsa",
		"_host_key", "/ssh_host_dsa_key", "/ssh_host_ecdsa_key", "/ssh_host_ed25519_key", "/ssh_host_rsa_key",
		"/etc/gshadow", "/etc/gshadow-", "/etc/master.passwd", "/etc/security/opasswd", "/etc/shadow", "/etc/shadow-",
		"/backups/gshadow.bak", "/backups/shadow.bak",
		"/.git-credentials", "/.my.cnf", "/.netrc", "/.pgpass", "/.s3cfg", "/.vault-token",
		"/.docker/config.json", "/.kube/config", "/k3s/k3s.yaml", "/kubernetes/admin.conf", "/mysql/debian.cnf",
		"/tailscaled.state",
	])
}

_is_secret(path) if {
	parts := split(path, "/")
	some directory, parents in object.filter(
		{
			".aws": [], ".azure": [], ".gnupg": [], ".ssh": [], "gcloud": [".config"], "letsencrypt": ["etc"],
			"private": ["ssl", "tls"], "secrets": ["run"], "wireguard": ["etc"],
		},
		parts,
	)
	_lies_in(path, parents, directory)
	not _public(directory, parts[count(parts) - 1])
}

# The write tool's history and staging hold copies of any file, keys included.
_is_secret(path) if contains(path, "/.postern/history")

_is_secret(path) if contains(path, "/.postern-")

_lies_in(_, [], _)

_lies_in(path, parents, directory) if {
	some parent in parents
	contains(path, concat("/", ["", parent, directory]))
}

_has_telling_name(path) if {
	parts := split(lower(path), "/")
	name := parts[count(parts) - 1]
	name != "passwd"
	regex.match(`\.env|\.pem|(credential|passw(or)?d?|secret|token)s?(key|file)?([^a-z]|$)`, name)
	not _only_speaks_of_secrets(name)
}

# Such as token.go or password_reset.html, which any application's tree has.
_only_speaks_of_secrets(name) if {
	not strings.any_prefix_match(name, [".env", "credentials.", "secret.", "secrets."])
	strings.any_suffix_match(name, [
		".c", ".class", ".cpp", ".cs", ".css", ".erb", ".go", ".h", ".html", ".java", ".js", ".jsx", ".map", ".md", ".mjs",
		".php", ".png", ".py", ".pyc", ".pyi", ".rb", ".rs", ".so", ".svg", ".ts", ".tsx", ".twig", ".vue",
	])
}

_public(_, name) if endswith(name, ".pub")

_public(_, name) if name in {"authorized_keys", "authorized_keys2", "config", "known_hosts", "known_hosts.old"}

_public("letsencrypt", name) if strings.any_prefix_match(name, ["cert", "chain", "cli.", "fullchain", "README"])

_public("letsencrypt", name) if strings.any_suffix_match(name, [".conf", ".sh"])

_reaches_secret(action) if {
	below := paths.below_home(split(action.path, "/"))
	_may_be_hidden(below)
	some place in _home_places
	_deep_enough(action.recursive, below, place)
	paths.leads_to(below, place)
}

# Searching /etc is everyday work and redaction sees what it prints, so only packing it up counts.
_reaches_secret(action) if {
	parts := split(action.path, "/")
	parts[0] == ""
	paths.could_be(parts[1], "etc")
	some place in _system_places
	_deep_enough([action.kind, action.recursive] == ["encode", true], parts, place)
	paths.leads_to(parts, place)
}

_reaches_secret(action) if {
	action.recursive
	some homes in ["home", "Users"]
	paths.leads_to(split(trim_suffix(action.path, "/"), "/"), ["", homes])
}

_may_be_hidden([])

_may_be_hidden(parts) if startswith(parts[0], ".")

_deep_enough(true, _, _)

_deep_enough(false, parts, place) if count(parts) == count(place)

_home_places := [
	[".ssh", "id_rsa"], [".ssh", "id_ed25519"], [".ssh", "id_ecdsa"], [".aws", "credentials"], [".kube", "config"],
	[".docker", "config.json"], [".config", "gcloud", "credentials.db"], [".gnupg", "secring.gpg"],
	[".git-credentials"], [".my.cnf"], [".netrc"], [".pgpass"], [".vault-token"], [".postern", "history", "v1", "version"],
]

_system_places := [
	["", "etc", "shadow"], ["", "etc", "shadow-"], ["", "etc", "gshadow"], ["", "etc", "kubernetes", "admin.conf"],
	["", "etc", "ssh", "ssh_host_rsa_key"], ["", "etc", "ssh", "ssh_host_ed25519_key"],
	["", "etc", "ssh", "ssh_host_ecdsa_key"], ["", "etc", "ssl", "private", "server.key"],
]
