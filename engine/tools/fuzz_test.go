package tools

import (
	"reflect"
	"testing"

	"postern/engine/result"
)

// What is recorded of a call's arguments means the same as what was sent.
func FuzzParsedArgumentsParseToThemselves(f *testing.F) {
	f.Add(`{"server": ["a", 1], "command": "ls", "args": "[\"x\"]", "timeout": "1e1", "sudo": "TRUE", "batch": 2.0, "x": ""}`)
	f.Add(`{"action": " Wait ", "tags": "a,b", "id": 7, "json": null}`)
	all := All()
	f.Fuzz(func(t *testing.T, arguments string) {
		for _, tool := range all {
			if values, err := tool.Parse([]byte(arguments)); err == nil {
				if again, err := tool.Parse(result.Encode(values)); err != nil || !reflect.DeepEqual(again, values) {
					t.Errorf("%s: %#v came back as %#v, %v", tool.Name, values, again, err)
				}
			}
		}
	})
}
