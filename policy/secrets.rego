# METADATA
# description: The one path rule for key material, which covers shell operands and typed tools alike.
package postern.secrets

import data.postern.paths

# The actions that would show the contents of a private key, a shadow file or a credential.
exposed := [action |
	some action in input.shell.actions
	action.kind in {"read", "encode"}
	parts := split(action.path, "/")
	_exposes(action, parts, parts[count(parts) - 1])
]

_exposes(_, _, name) if name in _names

_exposes(_, _, name) if strings.any_suffix_match(name, _endings)

_exposes(_, parts, name) if parts[count(parts) - 2] in _names_in[name]

_exposes(_, parts, name) if {
	some i, part in parts
	_private_directory(part, parts, i)
	not _public(name)
}

_exposes(action, parts, _) if {
	_reaches_many(action)
	_reaches_place(action, parts)
}

# Redaction cannot see through an encoding, so there a telling name is enough.
_exposes(action, _, name) if {
	action.kind == "encode"
	some word in [".env", ".pem", "credential", "passw", "secret", "token"]
	contains(lower(name), word)
}

_names := {
	".git-credentials", ".my.cnf", ".netrc", ".pgpass", ".s3cfg", ".vault-token",
	"id_dsa", "id_ecdsa", "id_ecdsa_sk", "id_ed25519", "id_ed25519_sk", "id_rsa", "id_*", "tailscaled.state",
	"ssh_host_dsa_key", "ssh_host_ecdsa_key", "ssh_host_ed25519_key", "ssh_host_rsa_key",
}

_endings := [".key", "key.pem", ".p12", ".pfx", ".jks", ".keytab", ".ppk", "_host_key"]

# Names that are secret only in one of these directories.
_names_in := {
	"admin.conf": {"kubernetes"},
	"config": {".kube"},
	"config.json": {".docker"},
	"credentials": {".aws"},
	"debian.cnf": {"mysql"},
	"gshadow": {"etc"},
	"gshadow-": {"etc"},
	"gshadow.bak": {"backups"},
	"k3s.yaml": {"k3s"},
	"master.passwd": {"etc"},
	"opasswd": {"security"},
	"shadow": {"etc"},
	"shadow-": {"etc"},
	"shadow.bak": {"backups"},
}

_private_directory(".ssh", _, _)

_private_directory(".gnupg", _, _)

_private_directory(".azure", _, _)

_private_directory(".aws", parts, i) if parts[i + 1] != "config"

_private_directory("gcloud", parts, i) if parts[i - 1] == ".config"

_private_directory("private", parts, i) if parts[i - 1] in {"ssl", "tls"}

_private_directory("secrets", parts, i) if parts[i - 1] == "run"

_private_directory("wireguard", parts, i) if parts[i - 1] == "etc"

_private_directory("letsencrypt", parts, _) if startswith(parts[count(parts) - 1], "privkey")

_public(name) if endswith(name, ".pub")

_public(name) if name in {"authorized_keys", "authorized_keys2", "config", "known_hosts", "known_hosts.old"}

_reaches_many(action) if action.recursive

_reaches_many(action) if paths.wild(action.path)

_reaches_place(action, parts) if {
	below := paths.below_home(parts)
	some place in _home_places
	_deep_enough(action.recursive, below, place)
	paths.leads_to(below, place)
}

# Searching /etc is everyday work and redaction sees what it prints, so only packing it up counts.
_reaches_place(action, parts) if {
	parts[0] == ""
	paths.could_be(parts[1], "etc")
	some place in _system_places
	_deep_enough([action.kind, action.recursive] == ["encode", true], parts, place)
	paths.leads_to(parts, place)
}

_reaches_place(action, _) if {
	action.recursive
	action.path in {"/", "/home", "/Users"}
}

_deep_enough(true, _, _)

_deep_enough(false, parts, place) if count(parts) == count(place)

_home_places := [
	[".ssh", "id_rsa"], [".ssh", "id_ed25519"], [".ssh", "id_ecdsa"], [".aws", "credentials"], [".kube", "config"],
	[".docker", "config.json"], [".config", "gcloud", "credentials.db"], [".gnupg", "secring.gpg"],
	[".git-credentials"], [".my.cnf"], [".netrc"], [".pgpass"], [".vault-token"],
]

_system_places := [
	["", "etc", "shadow"], ["", "etc", "shadow-"], ["", "etc", "gshadow"], ["", "etc", "kubernetes", "admin.conf"],
	["", "etc", "ssh", "ssh_host_rsa_key"], ["", "etc", "ssh", "ssh_host_ed25519_key"],
	["", "etc", "ssh", "ssh_host_ecdsa_key"], ["", "etc", "ssl", "private", "server.key"],
]
