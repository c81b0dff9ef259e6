package logs

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"
)

var (
	agoPart = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(\d{1,9}(?:\.\d+)?) *([a-z]+) *`) })
	epoch   = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^@?(\d{9,10})(?:\.(\d{1,9}))?$`) })
)

// parseMoment checks a time, and writes it for l_moment in host/start.sh. The host works out what depends on its clock
// and its zone, which the lines were stamped by.
func parseMoment(argument, written string) (string, error) {
	text := strings.ToLower(strings.TrimSpace(written))
	switch text {
	case "":
		return "", nil
	case "now":
		return "ago -1", nil // the host counts in whole seconds, and this one is to be included
	case "today":
		return "clock 00:00:00 000000000", nil
	case "yesterday":
		return text, nil
	}
	if seconds, ok := parseAgo(text); ok {
		return fmt.Sprint("ago ", seconds), nil
	}
	if parts := epoch().FindStringSubmatch(text); parts != nil {
		return fmt.Sprintf("epoch %s %.9s", parts[1], parts[2]+"000000000"), nil
	}
	if moment, ok := parseAbsolute(strings.ToUpper(text)); ok {
		return moment, nil
	}
	return "", fmt.Errorf("%s %.80q is not a time; give one such as 15m, 2h, \"3 days ago\", today, 14:30, "+
		"\"2027-01-31 14:30\" (in the host's zone) or 2027-01-31T14:30:00Z", argument, written)
}

func parseAgo(text string) (int64, bool) {
	text = strings.TrimSpace(strings.TrimSuffix(strings.TrimPrefix(text, "-"), "ago"))
	total := 0.0
	for ok := text != ""; ok; {
		parts := agoPart().FindStringSubmatch(text)
		if parts == nil {
			break
		}
		count, _ := strconv.ParseFloat(parts[1], 64) // the pattern has checked it
		unit := secondsIn(parts[2])
		total, text, ok = total+count*unit, text[len(parts[0]):], unit > 0
		if ok && text == "" {
			const fiftyYears = 50 * 365 * 86400 // further back, the host's arithmetic would pass 1970
			return int64(min(total, fiftyYears)), true
		}
	}
	return 0, false
}

func secondsIn(unit string) float64 {
	switch unit {
	case "s", "sec", "secs", "second", "seconds":
		return 1
	case "m", "min", "mins", "minute", "minutes":
		return 60
	case "h", "hr", "hrs", "hour", "hours":
		return 3600
	case "d", "day", "days":
		return 86400
	case "w", "week", "weeks":
		return 7 * 86400
	}
	return 0
}

func parseAbsolute(text string) (string, bool) {
	if len(text) > len(time.DateOnly) && text[len(time.DateOnly)] == 'T' {
		text = strings.Replace(text, "T", " ", 1)
	}
	text = strings.Replace(text, " UTC", "Z", 1)
	for _, clock := range []string{time.TimeOnly, "15:04"} {
		for _, zone := range []string{"Z07:00", "Z0700", " Z07:00", " Z0700"} {
			if t, err := time.Parse(time.DateOnly+" "+clock+zone, text); err == nil {
				return fmt.Sprintf("epoch %d %09d", max(t.Unix(), 0), t.Nanosecond()), true
			}
		}
		if t, err := time.Parse(clock, text); err == nil {
			return t.Format("clock 15:04:05 ") + fmt.Sprintf("%09d", t.Nanosecond()), true
		}
	}
	for _, layout := range []string{time.DateTime, time.DateOnly + " 15:04", time.DateOnly} {
		if t, err := time.Parse(layout, text); err == nil {
			return fmt.Sprintf("local %s %09d %s", t.Format(time.DateOnly), t.Nanosecond(), t.Format(time.TimeOnly)), true
		}
	}
	return "", false
}
