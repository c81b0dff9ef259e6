package approval

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// longestGap is the most spaces shown as they are. More could push text out of sight, or onto what looks like a new line.
const longestGap = 24

// Visible shows text on one line, with whatever a person could miss spelt out between ⟨ and ⟩. No two texts look
// the same for it, since a ⟨ in the text is spelt out too.
func Visible(text string) string {
	var out strings.Builder
	for text != "" {
		r, size := utf8.DecodeRuneInString(text)
		switch {
		case r == ' ':
			size = len(text) - len(strings.TrimLeft(text, " "))
			if size > longestGap || size == len(text) {
				fmt.Fprintf(&out, "⟨space×%d⟩", size)
			} else {
				out.WriteString(text[:size])
			}
		case r == '\t':
			out.WriteString("⟨tab⟩")
		case r == '\n':
			out.WriteString("⟨newline⟩")
		case r == utf8.RuneError && size == 1:
			fmt.Fprintf(&out, "⟨byte %02X⟩", text[0])
		case isUnseen(r):
			fmt.Fprintf(&out, "⟨%U⟩", r)
		default:
			out.WriteString(text[:size])
		}
		text = text[size:]
	}
	return out.String()
}

func isUnseen(r rune) bool {
	const blankBraille = '\u2800'
	return !unicode.IsPrint(r) || r > unicode.MaxASCII &&
		(r == '⟨' || r == blankBraille || unicode.In(r, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point))
}
