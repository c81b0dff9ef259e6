package page

import (
	"bytes"
	"embed"
	"fmt"
	"hash/crc32"
	"html/template"
	"io/fs"
	"net/http"
	"path"
	"sync"

	"postern/engine/approval"
	"postern/engine/result"
)

//go:embed templates static
var files embed.FS

// views has each file of templates by its name, joined to the frame and the parts that they share.
var views = sync.OnceValue(func() map[string]*template.Template {
	version := staticVersion()
	shared := template.Must(template.New("frame.html").Funcs(template.FuncMap{
		"version": func() string { return version },
		"plain":   result.PlainApart,
		"visible": approval.Visible, "ranges": result.Ranges,
		"places": places, "parts": parts, "quotation": quotation, "spans": spans, "lines": lines, "diff": diffLines, "tone": tone, "words": words, "count": count, "utc": utc, "relative": relative,
	}).ParseFS(files, "templates/frame.html", "templates/parts.html"))
	all := map[string]*template.Template{}
	names, _ := fs.Glob(files, "templates/*.html") // the pattern is valid
	for _, name := range names {
		all[path.Base(name)] = template.Must(template.Must(shared.Clone()).ParseFS(files, name))
	}
	return all
})

// staticVersion is in the address of the static files, which are the same for everyone and so may be cached.
func staticVersion() string {
	sum := crc32.NewIEEE()
	names, _ := fs.Glob(files, "static/*") // the pattern is valid
	for _, name := range names {
		content, _ := files.ReadFile(name) // embedded, so it cannot fail
		sum.Write(content)
	}
	return fmt.Sprintf("%x", sum.Sum32())
}

func serveStatic(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Cache-Control", "max-age=86400")
	http.ServeFileFS(w, r, files, "static/"+r.PathValue("name"))
}

// frame is what the templates get: a view, and what stands around it.
type frame struct {
	Title   string
	User    string // "" before sign-in
	CSRF    string
	Tabs    []tab
	Waiting int // requests for approval
	View    any // of the type that the template expects
}

type tab struct {
	Name, Path string
	Current    bool
}

// render writes a whole page or none, so that a fault cannot leave a button beside half of a command.
func (p *page) render(w http.ResponseWriter, status int, name string, f frame) {
	var page bytes.Buffer
	if err := views()[name+".html"].Execute(&page, f); err != nil {
		p.Log.Error("a page could not be drawn", "view", name, "error", err)
		http.Error(w, "This page could not be drawn. The gateway's log has the cause.", http.StatusInternalServerError)
		return
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(status)
	_, _ = page.WriteTo(w) // a browser that has gone needs no answer
}
