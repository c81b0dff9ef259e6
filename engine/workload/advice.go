package workload

import "strings"

// Advice gives the next step for what systemctl or docker said when it failed, or is empty.
func Advice(said string) string {
	said = strings.ToLower(said)
	for _, known := range []struct{ phrases, advice string }{
		{"not been booted with systemd", "systemd does not run on this host"},
		{"permission denied while trying to connect", "the account may not use Docker; set sudo"},
		{"cannot connect to the docker daemon|failed to connect to the docker api", "the Docker daemon is not running"},
		{"interactive authentication required|access denied|must be root|must be superuser", "this needs root; set sudo"},
		{"no configuration file provided", "give the folder of the Compose file as cwd"},
		{"'compose' is not a docker command|unknown command: docker compose", "the host lacks Compose v2 (`docker compose`); use exec for docker-compose"},
	} {
		for phrase := range strings.SplitSeq(known.phrases, "|") {
			if strings.Contains(said, phrase) {
				return known.advice
			}
		}
	}
	return ""
}
