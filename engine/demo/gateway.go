package demo

import (
	"context"
	"crypto/rand"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"path/filepath"
	"strings"

	"postern/engine"
	"postern/engine/ca"
	"postern/engine/gateway"
	"postern/engine/identity"
	"postern/engine/result"
	"postern/engine/tools"
)

//go:embed gateway.cue.txt
var gatewaySettings string

// backupScript ends by itself once the demo has removed its folder, since a job outlives the gateway.
const backupScript = `#!/bin/sh
n=0
while [ -e backup.sh ] && [ $n -lt 3600 ]; do
	n=$((n + 1))
	[ $((n % 5)) = 1 ] && echo "copied table $((n / 5 + 1))"
	sleep 1
done
`

func gatewayServers() []server {
	const missing = "#!/bin/sh\nexit 127\n"
	files := map[string]string{
		"app.log": healthyLog + strings.Repeat(timeoutLine, 3), "cache/index": "stale\n", "backup.sh": backupScript,
		"app.conf": "[server]\nlisten = 8080\nworkers = 4\n\n[upstream]\naddress = db-1:5432\ntimeout = 5s\nretries = 2\n",
		// A health check would otherwise ask this machine's own daemons.
		".profile": "PATH=$HOME/.bin:$PATH\n", ".bin/docker": missing, ".bin/systemctl": missing, ".bin/sudo": missing,
	}
	const web = `tags: ["web"], askBefore: "change"`
	return []server{
		{"web-1", web, files}, {"web-2", web, files}, {"web-3", web, files},
		{"db-1", `tags: ["db"], askBefore: "change"`, files},
		{"staging", `tier: "dev", askBefore: "destructive"`, files},
	}
}

// opening is a call that is made before the gateway opens, and the status that it must have.
type opening struct {
	token, tool, arguments string
	status                 result.Status
}

var openings = []opening{
	{"agent", "inspect", `{"server": "web-*", "command": "grep -c ERROR app.log"}`, result.OK},
	{"agent", "exec", `{"server": "web-1", "command": "cat /etc/passwd"}`, result.Denied},
	{"agent", "exec", `{"server": "web-1", "command": "rm -rf cache && touch restart.txt", "reason": "The cache has been stale since the last deploy."}`, result.NeedsApproval},
	{"agent", "write", `{"server": "web-*", "path": "app.conf", "old": "timeout = 5s", "new": "timeout = 15s", "reason": "The log shows upstream timeouts."}`, result.NeedsApproval},
	{"operator", "exec", `{"server": "staging", "command": "./backup.sh", "detach": true}`, result.Running},
}

func (o opening) make(ctx context.Context, e *engine.Engine) error {
	handle, err := e.For(identity.User{Subject: identity.TokenSubject + ":" + o.token, Static: true})
	if err != nil {
		return err
	}
	tool := tools.Named(o.tool)
	values, err := tool.Parse([]byte(o.arguments))
	if err != nil {
		return err
	}
	answer, err := tool.Call(ctx, handle, engine.Call{}, values)
	if err != nil {
		return err
	}
	if report, ok := answer.(*result.Report); !ok || report.Answers[0].Status != o.status {
		return fmt.Errorf("%s(%s) should have been %s; the demo needs bash and the usual text tools on PATH:\n%s", o.tool, o.arguments, o.status, answer.Text())
	}
	return nil
}

const welcome = `A gateway is running on loopback, with %[1]d throwaway SSH servers that trust only its certificates.

1. Open the page, and sign in with the operator's token. Two of an agent's calls wait for your approval.

     %[2]s
     %[3]s

2. Connect an MCP client with the agent's token, which sees fewer servers and cannot approve:

     claude mcp add --transport http postern-demo %[2]s/mcp --header "Authorization: Bearer %[4]s"

   Any other client needs the same URL and header. An approved call runs when the agent repeats it:

%[5]s
The servers are shells on this machine, so they take only a few commands on their own scratch files, such as
"uptime", "tail -n 3 app.log" and "./backup.sh". The registry is %[6]s

Press Ctrl-C to stop, and to remove all of it.
`

// Serve runs a gateway on a free loopback port until ctx ends. It reads none of the user's settings, keys or state.
func Serve(ctx context.Context, out io.Writer, log *slog.Logger) (err error) {
	f, err := startFleet(gatewayServers(), gatewaySettings)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, f.close()) }()
	authority, err := ca.Create(filepath.Join(f.dir, ca.FileName))
	if err != nil {
		return err
	}
	for _, host := range f.hosts {
		host.TrustOnly(authority)
	}
	operator, agent := "operator-"+rand.Text(), "agent-"+rand.Text()
	if err := writeFiles(f.dir, map[string]string{"operator.token": operator, "agent.token": agent}); err != nil {
		return err
	}

	e := engine.New(engine.Options{Registry: f.registry(), StateDir: f.state(), Log: log})
	var waiting strings.Builder
	for _, o := range openings {
		if err := o.make(ctx, e); err != nil {
			return errors.Join(err, e.Close())
		}
		if o.status == result.NeedsApproval {
			fmt.Fprintf(&waiting, "     %s(%s)\n", o.tool, o.arguments)
		}
	}
	listener, err := gateway.Listen(gateway.Options{Address: "127.0.0.1:0", Log: log})
	if err != nil {
		return errors.Join(err, e.Close())
	}
	fmt.Fprintf(out, welcome, len(f.hosts), listener.URL(), operator, agent, &waiting, f.registry())
	return listener.Serve(ctx, e)
}
