package registry

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

// Sorted returns every server in natural order.
func (r *Registry) Sorted() []*Server {
	return slices.SortedFunc(maps.Values(r.Servers), compareServers)
}

func compareServers(a, b *Server) int { return CompareNames(a.Name, b.Name) }

// CompareNames orders names as people do: web-2 comes before web-10.
func CompareNames(a, b string) int {
	for x, y := a, b; x != "" || y != ""; {
		if x == "" || y == "" {
			return cmp.Compare(len(x), len(y))
		}
		xDigits, yDigits := leadingDigits(x), leadingDigits(y)
		if xDigits == 0 || yDigits == 0 {
			if order := cmp.Compare(lower(x[0]), lower(y[0])); order != 0 {
				return order
			}
			x, y = x[1:], y[1:]
			continue
		}
		m, n := strings.TrimLeft(x[:xDigits], "0"), strings.TrimLeft(y[:yDigits], "0")
		if order := cmp.Or(cmp.Compare(len(m), len(n)), cmp.Compare(m, n)); order != 0 {
			return order
		}
		x, y = x[xDigits:], y[yDigits:]
	}
	return cmp.Compare(a, b)
}

func leadingDigits(text string) int {
	count := 0
	for count < len(text) && '0' <= text[count] && text[count] <= '9' {
		count++
	}
	return count
}

func lower(letter byte) byte {
	if 'A' <= letter && letter <= 'Z' {
		return letter + 'a' - 'A'
	}
	return letter
}
