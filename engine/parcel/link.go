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
	// PassHeader carries a link's pass, which is kept out of the URL and so out of a proxy's log.
	PassHeader = "Postern-Link"

	longestName = 255
)

// Link is where a parcel is fetched, or sent.
type Link struct {
	URL       string
	Pass      string // see Owner.Pass
	Reference string // of an upload
	Name      string
	Tree      bool // a download that comes as a tar
	Private   bool // a downloaded file that not everybody may read
	Expires   time.Time
}

func (b *Box) link(id string, l label) Link {
	return Link{URL: b.owner.URL + Path + id, Reference: ReferencePrefix + id, Name: l.Name, Expires: l.Expires}
}

func (b *Box) newLink(id string, l label) (link Link, err error) {
	if link = b.link(id, l); b.owner.Pass != nil {
		link.Pass, err = b.owner.Pass(id)
	}
	return link, err
}

// signIn is curl's option for that. A token is left to the caller's shell, so that no result holds it.
func (l Link) signIn() string {
	if l.Pass != "" {
		return "-H " + shell.Quote(PassHeader+": "+l.Pass)
	}
	return `-H "Authorization: Bearer $POSTERN_AUTH_TOKEN"`
}

// Fetch is the shell command that saves a download at a path on the caller's machine.
func (l Link) Fetch(to string) string {
	if l.Tree {
		return fmt.Sprintf("mkdir -p %s && curl -gfsS %s %s | tar -xf - --strip-components=1 -C %[1]s", pathWord(to), l.signIn(), shell.Quote(l.URL))
	}
	curl := fmt.Sprintf("curl -gfsS %s --create-dirs -o %s %s", l.signIn(), pathWord(to), shell.Quote(l.URL))
	if l.Private {
		return "( umask 077 && " + curl + " )" // the space keeps the bracket out of the URL
	}
	return curl
}

// SendFile is the shell command that uploads a file on the caller's machine.
func (l Link) SendFile(from string) string { return l.send(pathWord(from), l.URL+"?mode=644") }

// SendTree is SendFile for a folder. The variable keeps macOS's tar from adding a ._ file to each.
func (l Link) SendTree(from string) string {
	return fmt.Sprintf("COPYFILE_DISABLE=1 tar -cf - -C %s . | %s", pathWord(from), l.send("-", l.URL+"?tree"))
}

func (l Link) send(word, url string) string {
	return fmt.Sprintf("curl -gsS --fail-with-body %s -T %s %s", l.signIn(), word, shell.Quote(url))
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
