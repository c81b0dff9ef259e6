package server_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"postern/engine"
	"postern/engine/server"
	"postern/engine/testagent"
	"postern/engine/testbed"
	"postern/engine/tools"
)

const registryBody = `servers: box: host: "100.64.0.1"` // never dialled: these tests only list it

func TestToolsListIsSmallAndFlat(t *testing.T) {
	listing := testagent.Start(t, testbed.Registry(t, registryBody)).Request("tools/list", nil).Result
	if len(listing) >= 12000 {
		t.Errorf("tools/list takes %d bytes; it must stay under 12 KB", len(listing))
	}
	// Decoding strictly refuses type lists, $ref, oneOf and map-valued properties.
	var list struct {
		Tools []struct{ InputSchema json.RawMessage }
	}
	if err := json.Unmarshal(listing, &list); err != nil || len(list.Tools) != len(tools.All()) {
		t.Fatalf("%v in %s", err, listing)
	}
	for _, tool := range list.Tools {
		var schema struct {
			Type       string
			Required   []string
			Properties map[string]struct {
				Type, Description string
				Enum              []string
				Items             struct{ Type string }
			}
		}
		decoder := json.NewDecoder(bytes.NewReader(tool.InputSchema))
		decoder.DisallowUnknownFields()
		if err := decoder.Decode(&schema); err != nil || schema.Type != "object" {
			t.Errorf("%v in %s", err, tool.InputSchema)
		}
		for name, p := range schema.Properties {
			if p.Type == "" || p.Type == "object" || (p.Type == "array") != (p.Items.Type == "string") {
				t.Errorf("property %s: %+v", name, p)
			}
		}
	}
}

func TestBadLinesAreAnsweredAndTheSessionGoesOn(t *testing.T) {
	agent := testagent.Start(t, testbed.Registry(t, registryBody))
	huge := strings.Repeat("x", 33<<20)
	for format, want := range map[string]string{
		`{"jsonrpc":"2.0","id":%d,"method":"tools/call","params":{`:                            "one JSON object",
		`{"method":"tools/call","params":{"id":0,"a":"` + huge + `"},"jsonrpc":"2.0","id":%d}`: "over 32 MiB",
	} {
		_, wait := agent.SendLine(func(id int) string { return fmt.Sprintf(format, id) })
		if response := wait(); response.Error == nil || !strings.Contains(response.Error.Message, want) {
			t.Errorf("got %+v, want an error about %q", response, want)
		}
	}
	reply := agent.Call("servers", testagent.Args{"json": "true"})
	if reply.IsError || reply.Text != string(reply.Structured) || !strings.Contains(reply.Text, `"name":"box"`) {
		t.Errorf("got %+v", reply)
	}
}

func TestAPanicFailsOnlyItsCall(t *testing.T) {
	log := slog.New(slog.DiscardHandler)
	e := engine.New(engine.Options{Registry: testbed.Registry(t, registryBody), StateDir: t.TempDir(), Log: log})
	defer e.Close()
	serverEnd, clientEnd := mcp.NewInMemoryTransports()
	// A tool with no handler panics when it is called.
	if _, err := server.New(e, append(tools.All(), tools.Tool{Name: "faulty"}), log).Connect(t.Context(), serverEnd, nil); err != nil {
		t.Fatal(err)
	}
	session, err := mcp.NewClient(&mcp.Implementation{Name: "sdk"}, nil).Connect(t.Context(), clientEnd, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer session.Close()
	for _, name := range []string{"faulty", "servers"} {
		reply, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: name})
		if err != nil || reply.IsError != (name == "faulty") {
			t.Errorf("%s: %+v, %v", name, reply, err)
		}
	}
}

func TestALargeFleetIsListedWithinTheLimit(t *testing.T) {
	var body strings.Builder
	for i := 1; i <= 400; i++ {
		fmt.Fprintf(&body, "servers: \"web-%d\": host: \"web-%[1]d.example.ts.net\"\n", i)
	}
	agent := testagent.Start(t, testbed.Registry(t, body.String()))
	if got, want := agent.Call("servers", nil).Text, "servers: 400\nweb-{1..400}  idle  tier=prod  policy=readonly  confine=auto"; got != want {
		t.Errorf("got\n%.500s\nwant\n%s", got, want)
	}
	if got := agent.Call("servers", testagent.Args{"json": true}).Text; len(got) >= 8192 || !strings.Contains(got, `"total":400,"truncated":true`) {
		t.Errorf("got %d bytes, ending %s", len(got), got[len(got)-200:])
	}
}

func TestRequestsAreReadWhileAnAnswerWaitsForTheClient(t *testing.T) {
	t.Parallel()
	answers, out := io.Pipe()
	defer answers.Close()
	conn, _ := server.NewStdio(strings.NewReader(`{"jsonrpc":"2.0","id":2,"method":"ping"}`), out).Connect(t.Context())
	go conn.Write(t.Context(), &jsonrpc.Request{Method: "notifications/progress"}) //nolint:errcheck // it stays blocked
	if _, err := answers.Read(make([]byte, 1)); err != nil {
		t.Fatal(err)
	}
	if _, err := conn.Read(t.Context()); err != nil {
		t.Error(err)
	}
}
