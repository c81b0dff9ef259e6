package workload

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"
)

// Container is the state of a Docker container.
type Container struct {
	Name      string `json:"name"`
	Service   string `json:"service,omitempty"` // in a Compose project
	Status    string `json:"status"`            // Docker's, or "missing"
	Health    string `json:"health,omitempty"`  // of a running container with a health check
	ExitCode  int    `json:"exit_code,omitempty"`
	OOMKilled bool   `json:"oom_killed,omitempty"`
	Error     string `json:"error,omitempty"`
	Restarts  int    `json:"restarts,omitempty"`

	OneOff    bool   `json:"-"` // made by `docker compose run`
	LastProbe string `json:"-"` // what its health check last printed
	started   time.Time
}

// Missing is the Status of a container that does not exist.
const Missing = "missing"

// The format leaves out the container's environment, which holds its secrets.
const containerFormat = `{"Name":{{json .Name}},"Restarts":{{.RestartCount}},"State":{{json .State}},"Labels":{{json .Config.Labels}}}`

// InspectContainers is the command whose output [ParseContainers] reads.
func InspectContainers(names []string) []string {
	return append([]string{"docker", "container", "inspect", "--format", containerFormat}, names...)
}

// ParseContainers returns a container for each name, from the command's stdout and stderr. It returns nil if Docker
// did not answer for each.
func ParseContainers(names []string, output string) []Container {
	var found []Container
	var missing []string
	for line := range strings.Lines(output) {
		if container, ok := parseContainer(line); ok {
			found = append(found, container)
		} else if at := strings.Index(strings.ToLower(line), "no such container"); at >= 0 {
			missing = append(missing, strings.Trim(line[at+len("no such container"):], ": \"\n"))
		}
	}
	containers := make([]Container, len(names))
	for i, name := range names {
		switch {
		case slices.Contains(missing, name):
			containers[i] = Container{Name: name, Status: Missing}
		case len(found) == 0:
			return nil
		default:
			containers[i], found = found[0], found[1:]
			// Docker takes any prefix of an id, so a missing "db" would stand for whichever container's id starts so.
			if containers[i].Name != name && len(name) < ShortestID {
				containers[i] = Container{Name: name, Status: Missing}
			}
		}
	}
	return containers
}

// ShortestID is how much of a container's id is taken for that container.
const ShortestID = 6

func parseContainer(line string) (Container, bool) {
	var raw struct {
		Name     string
		Restarts int
		Labels   map[string]string
		State    struct {
			Status, Error string
			ExitCode      int
			OOMKilled     bool
			StartedAt     time.Time
			Health        struct {
				Status string
				Log    []struct{ Output string }
			}
		}
	}
	if json.Unmarshal([]byte(line), &raw) != nil || raw.Name == "" {
		return Container{}, false
	}
	state := raw.State
	c := Container{
		Name: strings.TrimPrefix(raw.Name, "/"), Status: state.Status, ExitCode: state.ExitCode, OOMKilled: state.OOMKilled,
		Error: fmt.Sprintf("%.300s", state.Error), Restarts: raw.Restarts, started: state.StartedAt,
		Service: raw.Labels["com.docker.compose.service"], OneOff: raw.Labels["com.docker.compose.oneoff"] == "True",
	}
	if c.Status == "running" {
		c.Health = state.Health.Status
	}
	if log := state.Health.Log; len(log) > 0 && c.Health != "" {
		c.LastProbe = strings.TrimSpace(log[len(log)-1].Output)
	}
	return c, true
}

// Exists is false for a name that Docker does not know.
func (c Container) Exists() bool { return c.Status != Missing }

// Stopped reports that nothing of the container runs.
func (c Container) Stopped() bool {
	return slices.Contains([]string{Missing, "created", "exited", "dead"}, c.Status)
}

// Completed reports a container that ended well.
func (c Container) Completed() bool { return c.Status == "exited" && c.ExitCode == 0 }

// Condition is Good for a running container that passes its health check, if it has one.
func (c Container) Condition() Condition {
	switch {
	case c.Status != "running" || c.Health == "unhealthy":
		return Bad
	case c.Health == "starting":
		return Pending
	}
	return Good
}

// Run is identified by its start time.
func (c Container) Run() Run {
	run := Run{Name: c.Name, Restarts: c.Restarts}
	if c.Status == "running" {
		run.ID, run.Since = c.started.Format(time.RFC3339Nano), c.started
	}
	return run
}

func (c Container) String() string {
	text := c.Name + ": " + c.Status
	switch {
	case !c.Exists():
		return c.Name + ": no such container"
	case c.Health != "":
		text += " (" + c.Health + ")"
	case c.Status == "exited" || c.Status == "restarting":
		text += fmt.Sprintf(", exit code %d", c.ExitCode)
	}
	if c.OOMKilled {
		text += ", killed for lack of memory"
	}
	if c.Error != "" {
		text += fmt.Sprintf(", error %q", c.Error)
	}
	return text + restarts(c.Restarts)
}
