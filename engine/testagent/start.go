package testagent

import (
	"context"
	"io"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"

	"postern/engine"
	"postern/engine/server"
	"postern/engine/shell"
)

// Start serves a registry inside the test's process, with fresh state.
func Start(t testing.TB, registry string) *Agent {
	t.Helper()
	return StartWith(t, engine.Options{Registry: registry, StateDir: t.TempDir()})
}

// StartWith is Start with the engine's options spelt out.
func StartWith(t testing.TB, options engine.Options) *Agent {
	t.Helper()
	return start(t, options, OldRevision, Args{})
}

func start(t testing.TB, options engine.Options, revision string, offers Args) *Agent {
	t.Helper()
	options.Log = slog.New(slog.DiscardHandler)
	serverIn, stdin := io.Pipe()
	stdout, serverOut := io.Pipe()
	served := make(chan error, 1)
	go func() {
		served <- server.Serve(context.Background(), engine.New(options), server.NewStdio(serverIn, serverOut), options.Log)
		serverOut.Close()
	}()
	agent := connect(t, options.StateDir, stdin, stdout, func() error { return <-served })
	agent.greet(revision, offers)
	return agent
}

// Build compiles postern as `make build` does, and returns the program's path.
func Build(t testing.TB) string {
	t.Helper()
	program := filepath.Join(t.TempDir(), "postern")
	build := exec.Command("go", "build", "-o", program, "postern/cmd/postern")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	if output, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	return program
}

// Command prepares a run of the program that sees none of the user's files.
func Command(program, registry, stateDir string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Env = []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + filepath.Dir(registry), "GORACE=atexit_sleep_ms=0",
		"POSTERN_REGISTRY=" + registry, "POSTERN_STATE_DIR=" + stateDir,
	}
	return cmd
}

// Wrapper writes a program that adds its arguments to these words.
func Wrapper(t testing.TB, words ...string) string {
	t.Helper()
	// A child that another test forked meanwhile would hold the file open for writing, and then it could not be run.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	path := filepath.Join(t.TempDir(), "postern")
	if err := os.WriteFile(path, []byte("#!/bin/sh\nexec "+shell.Join(words)+` "$@"`+"\n"), 0o700); err != nil {
		t.Fatal(err)
	}
	return path
}

// Spawn runs `program serve` as a client would.
func Spawn(t testing.TB, program, registry, stateDir string, flags ...string) *Agent {
	t.Helper()
	cmd := Command(program, registry, stateDir, append([]string{"serve"}, flags...)...)
	stdin, err := cmd.StdinPipe()
	if err != nil {
		t.Fatal(err)
	}
	stdout, err := cmd.StdoutPipe()
	if err != nil {
		t.Fatal(err)
	}
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	agent := connect(t, stateDir, stdin, stdout, cmd.Wait)
	agent.greet(OldRevision, Args{})
	agent.PID = cmd.Process.Pid
	return agent
}
