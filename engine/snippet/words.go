package snippet

import (
	"strings"
	"sync"
)

// listed reports whether word is in a short list of words separated by white space.
func listed(word, list string) bool {
	for entry := range strings.FieldsSeq(list) {
		if entry == word {
			return true
		}
	}
	return false
}

// wordSet is a list that is long or often consulted.
type wordSet map[string]bool

func lazyWordSet(list string) func() wordSet {
	return sync.OnceValue(func() wordSet {
		set := wordSet{}
		for word := range strings.FieldsSeq(list) {
			set[word] = true
		}
		return set
	})
}

// abbreviates reports whether word is the start of full, and at least shortest bytes long.
func abbreviates(word, full string, shortest int) bool {
	return len(word) >= shortest && strings.HasPrefix(full, word)
}

// lowerASCII folds case as servers do. Unicode folding would turn the Kelvin sign into a k.
func lowerASCII(text string) string {
	folded := []byte(text)
	for i, b := range folded {
		if isLetter(b) {
			folded[i] = b | 0x20
		}
	}
	return string(folded)
}

// madeOf reports whether text has only letters, digits, underscores and the given bytes.
func madeOf(text, others string) bool {
	c := cursor{text: text}
	c.while(func(b byte) bool { return isNameByte(b) || oneOf(b, others) })
	return c.done()
}
