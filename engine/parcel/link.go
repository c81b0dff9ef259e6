package parcel

import (
	"fmt"
	"path"
	"strings"
	"time"

	"postern/engine/shell"
)

const (
	// Path is where the gateway serves links.
	Path = "/files/"
	// ReferencePrefix begins the value of local that names an upload.
	ReferencePrefix = "upload:"

	longestName = 255
	// signIn leaves the token to the caller's shell, so that no result holds it.
	signIn = `-H "Authorization: Bearer $POSTERN_AUTH_TOKEN"`
)

// Link is where a parcel is fetched, or sent.
type Link struct {
	URL       string
	Reference string // of an upload
	Name      string
	Tree      bool // a download that comes as a tar
	Private   bool // a downloaded file that not everybody may read
	Expires   time.Time
}

func (b *Box) link(id string, l label) Link {
	return Link{URL: b.owner.URL + Path + id, Reference: ReferencePrefix + id, Name: l.Name, Expires: l.Expires}
}

// Fetch is the shell command that saves a download at a path on the caller's machine.
func (l Link) Fetch(to string) string {
	if l.Tree {
		return fmt.Sprintf("mkdir -p %s && curl -gfsS %s %s | tar -xf - --strip-components=1 -C %[1]s", pathWord(to), signIn, shell.Quote(l.URL))
	}
	curl := fmt.Sprintf("curl -gfsS %s --create-dirs -o %s %s", signIn, pathWord(to), shell.Quote(l.URL))
	if l.Private {
		return "( umask 077 && " + curl + " )" // the space keeps the bracket out of the URL
	}
	return curl
}

// SendFile is the shell command that uploads a file on the caller's machine.
func (l Link) SendFile(from string) string { return send(pathWord(from), l.URL+"?mode=644") }

// SendTree is SendFile for a folder. The variable keeps macOS's tar from adding a ._ file to each.
func (l Link) SendTree(from string) string {
	return fmt.Sprintf("COPYFILE_DISABLE=1 tar -cf - -C %s . | %s", pathWord(from), send("-", l.URL+"?tree"))
}

func send(word, url string) string {
	return fmt.Sprintf("curl -gsS --fail-with-body %s -T %s %s", signIn, word, shell.Quote(url))
}

// pathWord quotes a path so that it is no option, and a leading ~/ still means the home.
func pathWord(name string) string {
	if rest, inHome := strings.CutPrefix(name, "~/"); inHome {
		return "~/" + shell.Quote(rest)
	}
	if strings.HasPrefix(name, "-") || name == "." { // curl reads its input for a dot
		name = "./" + name
	}
	return shell.Quote(name)
}

// NameOf is the name of what a path on the caller's machine leads to, on whatever system.
func NameOf(local string) string {
	switch name := path.Base(strings.ReplaceAll(local, `\`, "/")); name {
	case ".", "..", "/", "~":
		return "files"
	default:
		return name
	}
}
