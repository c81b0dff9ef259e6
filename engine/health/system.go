package health

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
)

// This file has the probes of the kernel's own figures.

const readUptime = "p_section uptime p_first /proc/uptime || p_ask plain 3 uptime\n"

func pingProbe() probe {
	return probe{name: "ping", standsFor: "uptime", script: readUptime, read: func(r reply, f *facts) finding {
		if len(r.sections) == 0 {
			return r.get("uptime").trouble("the shell")
		}
		up, _ := uptime(r, f)
		return finding{Result: pass, Summary: strings.TrimSuffix("reachable, "+latency(r, f)+", "+up, ", ")}
	}}
}

func latency(r reply, f *facts) string {
	f.LatencyMS = new(r.took.Milliseconds())
	return fmt.Sprintf("round trip %d ms", *f.LatencyMS)
}

func uptime(r reply, f *facts) (text string, known bool) {
	var seconds float64
	if _, err := fmt.Sscan(r.get("uptime").text, &seconds); err == nil {
		f.UptimeSeconds = int64(seconds)
		up := time.Duration(seconds) * time.Second
		return fmt.Sprintf("up %dd %dh %dm", int(up.Hours())/24, int(up.Hours())%24, int(up.Minutes())%60), true
	}
	if plain := r.get("plain"); plain.status == 0 {
		return lastLine(plain.text), true
	}
	return "", false
}

func uptimeProbe() probe {
	script := readUptime + "p_section load p_first /proc/loadavg\np_section cpus grep -c '^cpu[0-9]' /proc/stat"
	return probe{name: "uptime", standsFor: "uptime", script: script, read: func(r reply, f *facts) finding {
		text, known := uptime(r, f)
		if !known {
			return r.get("plain").trouble("uptime")
		}
		load := make([]float64, 3)
		if _, err := fmt.Sscan(r.get("load").text, &load[0], &load[1], &load[2]); err == nil {
			f.Load = load
			text += fmt.Sprintf(", load %.2f %.2f %.2f", load[0], load[1], load[2])
		}
		if _, err := fmt.Sscan(r.get("cpus").text, &f.CPUs); err == nil {
			text += fmt.Sprintf(", CPUs: %d", f.CPUs)
		}
		return finding{Result: pass, Summary: text}
	}}
}

type memory struct {
	Total     uint64 `json:"total_bytes"`
	Available uint64 `json:"available_bytes"`
	SwapTotal uint64 `json:"swap_total_bytes"`
	SwapUsed  uint64 `json:"swap_used_bytes"`
}

// fullPercent is the use of memory, space or inodes at which a check fails.
const fullPercent = 95

func memProbe() probe {
	return probe{name: "mem", standsFor: "free", script: "p_section mem cat /proc/meminfo", read: readMemory}
}

func readMemory(r reply, f *facts) finding {
	section, bytes := r.get("mem"), map[string]uint64{}
	for line := range strings.Lines(section.text) {
		if fields := strings.Fields(line); len(fields) == 3 {
			kilobytes, _ := strconv.ParseUint(fields[1], 10, 64) // any other line is not one of ours
			bytes[strings.TrimSuffix(fields[0], ":")] = kilobytes << 10
		}
	}
	if bytes["MemTotal"] == 0 {
		return section.trouble("/proc/meminfo")
	}
	available, given := bytes["MemAvailable"]
	if !given { // before Linux 3.14
		available = bytes["MemFree"] + bytes["Buffers"] + bytes["Cached"]
	}
	m := memory{bytes["MemTotal"], min(available, bytes["MemTotal"]), bytes["SwapTotal"], bytes["SwapTotal"] - min(bytes["SwapFree"], bytes["SwapTotal"])}
	f.Memory = &m
	used := 100 * (m.Total - m.Available) / m.Total
	text := fmt.Sprintf("%d%% used, %s of %s available", used, humanize.IBytes(m.Available), humanize.IBytes(m.Total))
	if m.SwapTotal > 0 {
		text += fmt.Sprintf(", swap %s of %s used", humanize.IBytes(m.SwapUsed), humanize.IBytes(m.SwapTotal))
	}
	return finding{Result: passIf(used < fullPercent), Summary: text}
}
