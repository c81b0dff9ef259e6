//go:build real

package bench

import (
	"fmt"
	"io"
	"maps"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"postern/engine/testagent"
	"postern/engine/testbed"
)

// way calls a tool through one of postern's interfaces, and returns what it said. The call must succeed.
type way func(b *testing.B, tool string, arguments args) string

// ways are all that lead to one host over one link.
type ways struct {
	stdio, http, cli way
	master, cold     person
}

// newWays serves the host as "box", with more lines for its registry. Local paths count from the folder.
func newWays(b *testing.B, program string, host *testbed.Host, folder, more string) ways {
	registry := testbed.Registry(b, fmt.Sprintf("localRoots: [%q]\nservers: box: %s\n%s", folder, host.Entry(dev), more))
	gateway := testagent.SpawnGateway(b, program, registry, b.TempDir()).Connect(testagent.Token, testagent.NewRevision)
	cold := newPerson(b, host, folder)
	master := cold
	master.options = slices.Concat(cold.options, []string{"-o", startMaster(b, host)})
	return ways{
		stdio: byMCP(testagent.Spawn(b, program, registry, b.TempDir())), http: withLinks(byMCP(gateway), folder),
		cli: byCLI(program, registry, b.TempDir(), folder), master: master, cold: cold,
	}
}

func byMCP(agent *testagent.Agent) way {
	return func(b *testing.B, tool string, arguments args) string {
		reply := agent.Call(tool, arguments)
		if reply.IsError && !link.MatchString(reply.Text) || strings.HasPrefix(reply.Text, "exit=") && !strings.HasPrefix(reply.Text, "exit=0") {
			b.Fatalf("%s(%.200v):\n%.2000s", tool, arguments, reply.Text)
		}
		return reply.Text
	}
}

var link = regexp.MustCompile(`http://[^/\s]+/files/([\w-]+)`)

// withLinks also moves a transfer's bytes between the folder and the gateway, as the gateway's caller must.
func withLinks(call way, folder string) way {
	return func(b *testing.B, tool string, arguments args) string {
		said := call(b, tool, arguments)
		if tool != "transfer" {
			return said
		}
		found, local := link.FindStringSubmatch(said), filepath.Join(folder, arguments["local"].(string))
		if found == nil {
			b.Fatalf("no link in:\n%s", said)
		}
		if arguments["direction"] == "down" {
			must(b, os.WriteFile(local, follow(b, http.MethodGet, found[0], nil), 0o600))
			return said
		}
		file, err := os.Open(local)
		must(b, err)
		follow(b, http.MethodPut, found[0], file)
		arguments = maps.Clone(arguments)
		arguments["local"] = "upload:" + found[1]
		return call(b, tool, arguments)
	}
}

func follow(b *testing.B, method, url string, body io.Reader) []byte {
	request, err := http.NewRequestWithContext(b.Context(), method, url, body)
	must(b, err)
	request.Header.Set("Authorization", "Bearer "+testagent.Token)
	response, err := http.DefaultClient.Do(request)
	must(b, err)
	defer response.Body.Close()
	content, err := io.ReadAll(response.Body)
	if must(b, err); response.StatusCode >= http.StatusMultipleChoices {
		b.Fatalf("%s %s: %s\n%s", method, url, response.Status, content)
	}
	return content
}

func byCLI(program, registry, state, folder string) way {
	return func(b *testing.B, tool string, arguments args) string {
		words := []string{tool}
		for name, value := range arguments {
			words = append(words, fmt.Sprintf("--%s=%v", strings.ReplaceAll(name, "_", "-"), value))
		}
		cmd := testagent.Command(program, registry, state, words...)
		cmd.Dir = folder
		said, err := cmd.CombinedOutput()
		if err != nil && !strings.HasPrefix(string(said), "running") { // a job that goes on has no status of 0 yet
			b.Fatalf("%v: %v\n%.2000s", words, err, said)
		}
		return string(said)
	}
}

// person uses OpenSSH's clients, in a local folder.
type person struct {
	options      []string
	host, folder string
}

func newPerson(b *testing.B, host *testbed.Host, folder string) person {
	words := host.SSHArgs(b)
	port := slices.Index(words, "-p") // which means something else to scp
	words[port], words[port+1] = "-o", "Port="+words[port+1]
	return person{options: words[:len(words)-1], host: words[len(words)-1], folder: folder}
}

// run takes a command line for ssh or scp, in which HOST stands for the host.
func (p person) run(b *testing.B, line []string) {
	cmd := exec.Command(line[0], p.options...)
	for _, word := range line[1:] {
		cmd.Args = append(cmd.Args, strings.Replace(word, "HOST", p.host, 1))
	}
	cmd.Dir = p.folder
	if said, err := cmd.CombinedOutput(); err != nil {
		b.Fatalf("%v: %v\n%.2000s", line, err, said)
	}
}

func overSSH(command string) []string { return []string{"ssh", "HOST", command} }
