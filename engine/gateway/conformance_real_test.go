//go:build real

package gateway_test

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"testing"

	"postern/engine/result"
	"postern/engine/testagent"
	"postern/engine/testbed"
)

// inapplicable are the suite's scenarios, or checks within one, that cannot apply, as globs under each reason.
// Everything else must pass, whatever a later version of the suite adds.
var inapplicable = map[string][]string{
	"postern has no prompts, resources or completions": {
		"prompts-get-*", "resources-read-*", "resources-templates-read", "resources-*subscribe", "completion-complete",
	},
	"every result is one text block": {
		"tools-call-image", "tools-call-audio", "tools-call-embedded-resource", "tools-call-mixed-content",
	},
	"postern sends no log messages and asks for no sampling": {
		"tools-call-with-logging", "tools-call-sampling", "sep-2575-server-no-log-without-loglevel",
	},
	"it wants a test tool with a given form, and postern's one prompt has no field": {
		"tools-call-elicitation", "elicitation-*", "input-required-result-*", "sep-2575-http-server-no-independent-requests-on-stream",
	},
	"no tool needs a capability of the client": {
		"sep-2575-server-rejects-undeclared-capability", "sep-2575-missing-capability-http-400",
	},
	"schemas are flat, with no $defs or x-mcp-header": {"json-schema-2020-12", "http-custom-header-server-validation"},
	"streams are not resumable, which is optional":    {"server-sse-polling"},
}

// standIns are real calls that do what the suite's test tools of these names would.
var standIns = map[string]args{
	"test_simple_text":        {"command": "echo text"},
	"test_error_handling":     {"command": "touch refused"},
	"test_tool_with_progress": {"command": "for n in 1 2 3 4 5 6; do echo $n; sleep 0.4; done"},
}

func applies(name string) bool {
	for _, globs := range inapplicable {
		for _, glob := range globs {
			if matched, _ := path.Match(glob, name); matched {
				return false
			}
		}
	}
	return true
}

// adapt gives the suite's request a token, which the suite has no option for, and a real tool.
func adapt(r *httputil.ProxyRequest) {
	r.Out.Host = r.In.Host
	r.Out.Header.Set("Authorization", "Bearer "+testagent.Token)
	body, _ := io.ReadAll(r.In.Body)
	var message args
	_ = json.Unmarshal(body, &message) // some are malformed on purpose
	params, _ := message["params"].(map[string]any)
	if name, _ := params["name"].(string); standIns[name] != nil {
		params["name"], params["arguments"] = "inspect", standIns[name]
		body = result.Encode(message)
		r.Out.Header.Set("Mcp-Name", "inspect")
	}
	r.Out.Body, r.Out.ContentLength = io.NopCloser(bytes.NewReader(body)), int64(len(body))
}

func TestRealConformance(t *testing.T) {
	t.Parallel()
	for _, revision := range []string{testagent.OldRevision, testagent.NewRevision} {
		t.Run(revision, func(t *testing.T) {
			target, err := url.Parse(newSite(t, open, "").URL)
			must(t, err)
			proxy := httptest.NewServer(&httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) { r.SetURL(target); adapt(r) }})
			defer proxy.Close()
			reports := t.TempDir()
			// Its exit status counts the scenarios that do not apply.
			output, _ := testbed.Node(t, "node_modules/.bin/conformance", "server", "--url", proxy.URL+"/mcp",
				"--suite", "all", "--spec-version", revision, "--output-dir", reports).CombinedOutput()
			passed := judgeReports(t, reports)
			t.Log("checks passed:", passed)
			for _, scenario := range []string{"tools-list", "tools-call-with-progress", "dns-rebinding-protection", "server-sse-multiple-streams"} {
				if passed[scenario] == 0 {
					t.Fatalf("%s did not run:\n%s", scenario, output)
				}
			}
		})
	}
}

// judgeReports counts the checks that passed in each scenario that applies.
func judgeReports(t *testing.T, dir string) map[string]int {
	reports, err := filepath.Glob(filepath.Join(dir, "*", "checks.json"))
	must(t, err)
	passed := map[string]int{}
	for _, report := range reports {
		scenario := regexp.MustCompile(`server-([^/]*)-\d{4}-\d\d-\d\dT[^/]*/checks`).FindStringSubmatch(report)[1]
		text, err := os.ReadFile(report)
		must(t, err)
		var checks []struct{ ID, Status, ErrorMessage string }
		must(t, json.Unmarshal(text, &checks))
		for _, check := range checks {
			switch {
			case !applies(scenario) || !applies(check.ID) || check.Status == "INFO" || check.Status == "SKIPPED":
			case check.Status == "SUCCESS":
				passed[scenario]++
			default:
				t.Errorf("%s: %s %s: %s", scenario, check.ID, check.Status, check.ErrorMessage)
			}
		}
	}
	return passed
}
