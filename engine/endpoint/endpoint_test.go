package endpoint

import (
	"strings"
	"testing"
)

func TestURLs(t *testing.T) {
	for text, want := range map[string]string{
		"HTTP://LocalHost:80":             "http://localhost/",
		"8080":                            "http://localhost:8080/",
		":8080/up?a=b#part":               "http://localhost:8080/up?a=b",
		"/up":                             "http://localhost/up",
		"localhost/go?to=http://x":        "http://localhost/go?to=http://x",
		"https://[::1]:443/a%0d%0ab":      "https://[::1]/a%0d%0ab",
		"http://[::ffff:127.0.0.1]:8080/": "http://127.0.0.1:8080/",
		"http://localhost#@example.com/":  "http://localhost/",
	} {
		if got, err := ParseURL(text); err != nil || got.String() != want {
			t.Errorf("%q is %q, %v; want %q", text, got, err, want)
		}
	}
	for text, want := range map[string]string{
		"":                                 "host name",
		"http://localhost/a\r\nX-Evil: 1":  "control",
		"http://localhost/ HTTP/1.1":       "space",
		`http://localhost\@example.com/`:   "backslash",
		"http://localhost@example.com/":    "user",
		"gopher://localhost/":              "http://",
		"http://127.1/":                    "full IP",
		"http://0x7f000001/":               "full IP",
		"http://0177.0.0.1/":               "full IP",
		"http://-oProxy/":                  "host name",
		"http://a$(b)c/":                   "host name",
		"http://[fe80::1%25eth0]/":         "host name",
		"http://localhost:0/":              "port",
		"http://localhost:65536/":          "port",
		"http://localhost/%zz":             "malformed",
		"/" + strings.Repeat("a", longest): "over",
	} {
		if got, err := ParseURL(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q is %q, %v; want an error about %q", text, got, err, want)
		}
	}
}

func TestPorts(t *testing.T) {
	for text, want := range map[string]string{
		"5432": "localhost:5432", "DB.internal:80": "db.internal:80", "[::1]:22": "[::1]:22", "https://api": "https://api/",
		"localhost": "", "localhost:80/up": "", "::1:22": "", "a:b": "",
	} {
		if got, err := Parse(text); (err == nil) != (want != "") || err == nil && got.String() != want {
			t.Errorf("%q is %q, %v; want %q", text, got, err, want)
		}
	}
}
