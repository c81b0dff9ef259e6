package gate

import (
	"cmp"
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
