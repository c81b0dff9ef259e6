package tools

import (
	"strings"
	"testing"

	"postern/engine/result"
)

func TestParseTakesWhatModelsSend(t *testing.T) {
	for given, want := range map[string]string{
		`"timeout":"1.5","sudo":"True","batch":2.0`:                   `{"batch":2,"command":"ls","sudo":true,"timeout":1.5}`,
		`"cwd":"","env":[],"sudo":"false","timeout":0,"batch":null`:   `{"command":"ls"}`,
		`"args":"[\"a b\", 7]","env":"A=1,2","server":10,"tags":"[]"`: `{"args":["a b","7"],"command":"ls","env":["A=1,2"],"server":"10"}`,
		`"args":"[abc]","stdin":" ","unknown":""`:                     `{"args":["[abc]"],"command":"ls","stdin":" "}`,
	} {
		values, err := execTool().Parse([]byte(`{"command":"ls",` + given + `}`))
		if got := string(result.Encode(values)); err != nil || got != want {
			t.Errorf("%s: got %s, %v; want %s", given, got, err, want)
		}
	}
}

func TestParseReportsEveryFault(t *testing.T) {
	_, err := execTool().Parse([]byte(`{"timeout":"soon","batch":-1,"max_failures":1.5,"sudo":"maybe","env":{"A":"b"},"cwd":["x"],"host":"a"}`))
	for _, want := range []string{
		"exec needs command", `timeout must be a number from 0 to 2147483647, not "soon"`, "batch must be a whole number",
		"max_failures must be a whole number", "sudo must be true or false", "env must be a list of strings",
		"cwd must be a string", `no argument "host"; it takes server, tags, command`,
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q in: %v", want, err)
		}
	}
	if _, err := execTool().Parse([]byte(`"ls"`)); err == nil || !strings.Contains(err.Error(), "JSON object") {
		t.Errorf("got %v", err)
	}
}
