package workload

import "testing"

func FuzzEachNameGetsItsOwnContainer(f *testing.F) {
	f.Add(`{"Name":"/api","State":{"Status":"running","Health":{"Status":"healthy","Log":[{"Output":"ok"}]}}}` + "\nError: No such container: db\n")
	f.Fuzz(func(t *testing.T, said string) {
		if got := ParseContainers([]string{"api", "db"}, said); got != nil && (len(got) != 2 || got[0].Name != "api" || got[1].Name != "db") {
			t.Errorf("got %+v", got)
		}
	})
}

func FuzzAUnitIsNotAlteredByTheOneBefore(f *testing.F) {
	f.Add("Id=a.service\nActiveState=active\nNRestarts=3\nResult=success")
	f.Fuzz(func(t *testing.T, before string) {
		ParseFailedUnits(before)
		units := ParseUnits(before + "\n\nId=b.service\nActiveState=failed\n")
		if last := units[len(units)-1]; last.Name != "b.service" || last.Active != "failed" || last.Restarts != 0 || last.Result != "" {
			t.Errorf("got %+v", last)
		}
	})
}
