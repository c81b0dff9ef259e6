package database

import (
	"errors"
	"math"
	"strconv"
	"strings"
)

// row holds each cell's text, or nil for NULL.
type row []*string

var errUnreadable = errors.New("the client printed rows in a form that postern does not know; check that its version is supported")

// decodePostgres reads cells that are parted by NUL, which no value can hold.
func decodePostgres(record, mark string) (_ []string, cells row, _ error) {
	for text := range strings.SplitSeq(record, "\x00") {
		if text == "-"+mark {
			cells = append(cells, nil)
		} else {
			cells = append(cells, &text)
		}
	}
	return nil, cells, nil
}

// decodeMySQL reads the field elements of --xml. It is not XML proper: control characters and carriage returns stand
// as they are.
func decodeMySQL(record, _ string) (columns []string, cells row, _ error) {
	for rest := record; rest != ""; rest = strings.TrimPrefix(rest, "\n") {
		field, opened := strings.CutPrefix(rest, "\t<field name=\"")
		name, field, named := strings.Cut(field, `"`)
		if !opened || !named {
			return nil, nil, errUnreadable
		}
		columns = append(columns, unescapeXML(name))
		var null, closed bool
		if rest, null = strings.CutPrefix(field, ` xsi:nil="true" />`); null {
			cells = append(cells, nil)
			continue
		}
		if field, rest, closed = strings.Cut(field, "</field>"); !closed || !strings.HasPrefix(field, ">") {
			return nil, nil, errUnreadable
		}
		cells = append(cells, new(unescapeXML(field[1:])))
	}
	return columns, cells, nil
}

func unescapeXML(text string) string {
	if !strings.Contains(text, "&") {
		return text
	}
	return strings.NewReplacer("&lt;", "<", "&gt;", ">", "&quot;", `"`, "&amp;", "&").Replace(text)
}

// decodeSQLite reads SQL literals that are parted by commas. sql/sqlite_exact.sql marks a text that holds a NUL.
func decodeSQLite(record, mark string) (_ []string, cells row, _ error) {
	for rest, more := record, true; more; {
		var literal string
		literal, rest, more = cutLiteral(rest)
		switch inner, escaped := strings.CutPrefix(literal, "unistr("); {
		case literal == "NULL":
			cells = append(cells, nil)
		case escaped: // from version 3.50, for text with control characters
			cells = append(cells, new(unescapeBackslashes(unquoteSQL(strings.TrimSuffix(inner, ")")))))
		case strings.HasPrefix(literal, "'"+mark+`"`):
			cells = append(cells, new(unescapeBackslashes(strings.TrimSuffix(strings.TrimPrefix(unquoteSQL(literal), mark+`"`), `"`))))
		case strings.HasPrefix(literal, "'"):
			cells = append(cells, new(unquoteSQL(literal)))
		case literal == "":
			return nil, nil, errUnreadable
		default:
			cells = append(cells, new(shortestReal(literal)))
		}
	}
	return nil, cells, nil
}

// cutLiteral cuts at the first comma outside quotes.
func cutLiteral(text string) (literal, rest string, more bool) {
	quoted := false
	for i := range len(text) {
		if text[i] == '\'' {
			quoted = !quoted
		} else if text[i] == ',' && !quoted {
			return text[:i], text[i+1:], true
		}
	}
	return text, "", false
}

func unquoteSQL(literal string) string {
	return strings.ReplaceAll(strings.TrimSuffix(strings.TrimPrefix(literal, "'"), "'"), "''", "'")
}

func unescapeBackslashes(text string) string {
	var plain []byte
	for text != "" {
		if r, _, rest, err := strconv.UnquoteChar(text, '"'); text[0] == '\\' && err == nil {
			plain, text = append(plain, string(r)...), rest
		} else {
			plain, text = append(plain, text[0]), text[1:]
		}
	}
	return string(plain)
}

// shortestReal undoes the shell's padding of a REAL to 20 digits, which shows 0.1 as 0.10000000000000000555. The
// result is SQLite's own text wherever that has enough digits to tell the number from its neighbours.
func shortestReal(literal string) string {
	value, err := strconv.ParseFloat(literal, 64)
	if err != nil || !strings.Contains(literal, ".") {
		return literal
	}
	format := byte('f')
	if size := math.Abs(value); size >= 1e15 || size != 0 && size < 1e-4 {
		format = 'e'
	}
	digits, exponent, scaled := strings.Cut(strconv.FormatFloat(value, format, -1, 64), "e")
	if !strings.Contains(digits, ".") {
		digits += ".0"
	}
	if scaled {
		return digits + "e" + exponent
	}
	return digits
}
