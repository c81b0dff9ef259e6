//go:build real

package engine_test

import (
	"fmt"
	"sync"
	"testing"

	"postern/engine/result"
	"postern/engine/testbed"
)

// sshd starts to drop connections at ten pending logins, however many callers they are for.
func TestRealManyCallersLogInAtOnce(t *testing.T) {
	t.Parallel()
	m := newTeam(t, "limits: connectSeconds: 40\nservers: box: "+testbed.OpenSSH(t).Entry(dev)+"\n"+everything)
	var calls sync.WaitGroup
	for i := range 40 {
		caller := m.as(person(fmt.Sprint("user", i), "ops"))
		calls.Go(func() { caller.expect(result.OK, "inspect", args{"command": "true"}) })
	}
	calls.Wait()
}
