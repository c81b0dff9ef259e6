package health

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/dustin/go-humanize"

	"postern/engine/hostpath"
)

type disk struct {
	Mount         string `json:"mount"`
	Total         uint64 `json:"total_bytes"`
	Available     uint64 `json:"available_bytes"`
	UsedPercent   int    `json:"used_percent"`
	InodesPercent int    `json:"inodes_used_percent"`
	ReadOnly      bool   `json:"read_only,omitempty"`

	device string
}

func (d disk) fullness() int { return max(d.UsedPercent, d.InodesPercent) }

func (d disk) String() string {
	text := fmt.Sprintf("%s: %d%% used, %s of %s free, inodes %d%%",
		d.Mount, d.UsedPercent, humanize.IBytes(d.Available), humanize.IBytes(d.Total), d.InodesPercent)
	if d.ReadOnly {
		text += ", read-only"
	}
	return text
}

func allDisksProbe() probe {
	return probe{
		name: "disk", standsFor: "df -Pk", script: hostScript("disk") + "p_disks",
		read: func(r reply, f *facts) finding { return readDisks(r, f, true) },
	}
}

func diskProbe(target string) (probe, error) {
	if target == "" {
		return allDisksProbe(), nil
	}
	path, err := hostpath.Clean(target)
	if err == nil && hostpath.Text(path) != path {
		err = fmt.Errorf("target %.80q has a control character; give the mount point or a folder above it", path)
	}
	if err != nil {
		return probe{}, err
	}
	word := hostpath.Word(path)
	return probe{
		name: "disk", targets: []string{path}, standsFor: "df -Pk " + word, script: hostScript("disk") + "p_df 3 '' " + word,
		read: func(r reply, f *facts) finding { return readDisks(r, f, false) },
	}, nil
}

// dfLine allows spaces in the device and the mount point. macOS adds the inodes as further columns.
var dfLine = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)^(.+?) +(\d+) +-?\d+ +(-?\d+) +(\d+)% +(?:\d+ +\d+ +(\d+)% +)?(/.*)$`)
})

func readDisks(r reply, f *facts, all bool) finding {
	disks, hung := parseDisks(r.sections)
	if all {
		disks = worthShowing(disks, r.get("mounts").text)
	}
	if len(disks) == 0 && len(hung) == 0 {
		return r.get("blocks").trouble("df")
	}
	slices.SortStableFunc(disks, func(a, b disk) int { return cmp.Compare(b.fullness(), a.fullness()) })
	f.Disks = disks

	var found finding
	var faults, full []string
	for _, d := range disks {
		found.detail = append(found.detail, d.String())
		if d.fullness() >= fullPercent && !d.ReadOnly {
			full = append(full, d.Mount)
		}
	}
	if len(hung) > 0 {
		faults = append(faults, "no answer from "+someOf(hung)+", which may be hung")
	} else if r.get("blocks").hung() {
		faults = append(faults, "df did not answer in time, so a mount that is not listed may be hung")
	}
	if len(full) > 0 {
		faults = append(faults, fmt.Sprintf("space or inodes are %d%% used or more on %s", fullPercent, someOf(full)))
	}
	found.Result = passIf(len(faults) == 0)
	found.Summary = cmp.Or(strings.Join(faults, "; "), fmt.Sprintf("space and inodes are under %d%% used", fullPercent))
	return found
}

func parseDisks(all sections) (disks []disk, hung []string) {
	inodes := map[string]int{}
	for _, s := range all {
		kind, mount, _ := strings.Cut(s.name, " ")
		if kind != "blocks" && kind != "inodes" {
			continue
		}
		if s.hung() && mount != "" {
			hung = append(hung, unescapeMount(mount))
		}
		for _, match := range dfLine().FindAllStringSubmatch(s.text, -1) {
			percent, _ := strconv.Atoi(cmp.Or(match[5], match[4])) // digits, as are the sizes
			if kind == "inodes" {
				inodes[match[6]] = percent
				continue
			}
			total, _ := strconv.ParseUint(match[2], 10, 64)
			available, _ := strconv.ParseUint(match[3], 10, 64) // less than nothing is nothing
			disks = append(disks, disk{Mount: match[6], Total: total << 10, Available: available << 10, UsedPercent: percent, device: match[1]})
		}
	}
	for i := range disks {
		disks[i].InodesPercent = inodes[disks[i].Mount]
	}
	return disks, hung
}

func unescapeMount(name string) string {
	return strings.NewReplacer(`\040`, " ", `\011`, "\t", `\134`, `\`).Replace(name)
}

// worthShowing leaves out images, which are always full, further mounts of one disk, and memory that is little used.
func worthShowing(disks []disk, mounts string) (shown []disk) {
	types, readOnly := map[string]string{}, map[string]bool{}
	for line := range strings.Lines(mounts) {
		if fields := strings.Fields(line); len(fields) > 3 {
			mount := unescapeMount(fields[1])
			types[mount], readOnly[mount] = fields[2], strings.HasPrefix(fields[3]+",", "ro,")
		}
	}
	seen := map[disk]int{}
	for _, d := range disks {
		kind := cmp.Or(types[d.Mount], d.device)
		image := slices.Contains([]string{"squashfs", "iso9660", "erofs", "overlay", "devtmpfs", "devfs", "efivarfs"}, kind)
		if d.Mount != "/" && (image || kind == "tmpfs" && d.fullness() < 50) {
			continue
		}
		d.ReadOnly = readOnly[d.Mount]
		same := disk{device: d.device, Total: d.Total}
		if i, repeated := seen[same]; !repeated || !strings.Contains(d.device, "/") {
			seen[same], shown = len(shown), append(shown, d)
		} else if shown[i].ReadOnly && !d.ReadOnly {
			shown[i] = d
		}
	}
	return shown
}
