package engine

import (
	"errors"
	"fmt"
	"os"

	"postern/engine/localfs"
)

// LocalFiles returns the part of this machine's disk that a call may use now.
func (e *Engine) LocalFiles() (*localfs.Space, error) {
	if e.user != nil {
		return nil, errors.New("a gateway's callers cannot use its files")
	}
	reg, _, err := e.Registry()
	if err != nil {
		return nil, err
	}
	startDir, err := os.Getwd() // postern never changes it
	if err != nil {
		return nil, fmt.Errorf("cannot find the folder that postern started in: %w; start it again", err)
	}
	return localfs.New(reg, e.options.StateDir, startDir)
}
