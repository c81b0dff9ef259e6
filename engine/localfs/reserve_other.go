//go:build !linux

package localfs

import "os"

func reserve(*os.File, int64) {}

func uncache(*os.File) {}
