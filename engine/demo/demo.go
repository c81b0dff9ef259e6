// Package demo shows postern at work on a throwaway fleet: SSH servers in this
// process on loopback, with one-time keys and scratch homes.
package demo

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os/exec"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"postern/engine/result"
)

type arguments struct {
	Server  string `json:"server,omitempty"`
	Command string `json:"command,omitempty"`
}

// step is one call, and what its result must show for the demo to be truthful.
type step struct {
	title   string
	tool    string
	args    arguments
	refused bool
	shows   string
}

var steps = []step{
	{title: "The agent asks what there is", tool: "servers", shows: "policy=readonly"},
	{
		title: "A read on three servers is allowed, and equal answers are shown once", tool: "inspect",
		args: arguments{"web-*", "grep ERROR app.log | cut -d' ' -f2- | sort | uniq -c"}, shows: "upstream timed out",
	},
	{
		title: "A change on a read-only server is refused, however it is wrapped", tool: "exec",
		args: arguments{"web-1", "wc -l app.log && nice sh -c 'touch restart.txt'"}, refused: true, shows: "status=denied",
	},
	{
		title: "A hint teaches the better tool", tool: "exec",
		args: arguments{"staging", "wc -l app.log"}, shows: "--- postern hints ---",
	},
}

// Run starts the fleet, and drives `program serve` through the steps as an MCP client.
func Run(ctx context.Context, program string, out io.Writer) error {
	healthy := map[string]string{"app.log": healthyLog}
	f, err := startFleet([]server{
		{"web-1", `tags: ["web"]`, healthy},
		{"web-2", `tags: ["web"]`, map[string]string{"app.log": healthyLog + strings.Repeat(timeoutLine, 12)}},
		{"web-3", `tags: ["web"]`, healthy},
		{"staging", `tier: "dev", policy: "full"`, healthy},
	}, "")
	if err != nil {
		return err
	}
	defer f.close()

	// A bare environment keeps the user's keys, agent, registry and state out of it.
	serve := exec.Command(program, "serve", "--registry", f.registry())
	serve.Env = []string{"HOME=" + f.dir, "POSTERN_STATE_DIR=" + f.state()}
	var log bytes.Buffer
	serve.Stderr = &log
	session, err := mcp.NewClient(&mcp.Implementation{Name: "demo"}, nil).Connect(ctx, &mcp.CommandTransport{Command: serve}, nil)
	if err != nil {
		return fmt.Errorf("starting the MCP server: %w", err)
	}

	fmt.Fprintf(out, "%d throwaway SSH servers are running on loopback. This is what an MCP client sees.\n", len(f.hosts))
	for i, s := range steps {
		if err := s.show(ctx, session, i+1, out); err != nil {
			session.Close()
			return fmt.Errorf("step %d: %w\n%s", i+1, err, &log)
		}
	}
	fmt.Fprintln(out, "\nNext: `postern init` makes a registry of your own servers.")
	return session.Close()
}

func (s step) show(ctx context.Context, session *mcp.ClientSession, number int, out io.Writer) error {
	fmt.Fprintf(out, "\n%d. %s\n\n   > %s(%s)\n", number, s.title, s.tool, result.Encode(s.args))
	reply, err := session.CallTool(ctx, &mcp.CallToolParams{Name: s.tool, Arguments: s.args})
	if err != nil {
		return err
	}
	text := reply.Content[0].(*mcp.TextContent).Text
	fmt.Fprintln(out, "   "+strings.ReplaceAll(text, "\n", "\n   "))
	if reply.IsError != s.refused || !strings.Contains(text, s.shows) {
		return fmt.Errorf("the result should have shown %q; the demo needs bash and the usual text tools on PATH", s.shows)
	}
	return nil
}
