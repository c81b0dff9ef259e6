package workload

import (
	"testing"
	"time"
)

func TestAFreshRestartIsNotHealthy(t *testing.T) {
	unit := ParseUnits("Id=app.service\nLoadState=loaded\nActiveState=active\nSubState=running\nNRestarts=4\nMainPID=7\n" +
		"ActiveEnterTimestamp=Sat 2027-01-02 11:00:00 UTC\n")[0]
	started := time.Date(2027, 1, 2, 11, 0, 0, 0, time.UTC)
	for age, want := range map[time.Duration]Condition{time.Second: Bad, time.Minute: Good} {
		if got, text := Assess(unit, started.Add(age)); got != want {
			t.Errorf("after %v: got %v (%s), want %v", age, got, text, want)
		}
	}
}

func TestUnitsThatControlTheHost(t *testing.T) {
	for properties, want := range map[string]string{
		"SuccessAction=none\nRequires=sysinit.target system.slice\nWants=sleep.service": "",
		"SuccessAction=poweroff-force":          "SuccessAction=poweroff-force",
		"Wants=network.target reboot.target":    "Wants=reboot.target",
		"OnFailure=systemd-soft-reboot.service": "OnFailure=systemd-soft-reboot.service",
	} {
		if got := ParseUnits("Id=a.service\n" + properties)[0].ControlsHost(); got != want {
			t.Errorf("%q: got %q, want %q", properties, got, want)
		}
	}
}

func TestContainersAreMatchedToTheirNames(t *testing.T) {
	const api = `{"Name":"/api","State":{"Status":"running","Health":null},"Labels":null}` + "\n"
	got := ParseContainers([]string{"gone", "api", "db", "db41f0a2c9e7"}, api+api+api+"Error response from daemon: No such container: gone\n")
	for i, want := range []string{"gone: no such container", "api: running", "db: no such container", "api: running"} {
		if got[i].String() != want {
			t.Errorf("container %d is %q, want %q", i, got[i], want)
		}
	}
	if got := ParseContainers([]string{"api"}, "Cannot connect to the Docker daemon\n"); got != nil {
		t.Errorf("a daemon that is down gave %v", got)
	}
}
