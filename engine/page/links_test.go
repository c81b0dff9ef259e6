package page_test

import (
	"io"
	"net/http"
	"regexp"
	"strings"
	"testing"
)

func TestASessionFetchesItsOwnLinksAlone(t *testing.T) {
	t.Parallel()
	s := startSite(t, "")
	s.write(s.file("report.html"), "<h1>report</h1>")
	text := s.agent("agent").Call("transfer", args{"server": "dev-1", "direction": "down", "remote": "report.html"}).Text
	link := regexp.MustCompile(`http://\S+`).FindString(text)
	owner := s.signIn("agent")
	for _, c := range []struct {
		who          *person
		method, path string // where it ends
		status       int
		gets         bool
	}{
		{owner, "DELETE", "/files/", http.StatusUnauthorized, false},
		{owner, "GET", "/files/", http.StatusOK, true},
		{s.signIn("deputy"), "GET", "/files/", http.StatusNotFound, false},
		{stranger(t, s.URL), "GET", "/sign-in", http.StatusOK, false},
	} {
		request, err := http.NewRequestWithContext(t.Context(), c.method, link, nil)
		must(t, err)
		request.Header.Set("Accept", "text/html,*/*")
		response, err := c.who.client.Do(request)
		must(t, err)
		body, _ := io.ReadAll(response.Body)
		response.Body.Close()
		got := string(body) == "<h1>report</h1>" && response.Header.Get("Content-Disposition") == "attachment; filename=report.html"
		if response.StatusCode != c.status || got != c.gets || !strings.HasPrefix(response.Request.URL.Path, c.path) {
			t.Errorf("%+v: %s at %s\n%s", c, response.Status, response.Request.URL, body)
		}
	}
}
