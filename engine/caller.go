package engine

import (
	"os"
	"os/user"
	"strconv"
	"sync"
)

var localUser = sync.OnceValue(func() string {
	if current, err := user.Current(); err == nil {
		return current.Username
	}
	return strconv.Itoa(os.Getuid())
})

// LocalCaller names a caller on this machine: the user, then the program they use.
func LocalCaller(program string) string { return localUser() + "/" + program }
