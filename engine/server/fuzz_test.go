package server_test

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"postern/engine/server"
)

func FuzzNoLineEndsTheSession(f *testing.F) {
	f.Add(`{"jsonrpc":"2.0","id":"a-1","method":` + "\n\n[]\r\n" + `{"params":{,"id":7}`)
	f.Fuzz(func(t *testing.T, lines string) {
		if strings.Contains(lines, "last") {
			return
		}
		var answers bytes.Buffer
		session, err := server.NewStdio(strings.NewReader(lines+"\n"+`{"jsonrpc":"2.0","method":"last"}`), &answers).Connect(t.Context())
		for err == nil {
			var message jsonrpc.Message
			message, err = session.Read(t.Context())
			if request, ok := message.(*jsonrpc.Request); ok && request.Method == "last" {
				break
			}
		}
		if err != nil {
			t.Fatal(err)
		}
		for answer := range bytes.Lines(answers.Bytes()) {
			if !json.Valid(answer) {
				t.Errorf("answered %q", answer)
			}
		}
	})
}
