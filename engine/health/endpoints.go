package health

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"postern/engine/endpoint"
	"postern/engine/shell"
)

// This file has the probes that connect from the host. The policy limits where to.

func readTarget(target, example string, parse func(string) (endpoint.Endpoint, error)) (endpoint.Endpoint, error) {
	if target == "" {
		return endpoint.Endpoint{}, errors.New("this check needs a target, such as " + example)
	}
	e, err := parse(target)
	if err != nil {
		return e, fmt.Errorf("the target %w", err)
	}
	return e, nil
}

func assignEndpoint(e endpoint.Endpoint, limit time.Duration) string {
	return fmt.Sprintf("p_host=%s p_port=%d p_limit=%d\n", shell.Quote(e.Host), e.Port, int(limit.Seconds()))
}

func tcpProbe(target string, limit time.Duration) (probe, error) {
	e, err := readTarget(target, "localhost:5432", endpoint.Parse)
	return probe{
		name: "tcp", targets: []string{target}, standsFor: fmt.Sprintf("nc -z %s %d", shell.Quote(e.Host), e.Port),
		script: assignEndpoint(e, limit) + hostScript("tcp"), raw: true,
		read: func(r reply, f *facts) finding {
			f.LatencyMS = new(r.took.Milliseconds())
			switch {
			case r.status == 0:
				return finding{Result: pass, Summary: e.Address() + " accepts connections"}
			case hung(r.status):
				return finding{Result: fail, Summary: fmt.Sprintf("%s: no answer within %v", e.Address(), limit)}
			}
			return finding{Result: fail, Summary: e.Address() + ": " + whyNoConnection(r.stderr)}
		},
	}, err
}

func httpProbe(target string, limit time.Duration) (probe, error) {
	e, err := readTarget(target, "http://localhost:8080/health", endpoint.ParseURL)
	url := e.String()
	parts := fmt.Sprintf("p_url=%s p_scheme=%s p_authority=%s p_path=%s\n", shell.Quote(url), e.Scheme, shell.Quote(e.Authority()), shell.Quote(e.Path))
	return probe{
		name: "http", targets: []string{target}, standsFor: "curl -g " + shell.Quote(url),
		script: assignEndpoint(e, limit) + parts + hostScript("http"), raw: true,
		read: func(r reply, f *facts) finding {
			f.LatencyMS = new(r.took.Milliseconds())
			found := readResponse(r, f, limit)
			found.Summary = url + ": " + found.Summary
			return found
		},
	}, err
}

func readResponse(r reply, f *facts, limit time.Duration) finding {
	const longestBody = 500
	stream := bufio.NewReader(strings.NewReader(r.stdout))
	response, err := http.ReadResponse(stream, nil)
	for err == nil && response.StatusCode/100 == 1 { // such as Early Hints
		response, err = http.ReadResponse(stream, nil)
	}
	switch {
	case err != nil && strings.TrimSpace(r.stdout) != "":
		return finding{Result: fail, Summary: "the answer is not a whole HTTP response; check the port, and http against https"}
	case err != nil && r.took >= limit:
		return finding{Result: fail, Summary: fmt.Sprintf("no answer within %v", limit)}
	case err != nil:
		return finding{Result: fail, Summary: whyNoConnection(r.stderr)}
	}
	body, _ := io.ReadAll(io.LimitReader(response.Body, longestBody+1)) // the host cuts a long one short
	f.HTTPStatus, f.body = response.StatusCode, clip(strings.TrimSpace(string(body)), longestBody)

	text := strings.TrimSpace(fmt.Sprint(response.StatusCode, " ", http.StatusText(response.StatusCode)))
	if location, _, _ := strings.Cut(response.Header.Get("Location"), "?"); response.StatusCode/100 == 3 && location != "" {
		text += fmt.Sprintf(", to %.200q; redirects are not followed", location)
	}
	return finding{Result: passIf(response.StatusCode/100 == 2), Summary: text}
}

// whyNoConnection picks the cause from what a client printed.
func whyNoConnection(said string) string {
	if strings.Contains(strings.ToLower(said), "connection refused") && !strings.HasPrefix(said, "curl:") {
		return "connection refused"
	}
	if strings.TrimSpace(said) == "" {
		return "the connection closed without an answer"
	}
	if strings.HasPrefix(said, "Traceback") {
		return lastLine(said)
	}
	for line := range strings.Lines(said) {
		if strings.Contains(line, "verify error") {
			return "certificate " + lastLine(line)
		}
	}
	first, _, _ := strings.Cut(strings.TrimSpace(said), "\n")
	return lastLine(strings.TrimPrefix(first, "bash: line 1: "))
}
