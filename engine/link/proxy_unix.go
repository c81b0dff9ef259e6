//go:build unix

package link

import (
	"cmp"
	"os"
	"os/exec"
	"syscall"
)

// shellCommand runs line as ssh runs a ProxyCommand, but in a session of its
// own: it cannot prompt on the MCP client's terminal, and ends as a group.
func shellCommand(line string) *exec.Cmd {
	cmd := exec.Command(cmp.Or(os.Getenv("SHELL"), "/bin/sh"), "-c", "exec "+line)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	return cmd
}

// These fail only when the group is gone.
func terminate(leader *os.Process) { _ = syscall.Kill(-leader.Pid, syscall.SIGTERM) }
func kill(leader *os.Process)      { _ = syscall.Kill(-leader.Pid, syscall.SIGKILL) }
