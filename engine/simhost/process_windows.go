package simhost

import (
	"os"
	"os/exec"
)

// Windows has neither sessions nor signals.

func leadSession(*exec.Cmd) {}

func signalName(*os.ProcessState) string { return "" }
