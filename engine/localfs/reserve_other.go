//go:build !linux

package localfs

import "os"

func reserve(*os.File, int64) {}
