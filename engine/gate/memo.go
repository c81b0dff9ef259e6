package gate

import (
	"cmp"
	"encoding/binary"
	"sync"
)

// memo keeps Rego's answers to a question that has a small input. The rules are deterministic, so an answer holds for
// as long as the gate does.
type memo[Answer any] struct {
	mu      sync.Mutex
	answers map[string]Answer
	room    int // for answers, if not maxMemoAnswers
}

const (
	maxMemoAnswers = 256
	maxMemoInput   = 1 << 10
)

func (m *memo[Answer]) get(input []byte) (Answer, bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	answer, known := m.answers[string(input)]
	return answer, known
}

func (m *memo[Answer]) keep(input []byte, answer Answer) {
	if len(input) > maxMemoInput {
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.answers == nil || len(m.answers) == cmp.Or(m.room, maxMemoAnswers) {
		m.answers = map[string]Answer{}
	}
	m.answers[string(input)] = answer
}

// appendText marks where a text ends, so that no two lists of texts give the same key.
func appendText(key []byte, text string) []byte {
	return append(binary.AppendUvarint(key, uint64(len(text))), text...)
}

func boolByte(b bool) byte {
	if b {
		return 1
	}
	return 0
}
