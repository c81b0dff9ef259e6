package main

import (
	"bufio"
	"context"
	"strings"
)

// readAnswer returns a typed line in lower case, or false if ctx ends first. A read of a terminal cannot be
// interrupted, so it must not keep Ctrl-C waiting.
func readAnswer(ctx context.Context, typed *bufio.Reader) (string, bool) {
	answers := make(chan string, 1)
	go func() {
		line, _ := typed.ReadString('\n') // no line is no answer
		answers <- strings.ToLower(strings.TrimSpace(line))
	}()
	select {
	case answer := <-answers:
		return answer, true
	case <-ctx.Done():
		return "", false
	}
}
