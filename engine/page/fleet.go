package page

import (
	"encoding/json"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"postern/engine/registry"
	"postern/engine/result"
)

const (
	// serversPerPage is also the most that the page offers to dial with one press.
	serversPerPage = 48
	checkupMemory  = 24 * time.Hour
)

// checkup is a server's health when the visitor last asked.
type checkup struct {
	Time    time.Time
	State   string
	Checks  []struct{ Check, Result, Summary string } // from the health tool's fields
	Reasons []result.Reason
}

type serverCard struct {
	*registry.Server
	Connection string
	Locked     bool
	Health     *checkup
}

type fleetView struct {
	Query, Names         string
	Total                int
	Servers              []serverCard
	Notices              []string
	Here, Previous, Next string
	MayCheck, MayRun     bool
}

func showFleet(v *visit) error {
	reg, notices, err := v.engine.Registry()
	if err != nil {
		return err
	}
	view := fleetView{Query: strings.TrimSpace(v.r.FormValue("q")), Notices: notices, MayCheck: v.has("health"), MayRun: v.mayRun()}
	servers := slices.DeleteFunc(slices.Clone(reg.Sorted()), func(s *registry.Server) bool { return !described(s, view.Query) })
	view.Total = len(servers)

	from, _ := strconv.Atoi(v.r.FormValue("from")) // anything else is the start
	from = max(0, min(from, len(servers)-1))
	to := min(from+serversPerPage, len(servers))
	address := func(from int) string {
		return "/fleet?" + url.Values{"q": {view.Query}, "from": {strconv.Itoa(from)}}.Encode()
	}
	view.Here = address(from)
	if from > 0 {
		view.Previous = address(max(0, from-serversPerPage))
	}
	if to < len(servers) {
		view.Next = address(to)
	}

	locked, err := v.engine.Locked(servers[from:to])
	if err != nil {
		return err
	}
	var names []string
	for _, server := range servers[from:to] {
		card := serverCard{Server: server, Connection: v.engine.Connection(server.Name), Locked: slices.Contains(locked, server.Name)}
		if _, err := v.recall("health/"+server.Name, &card.Health); err != nil {
			return err
		}
		view.Servers, names = append(view.Servers, card), append(names, server.Name)
	}
	view.Names = strings.Join(names, ",")
	return v.show("fleet", "Fleet", view)
}

// described reports whether each word of a query is a part of something that names or classes the server.
func described(s *registry.Server, query string) bool {
	text := strings.ToLower(strings.Join(slices.Concat([]string{s.Name, s.Host, s.Tier, s.Policy}, s.Aliases, s.Tags), " "))
	return !slices.ContainsFunc(strings.Fields(strings.ToLower(query)), func(word string) bool { return !strings.Contains(text, word) })
}

func checkFleet(v *visit) error {
	report, err := v.report(v.r.Context(), "health", arguments{"server": v.r.PostFormValue("server")})
	if err != nil {
		return err
	}
	for _, answer := range report.Answers {
		found := checkup{Time: time.Now(), State: string(answer.Status), Reasons: answer.Reasons}
		if len(answer.Fields) > 0 {
			if err := json.Unmarshal(answer.Fields, &found); err != nil {
				return err
			}
			found.State, found.Reasons = "unhealthy", nil
			if answer.Status == result.OK {
				found.State = "healthy"
			}
		}
		for _, server := range answer.Servers {
			if err := v.remember("health/"+server, found, checkupMemory); err != nil {
				return err
			}
		}
	}
	return v.redirect(v.r.URL.RequestURI())
}
