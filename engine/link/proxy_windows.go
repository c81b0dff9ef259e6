package link

import (
	"os"
	"os/exec"
	"syscall"
)

// shellCommand hands line to cmd.exe untouched by Go's quoting.
func shellCommand(line string) *exec.Cmd {
	cmd := exec.Command("cmd.exe")
	cmd.SysProcAttr = &syscall.SysProcAttr{CmdLine: `cmd.exe /d /s /c "` + line + `"`, HideWindow: true}
	return cmd
}

// terminate leaves it to the closed standard input: Windows has no gentle signal.
func terminate(*os.Process) {}

func kill(process *os.Process) { _ = process.Kill() } // fails only when it is gone
