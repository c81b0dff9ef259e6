package health

import (
	"strings"
	"testing"
)

func FuzzASectionHoldsAnyOutput(f *testing.F) {
	f.Add("Filesystem 1024-blocks Used Available Capacity Mounted on\n/dev/sda1 100 99 1 99% /my disk\n")
	f.Fuzz(func(t *testing.T, output string) {
		if strings.Contains(output, "MARK") {
			return
		}
		all := parseSections(output+"\nMARK 0 blocks /\n\nMARK 7 next\n", "MARK")
		if len(all) != 2 || all[0].text != output || all.get("next").status != 7 {
			t.Errorf("got %+v", all)
		}
		if disks, _ := parseDisks(all); len(disks) > strings.Count(output, "%") {
			t.Errorf("got %+v", disks)
		}
	})
}
