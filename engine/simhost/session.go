package simhost

import (
	"io"
	"os"
	"os/exec"
	"sync"

	"golang.org/x/crypto/ssh"
)

// session serves one channel: a single exec request, as sshd would run it.
func (h *Host) session(user string, channel ssh.Channel, requests <-chan *ssh.Request) {
	defer channel.Close()
	started := false
	for request := range requests {
		var payload struct{ Command string }
		if request.Type != "exec" || started || ssh.Unmarshal(request.Payload, &payload) != nil {
			_ = request.Reply(false, nil)
			continue
		}
		cmd := exec.Command("bash", "-c", payload.Command)
		cmd.Dir = h.Home
		cmd.Env = []string{"HOME=" + h.Home, "USER=" + user, "LOGNAME=" + user, "PATH=" + os.Getenv("PATH")}
		proc, err := start(cmd)
		_ = request.Reply(err == nil, nil)
		if err != nil {
			return
		}
		started = true
		// Like sshd, a closed channel closes the pipes and signals nothing.
		defer proc.closePipes()
		go proc.attach(channel)
	}
}

// process is a started command and our ends of its pipes.
type process struct {
	cmd            *exec.Cmd
	stdin          io.WriteCloser
	stdout, stderr io.ReadCloser
}

func start(cmd *exec.Cmd) (*process, error) {
	p := &process{cmd: cmd}
	var err error
	if p.stdin, err = cmd.StdinPipe(); err != nil {
		return nil, err
	}
	if p.stdout, err = cmd.StdoutPipe(); err != nil {
		return nil, err
	}
	if p.stderr, err = cmd.StderrPipe(); err != nil {
		return nil, err
	}
	leadSession(cmd)
	return p, cmd.Start()
}

func (p *process) closePipes() {
	p.stdin.Close()
	p.stdout.Close()
	p.stderr.Close()
}

// attach reports the exit as soon as the process ends, and closes the channel
// once its children have let go of the output too, in the order that sshd does.
func (p *process) attach(channel ssh.Channel) {
	go func() {
		_, _ = io.Copy(p.stdin, channel)
		p.stdin.Close()
	}()
	var output sync.WaitGroup
	output.Go(func() { _, _ = io.Copy(channel, p.stdout) })
	output.Go(func() { _, _ = io.Copy(channel.Stderr(), p.stderr) })

	// Cmd.Wait would close the pipes under the copies.
	if state, err := p.cmd.Process.Wait(); err == nil {
		reportExit(channel, state)
	}
	output.Wait()
	_ = channel.CloseWrite()
	channel.Close()
}

func reportExit(channel ssh.Channel, state *os.ProcessState) {
	if signal := signalName(state); signal != "" {
		_, _ = channel.SendRequest("exit-signal", false, ssh.Marshal(struct {
			Signal            string
			CoreDumped        bool
			Message, Language string
		}{Signal: signal}))
		return
	}
	_, _ = channel.SendRequest("exit-status", false, ssh.Marshal(struct{ Status uint32 }{uint32(state.ExitCode())}))
}
