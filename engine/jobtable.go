package engine

import (
	"slices"
	"sync"
	"time"
)

const (
	// jobMemory is how long this process remembers a job of its own after its end.
	jobMemory = time.Hour
	// placeMemory is how long it remembers where a job is. After that, the servers are asked.
	placeMemory = 7 * 24 * time.Hour
)

// jobTable holds the tasks that outlived their calls, and which servers keep the
// other jobs that this process has handed out.
type jobTable struct {
	mu      sync.Mutex
	tasks   map[jobKey][]*task
	servers map[jobKey][]string
}

// jobKey makes one caller's job id mean nothing to another. Jobs are not kept in seats, as they outlast sessions.
type jobKey struct{ subject, id string }

// jobOwner is a gateway caller's subject, or the name of a local caller.
type jobOwner struct{ subject, local string }

func (e *Engine) jobKey(id string) jobKey { return jobKey{e.subject(), id} }

func (e *Engine) jobOwner(caller string) jobOwner {
	if e.user != nil {
		return jobOwner{subject: e.user.Subject}
	}
	return jobOwner{local: caller}
}

func (j *jobTable) add(id jobKey, t *task) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.tasks == nil {
		j.tasks = map[jobKey][]*task{}
	}
	j.tasks[id] = append(j.tasks[id], t)
	go func() {
		<-t.done
		time.AfterFunc(jobMemory, func() { j.forget(id, t) })
	}()
}

func (j *jobTable) forget(id jobKey, t *task) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.tasks[id] = slices.DeleteFunc(j.tasks[id], func(other *task) bool { return other == t }); len(j.tasks[id]) == 0 {
		delete(j.tasks, id)
	}
	t.stdout.Finish().Discard()
	t.stderr.Finish().Discard()
}

// on returns a caller's tasks on a server, by job id.
func (j *jobTable) on(server string, owner jobOwner) map[string]*task {
	j.mu.Lock()
	defer j.mu.Unlock()
	found := map[string]*task{}
	for key, tasks := range j.tasks {
		for _, t := range tasks {
			if t.server == server && t.owner == owner {
				found[key.id] = t
			}
		}
	}
	return found
}

// note remembers where a job is, so that asking for it by id dials no other server.
func (j *jobTable) note(id jobKey, server string) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.servers == nil {
		j.servers = map[jobKey][]string{}
	}
	if j.servers[id] == nil {
		time.AfterFunc(placeMemory, func() {
			j.mu.Lock()
			defer j.mu.Unlock()
			delete(j.servers, id)
		})
	}
	if !slices.Contains(j.servers[id], server) {
		j.servers[id] = append(j.servers[id], server)
	}
}

// find returns the servers that are known to have a job, and whether every one
// of them has it as a task of the caller's, of which its host knows no more.
func (j *jobTable) find(id jobKey, owner jobOwner) (servers []string, local bool) {
	j.mu.Lock()
	defer j.mu.Unlock()
	tasks := j.tasks[id]
	return slices.Clone(j.servers[id]), len(tasks) > 0 && len(tasks) == len(j.servers[id]) && tasks[0].owner == owner &&
		!slices.ContainsFunc(tasks, (*task).leftToHost)
}

func (j *jobTable) cancelAll() {
	j.mu.Lock()
	defer j.mu.Unlock()
	for _, tasks := range j.tasks {
		for _, t := range tasks {
			t.cancel(errStopped)
		}
	}
}
