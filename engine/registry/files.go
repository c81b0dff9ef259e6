package registry

import (
	"cmp"

	"postern/engine/datafile"
)

// Files is how the gateway keeps what its callers upload and download.
type Files struct {
	Dir         string `json:"dir"` // "": in the state folder
	Seconds     int    `json:"seconds"`
	LinkBytes   int64  `json:"linkBytes"`
	CallerBytes int64  `json:"callerBytes"`
}

func (l loader) completeFiles(files *Files, path datafile.Path) {
	files.Seconds = cmp.Or(files.Seconds, 3600)
	files.LinkBytes = cmp.Or(files.LinkBytes, 4<<30)
	files.CallerBytes = cmp.Or(files.CallerBytes, 2*files.LinkBytes)
	l.makeAbsolute(&files.Dir, path.Field("dir"))
	l.notePrivate(files.Dir)
}
