package database_test

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"io"
	"os"
	"strings"
	"testing"

	"postern/engine/result"
	"postern/engine/testagent"
)

type args = testagent.Args

// answer is one result of the db tool.
type answer struct {
	result.Entry
	Columns  []string
	Rows     [][]*string
	RowCount *int64 `json:"row_count"`
	Local    string
	text     string
}

func call(t *testing.T, agent *testagent.Agent, arguments args) answer {
	t.Helper()
	arguments["json"] = true
	reply := agent.Call("db", arguments)
	var envelope struct{ Results []answer }
	if err := json.Unmarshal(reply.Structured, &envelope); err != nil || len(envelope.Results) != 1 {
		t.Fatalf("db(%v): want one result, got %s", arguments, reply.Text)
	}
	envelope.Results[0].text = reply.Text
	return envelope.Results[0]
}

func query(t *testing.T, agent *testagent.Agent, database, sql string) answer {
	t.Helper()
	got := call(t, agent, args{"database": database, "sql": sql})
	if got.Status != result.OK {
		t.Fatalf("%s on %s: %s", sql, database, got.text)
	}
	return got
}

// wantRows compares rows as JSON, in which NULL is null.
func wantRows(t *testing.T, got answer, want string) {
	t.Helper()
	if rows := string(result.Encode(got.Rows)); rows != want {
		t.Errorf("rows:\n got %s\nwant %s", rows, want)
	}
}

func wantText(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("want %q in:\n%.2000s", part, text)
		}
	}
}

func gunzip(t *testing.T, path string) string {
	t.Helper()
	packed, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	reader, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		t.Fatal(err)
	}
	plain, err := io.ReadAll(reader)
	if err != nil {
		t.Fatal(err)
	}
	return string(plain)
}
