package main

import (
	"fmt"
	"io"
	"strings"
	"sync"

	"postern/engine"
)

const (
	barCells = 24
	// The terminal cuts a line that is too long rather than wrap it, since only one line can be erased.
	eraseLine, wrapOff, wrapOn = "\r\x1b[K", "\x1b[?7l", "\x1b[?7h"
)

// progressBar draws a call's progress on a terminal's last line.
type progressBar struct {
	terminal io.Writer

	mu    sync.Mutex
	drawn bool
}

// attach has the bar show a call's progress, and make way for its output.
func (b *progressBar) attach(call *engine.Call) {
	call.Progress = b.draw
	if call.Stdout != nil {
		call.Stdout, call.Stderr = overBar{b, call.Stdout}, overBar{b, call.Stderr}
	}
}

func (b *progressBar) draw(message string) {
	message, _, _ = strings.Cut(message, "\n")
	var percent int
	if _, err := fmt.Sscanf(message, "%d%%", &percent); err == nil {
		filled := min(max(percent, 0), 100) * barCells / 100
		message = "[" + strings.Repeat("#", filled) + strings.Repeat(" ", barCells-filled) + "] " + message
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	fmt.Fprint(b.terminal, eraseLine+wrapOff+message+wrapOn)
	b.drawn = true
}

func (b *progressBar) erase() {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.drawn {
		fmt.Fprint(b.terminal, eraseLine)
	}
	b.drawn = false
}

// overBar erases the bar before each write.
type overBar struct {
	bar *progressBar
	out io.Writer
}

func (o overBar) Write(p []byte) (int, error) {
	o.bar.erase()
	return o.out.Write(p)
}
