package review

import (
	"fmt"
	"strconv"
	"strings"
	"time"
)

const maxDays = 36500

// ParseDuration reads a length of time above zero, such as 90s, 1h30m or 7d.
func ParseDuration(text string) (time.Duration, error) {
	text = strings.ToLower(strings.TrimSpace(text))
	length, err := time.ParseDuration(text)
	if number, inDays := strings.CutSuffix(text, "d"); inDays {
		var days float64
		if days, err = strconv.ParseFloat(number, 64); days <= maxDays {
			length = time.Duration(days * float64(24*time.Hour))
		}
	}
	if err != nil || length <= 0 {
		return 0, fmt.Errorf("%.40q is not a length of time; give one such as 30m, 1h30m or 7d", text)
	}
	return length, nil
}

// ParseTime reads a moment, or how long before now it was. Without a zone it is local time.
func ParseTime(text string, now time.Time) (time.Time, error) {
	if ago, err := ParseDuration(text); err == nil {
		return now.Add(-ago), nil
	}
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05", "2006-01-02T15:04", time.DateOnly} {
		if moment, err := time.ParseInLocation(layout, strings.Replace(strings.TrimSpace(text), " ", "T", 1), now.Location()); err == nil {
			return moment, nil
		}
	}
	return time.Time{}, fmt.Errorf("%.40q is not a time; give how long ago, such as 2h or 7d, or a date such as 2027-01-31 or '2027-01-31 14:00'", text)
}
