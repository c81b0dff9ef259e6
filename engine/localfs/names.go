package localfs

import (
	"bytes"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// fold gives one spelling to the names that some file system takes for the same: they may differ in letter case,
// Unicode form and invisible characters (macOS), or in dots and spaces at the end (Windows).
func fold(path string) string {
	return strings.TrimRight(strings.Map(func(r rune) rune {
		if r > unicode.MaxASCII && unicode.Is(unicode.Cf, r) {
			return -1
		}
		return unicode.ToLower(unicode.ToUpper(r))
	}, norm.NFKD.String(path)), ". ")
}

// isKeyName takes folded names.
func isKeyName(parent, name string) bool {
	switch name {
	case ".ssh", ".gnupg", ".aws", ".azure", ".kube", ".password-store",
		".git-credentials", ".my.cnf", ".netrc", "_netrc", ".pgpass", ".pypirc", ".s3cfg", ".vault-token", "tailscaled.state",
		"id_dsa", "id_ecdsa", "id_ecdsa_sk", "id_ed25519", "id_ed25519_sk", "id_rsa":
		return true
	}
	switch parent + "/" + name {
	case ".docker/config.json", ".config/gcloud", ".config/gh", ".claude/.credentials.json", ".codex/auth.json",
		"etc/shadow", "etc/shadow-", "etc/gshadow", "etc/gshadow-":
		return true
	}
	switch filepath.Ext(name) {
	case ".jks", ".key", ".keytab", ".p12", ".pfx", ".ppk":
		return true
	}
	return strings.HasSuffix(name, "key.pem") || strings.HasPrefix(name, "ssh_host_") && strings.HasSuffix(name, "_key")
}

// keyHeadBytes is enough of a file for isKeyText.
const keyHeadBytes = 64

// isKeyText knows a private key under any name by its first line.
func isKeyText(head []byte) bool {
	return bytes.HasPrefix(head, []byte("-----BEGIN ")) && bytes.Contains(head, []byte("PRIVATE KEY")) ||
		bytes.HasPrefix(head, []byte("PuTTY-User-Key-File")) || bytes.HasPrefix(head, []byte("AGE-SECRET-KEY-"))
}

// isObeyedName reports whether an agent's client, an editor, git or a shell would, unasked, run a file or folder of
// this name or take it as configuration.
func isObeyedName(written string) bool {
	name := fold(written)
	switch name {
	case ".gitkeep":
		return false
	case "head": // which makes a folder a bare repository, whose config git then obeys
		return written == "HEAD" || runtime.GOOS != "linux"
	case // agents
		"claude.md", "claude.local.md", "agents.md", "agents.override.md", "agent.md", "gemini.md", "qwen.md", "warp.md",
		"copilot-instructions.md", ".mcp.json", "mcp.json", "opencode.json", "opencode.jsonc", ".rules", ".agent", ".agents",
		".amazonq", ".augment", ".codex", ".continue", ".gemini", ".goosehints", ".junie", ".kilocode", ".kiro", ".opencode",
		".qwen", ".roo", ".roomodes", ".roorules", ".trae",
		// editors
		".vscode", ".vs", ".idea", ".zed", ".helix", ".fleet", ".editorconfig", ".dir-locals.el", ".emacs", ".emacs.d",
		".exrc", ".vim", ".vimrc", ".lvimrc", ".nvimrc", ".nvim.lua", ".lazy.lua",
		// version control and its hooks
		".hg", ".jj", ".svn", ".husky", ".lfsconfig", ".pre-commit-config.yaml", "lefthook.yml", "lefthook.yaml",
		// shells, and what they load on entering a folder
		".envrc", ".direnv", ".autoenv", "mise.toml", "mise.local.toml", ".tool-versions", ".profile", ".login", ".logout",
		".bashrc", ".bash_profile", ".bash_login", ".bash_logout", ".bash_aliases", ".zshrc", ".zshenv", ".zprofile",
		".zlogin", ".zlogout", ".cshrc", ".tcshrc", ".kshrc", ".inputrc", "config.fish", ".config",
		// package managers and debuggers, which editors start
		".npmrc", ".yarnrc", ".yarnrc.yml", ".pnpmfile.cjs", ".cargo", ".gdbinit", ".lldbinit",
		"sitecustomize.py", "usercustomize.py":
		return true
	}
	prefixes := []string{".git", ".claude", ".cursor", ".windsurf", ".aider", ".cline", ".devcontainer", ".lefthook", ".mise"}
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) }) ||
		strings.HasSuffix(name, ".code-workspace") || strings.HasSuffix(name, "_profile.ps1")
}

// isHomeSetting reports whether a folded name directly in the home is where programs keep settings and start-up items.
func isHomeSetting(name string) bool {
	return strings.HasPrefix(name, ".") || name == "library" || name == "appdata"
}

// isShortName reports a name such as GIT~1, by which Windows also knows .git.
func isShortName(name string) bool {
	_, after, found := strings.Cut(name, "~")
	return runtime.GOOS == "windows" && found && after != "" && unicode.IsDigit(rune(after[0]))
}
