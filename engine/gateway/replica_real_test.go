//go:build real

package gateway_test

import (
	"testing"

	"postern/engine/testagent"
	"postern/engine/testbed"
)

func TestRealAReissueAfterAReplicaIsKilledRunsNothing(t *testing.T) {
	t.Parallel()
	s, program, store := &site{T: t, host: testbed.Sim(t)}, testagent.Build(t), testbed.NewStore(t)
	registry := testbed.Registry(t, "servers: box: "+s.host.Entry(open))
	doomed := testagent.SpawnGateway(t, program, registry, t.TempDir(), "--store", store.URL(store.DatabasePort))
	survivor := testagent.SpawnGateway(t, program, registry, t.TempDir(), "--store", store.URL(store.DatabasePort))
	agent := survivor.Connect(testagent.Token, testagent.NewRevision)

	cut := doomed.Connect(testagent.Token, testagent.NewRevision)
	cut.SetHeader("Idempotency-Key", "a")
	expect(t, cut.Call("exec", count()).Text, "exit=0")
	agent.SetHeader("Idempotency-Key", "a")
	expect(t, agent.Call("exec", count()).Text, "exit=0", "nothing ran again")
	s.ran(1)

	doomed.Connect(testagent.Token, testagent.NewRevision).Begin("exec", held())
	s.awaitRuns(2)
	doomed.Kill()
	s.release()
	agent.SetHeader("Idempotency-Key", "")
	expect(t, agent.Call("exec", held()).Text, "may have run", "ran nothing")
	s.ran(2)
	expect(t, agent.Call("exec", held()).Text, "exit=0")
	s.ran(3)
	must(t, survivor.Stop())
}
