package testagent

import (
	"bytes"
	"context"
	"log/slog"
	"os"
	"regexp"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"postern/engine"
	"postern/engine/auth"
	"postern/engine/gateway"
	"postern/engine/registry"
)

// Token is the one token of the gateways that this package starts.
const Token = "token-of-the-test-gateway"

// Gateway is a running `postern serve --http`.
type Gateway struct {
	URL      string
	StateDir string
	PID      int // of a spawned one

	t    testing.TB
	log  *logBuffer
	stop func()
	wait func() error
}

// StartGateway serves inside the test's process, on a free port.
func StartGateway(t testing.TB, options engine.Options) *Gateway {
	t.Helper()
	return StartGatewayWith(t, options, gateway.Options{Address: "0"})
}

// StartGatewayWith is StartGateway with the gateway's options spelt out.
func StartGatewayWith(t testing.TB, options engine.Options, overHTTP gateway.Options) *Gateway {
	t.Helper()
	ctx, stop := context.WithCancel(context.Background())
	g := &Gateway{StateDir: options.StateDir, t: t, log: &logBuffer{}, stop: stop}
	options.Log = slog.New(slog.NewTextHandler(g.log, nil))
	if overHTTP.Log = options.Log; overHTTP.Token == nil {
		overHTTP.Token = &registry.Secret{Command: []string{"echo", Token}}
	}
	listener, err := gateway.Listen(overHTTP)
	if err != nil {
		t.Fatal(err)
	}
	g.attend(func() error { return listener.Serve(ctx, engine.New(options)) })
	return g
}

// SpawnGateway runs `program serve --http` on a free port, unless the flags name another.
func SpawnGateway(t testing.TB, program, registry, stateDir string, flags ...string) *Gateway {
	t.Helper()
	cmd := Command(program, registry, stateDir, append([]string{"serve", "--http", "0"}, flags...)...)
	g := &Gateway{StateDir: stateDir, t: t, log: &logBuffer{}, stop: func() { _ = cmd.Process.Signal(syscall.SIGTERM) }}
	cmd.Env, cmd.Stderr, cmd.WaitDelay = append(cmd.Env, auth.TokenVariable+"="+Token), g.log, time.Second
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	g.PID = cmd.Process.Pid
	g.attend(cmd.Wait)
	return g
}

// attend returns once the gateway is serving.
func (g *Gateway) attend(run func() error) {
	g.t.Helper()
	ended := make(chan error, 1)
	go func() { ended <- run() }()
	g.wait = sync.OnceValue(func() error { return <-ended })
	g.t.Cleanup(func() { _ = g.Stop() })
	listening := regexp.MustCompile(`listening=(\S+)\n`)
	Eventually(g.t, "the gateway listens", func() bool { return len(ended) > 0 || listening.MatchString(g.Logged()) })
	if len(ended) > 0 {
		g.t.Fatalf("the gateway did not start: %v\n%s", g.wait(), g.Logged())
	}
	g.URL = strings.Trim(listening.FindStringSubmatch(g.Logged())[1], `"`)
}

// Stop shuts the gateway down as SIGTERM does, and returns how it ended.
func (g *Gateway) Stop() error {
	g.stop()
	return g.wait()
}

// Kill ends a spawned gateway with no warning.
func (g *Gateway) Kill() {
	g.t.Helper()
	if g.PID == 0 {
		g.t.Fatal("only a spawned gateway can be killed")
	}
	if process, err := os.FindProcess(g.PID); err == nil {
		_ = process.Kill()
	}
	_ = g.wait()
}

// Logged returns what the gateway has logged so far.
func (g *Gateway) Logged() string {
	g.log.mu.Lock()
	defer g.log.mu.Unlock()
	return g.log.text.String()
}

type logBuffer struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (b *logBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.Write(p)
}

// GatewayAt is a gateway that something else runs and stops.
func GatewayAt(t testing.TB, url string) *Gateway { return &Gateway{URL: url, t: t, log: &logBuffer{}} }
