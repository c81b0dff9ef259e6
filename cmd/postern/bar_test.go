package main

import (
	"fmt"
	"strings"
	"testing"

	"postern/engine"
)

func TestBarMakesWayForOutput(t *testing.T) {
	var screen strings.Builder
	bar, call := &progressBar{terminal: &screen}, engine.Call{Stdout: &screen, Stderr: &screen}
	bar.attach(&call)
	call.Progress("50% 1 MiB of 2 MiB")
	fmt.Fprintln(call.Stdout, "done")
	bar.erase()
	want := eraseLine + wrapOff + "[############            ] 50% 1 MiB of 2 MiB" + wrapOn + eraseLine + "done\n"
	if screen.String() != want {
		t.Errorf("got %q", screen.String())
	}
}
