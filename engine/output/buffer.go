package output

// Head keeps the start of what is written to it. Its writes never fail, and it is not safe for concurrent use.
type Head struct {
	Limit  int
	OnFull func() // if not nil, called when something is dropped

	kept       []byte
	overflowed bool
}

func (h *Head) Write(p []byte) (int, error) {
	fits := min(len(p), h.Limit-len(h.kept))
	h.kept = append(h.kept, p[:fits]...)
	if fits < len(p) {
		if h.overflowed = true; h.OnFull != nil {
			h.OnFull()
		}
	}
	return len(p), nil
}

// Overflowed reports whether anything was dropped.
func (h *Head) Overflowed() bool { return h.overflowed }

// Bytes is what was kept.
func (h *Head) Bytes() []byte { return h.kept }

func (h *Head) String() string { return string(h.kept) }

// Tail is Head for the end.
type Tail struct {
	Limit int

	kept []byte
	size int64
}

func (t *Tail) Write(p []byte) (int, error) {
	t.size += int64(len(p))
	t.kept = append(t.kept, last(p, t.Limit)...)
	t.kept = t.kept[:copy(t.kept, last(t.kept, t.Limit))]
	return len(p), nil
}

// Size counts all that was written.
func (t *Tail) Size() int64 { return t.size }

func (t *Tail) String() string { return string(t.kept) }
