package database

import (
	"slices"
	"strings"
	"testing"
)

func FuzzFramesHoweverSplit(f *testing.F) {
	f.Add("a\x00b\nMAR", "\n", uint8(2))
	f.Fuzz(func(t *testing.T, first, second string, size uint8) {
		if strings.Contains(first+second, "MARK") {
			return
		}
		var got []string
		split := frames{mark: "MARK", take: func(record []byte, _ bool) { got = append(got, string(record)) }}
		for piece := range slices.Chunk([]byte(first+"\nMARK\n"+second+"\nMARK 1 1\n"), int(size)+1) {
			_, _ = split.Write(piece)
		}
		if total, err := split.total(); total != 2 || err != nil || !slices.Equal(got, []string{first, second}) {
			t.Errorf("got %q, %d, %v", got, total, err)
		}
	})
}

// A cell, written as each client writes it, comes back as it was and apart from the NULL beside it.
func FuzzCellsComeBack(f *testing.F) {
	f.Add("it's <a>,&amp; \"b\"\n\\n</field>")
	f.Add("NULL")
	f.Fuzz(func(t *testing.T, cell string) {
		if strings.Contains(cell, "MARK") || strings.Contains(cell, "\x00") {
			return
		}
		xml := strings.NewReplacer("<", "&lt;", ">", "&gt;", `"`, "&quot;", "&", "&amp;").Replace(cell)
		for record, decode := range map[string]func(string, string) ([]string, row, error){
			cell + "\x00-MARK": decodePostgres,
			"\t<field name=\"a\">" + xml + "</field>\n\t<field name=\"b\" xsi:nil=\"true\" />": decodeMySQL,
			"'" + strings.ReplaceAll(cell, "'", "''") + "',NULL":                               decodeSQLite,
		} {
			_, _, _ = decode(cell, "MARK")
			if _, cells, err := decode(record, "MARK"); err != nil || len(cells) != 2 || cells[0] == nil || *cells[0] != cell || cells[1] != nil {
				t.Errorf("%q gave %s, %v", record, cells.line(), err)
			}
		}
	})
}
