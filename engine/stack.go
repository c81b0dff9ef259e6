package engine

// The stacks that a call and its work on one server come to need.
type (
	callStack = [96 << 10]byte
	taskStack = [8 << 10]byte
)

// reserveStack grows a new goroutine's stack in one step, while it is still shallow.
// Left to Rego's recursion, the stack is doubled and copied several times on each
// call, which costs about as much as the decision itself.
//
//go:noinline
func reserveStack[Frame callStack | taskStack](at int) byte {
	if at == 0 {
		return 0 // the frame's size counts, and it need not be cleared
	}
	var frame Frame
	return frame[at]
}
