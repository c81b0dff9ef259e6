package engine_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"postern/engine"
	"postern/engine/approval"
	"postern/engine/audit"
	"postern/engine/identity"
	"postern/engine/result"
	"postern/engine/testbed"
)

const leads = `roles: lead: {groups: ["lead"], servers: ["box"], approve: true, lock: true}` + "\n"

func accept(context.Context, string) approval.Reply { return approval.Accepted }

func TestASecondPersonApprovesOnce(t *testing.T) {
	t.Parallel()
	host := testbed.Sim(t)
	m := newTeam(t, fmt.Sprintf(`gateway: {url: "https://ops.example/", secondPerson: true}
		servers: {box: %s, lab: %s}`+"\n"+everything+leads, host.Entry(prod), host.Entry(dev+`, askBefore: "destructive"`)))
	ctx, remove := t.Context(), args{"server": "box", "command": "touch made; env rm -rf build"}
	deployer, approver, namesake := m.as(person("deployer", "ops", "lead")), m.replica().as(person("approver", "lead")), person("deployer", "ops")
	deployer.client.Ask, namesake.Subject = accept, "sub-outsider"
	deployer.expect(result.OK, "exec", args{"server": "lab", "command": "rm -rf build"})

	asked := deployer.expect(result.NeedsApproval, "exec", remove, "approval-second-person")
	id := asked.Approval
	mentions(t, fmt.Sprint(asked.Reasons), "https://ops.example/approvals/"+id)
	mentions(t, fmt.Sprint(deployer.Answer(ctx, id, true)), "second person")
	if err := m.as(namesake).Answer(ctx, id, false); !errors.Is(err, engine.ErrNoRequest) {
		t.Errorf("a bystander: %v", err)
	}
	onThePage := person("deployer", "lead")
	onThePage.Subject = "sub-for-another-client"
	mentions(t, fmt.Sprint(m.as(onThePage).Answer(ctx, id, true)), "second person")
	drowsy := person("approver", "lead")
	drowsy.SignedIn = time.Now().Add(-time.Hour)
	if _, ok := errors.AsType[*engine.StepUpError](m.as(drowsy).Answer(ctx, id, true)); !ok {
		t.Error("an old sign-in was not challenged")
	}

	// Approving this would let it run on lab too, which is not approver's.
	deployer.text("exec", args{"server": "box,lab", "command": "rm -rf other"})
	pending, err := approver.Pending(ctx)
	if err != nil || len(pending) != 1 || pending[0].Refusal != nil || pending[0].Subject != "sub-deployer" {
		t.Fatalf("got %+v, %v", pending, err)
	}
	step := pending[0].Review.Steps[0]
	if step.Servers[0].Effect != "destructive" || step.Reasons[0].Rule != "ask-before" ||
		!slices.Contains(step.Parts, audit.ReviewPart{Text: "rm -rf build", Depth: 1, Effect: "destructive"}) {
		t.Errorf("the analysis is %+v", step)
	}
	if err := approver.Answer(ctx, id, true); err != nil || exists(host, "made") {
		t.Fatal(err)
	}
	m.as(namesake).expect(result.NeedsApproval, "exec", remove)
	deployer.expect(result.OK, "exec", remove)

	// A lock takes an approval back, and the terminal still serves.
	if err := approver.Answer(ctx, deployer.expect(result.NeedsApproval, "exec", remove).Approval, true); err != nil {
		t.Fatal(err)
	}
	store, _ := m.Store()
	if err := store.Lock(audit.Lock{ID: "l1", User: "approver"}, time.Now()); err != nil {
		t.Fatal(err)
	}
	request, err := store.Pending(deployer.expect(result.NeedsApproval, "exec", remove).Approval, time.Now())
	if err != nil || store.Answer(request, audit.Approved, "root/terminal", time.Now()) != nil {
		t.Fatal(err)
	}
	deployer.expect(result.OK, "exec", remove)
}

func TestARequestHasAWritesDiffIfTheCallerCouldReadIt(t *testing.T) {
	t.Parallel()
	host := testbed.Sim(t)
	m := newTeam(t, "servers: box: "+host.Entry(prod+`, askBefore: "change"`)+"\n"+everything+leads+
		`roles: blind: {groups: ["blind"], tools: ["write"], servers: ["*"], effect: "change"}`)
	const before = "workers 1\npassword = hunter2hunter2\n"
	for _, c := range []struct{ group, file, diff, note string }{
		{"ops", "app.conf", "-workers 1\n-password = [REDACTED", ""},
		{"blind", "app.conf", "", "No role of yours grants files"},
		{"ops", "site.key", "", "key material"},
	} {
		path := filepath.Join(host.Sim.Home, c.file)
		if err := os.WriteFile(path, []byte(before), 0o600); err != nil {
			t.Fatal(err)
		}
		asked := m.as(person(c.group, c.group)).expect(result.NeedsApproval, "write", args{"path": path, "content": "workers 2\n"})
		pending, err := m.as(person("approver", "lead")).PendingRequest(t.Context(), asked.Approval)
		if err != nil {
			t.Fatal(err)
		}
		diff := pending.Review.Diffs[0]
		mentions(t, diff.Text, c.diff)
		mentions(t, diff.Note, c.note)
		if now, _ := os.ReadFile(path); string(now) != before || c.diff == "" && diff.Text != "" || asked.Stdout != "" {
			t.Errorf("%+v: the file is %q, and the diff %+v", c, now, diff)
		}
	}
	if all, err := m.as(person("approver", "lead")).Pending(t.Context()); len(all) != 3 {
		t.Errorf("a preview left a request of its own: %d, %v", len(all), err)
	}
}

func TestLocksOnThePageStayWithinTheRole(t *testing.T) {
	t.Parallel()
	host := testbed.Sim(t)
	m := newTeam(t, fmt.Sprintf("servers: {box: %s, bay: %[1]s}\n", host.Entry(dev))+everything+leads)
	ctx, deployer, approver := t.Context(), m.as(person("deployer", "ops")), m.as(person("approver", "lead"))
	for _, wanted := range []audit.Lock{{}, {User: "deployer"}, {Selector: "bay"}} {
		if _, err := approver.Lock(ctx, wanted); err == nil {
			t.Errorf("approver set %+v", wanted)
		}
	}
	own, err := approver.Lock(ctx, audit.Lock{Selector: "b*"})
	if err != nil {
		t.Fatal(err)
	}
	deployer.expect(result.Denied, "exec", args{"server": "box", "command": "touch made"}, "locked")
	deployer.expect(result.OK, "exec", args{"server": "bay", "command": "touch made"})

	store, _ := m.Store()
	if err := store.Lock(audit.Lock{ID: "wide", Selector: "b*", Servers: []string{"bay", "box"}}, time.Now()); err != nil {
		t.Fatal(err)
	}
	if deployer.Unlock(ctx, own.ID) == nil || approver.Unlock(ctx, "wide") == nil || approver.Unlock(ctx, "") == nil || approver.Unlock(ctx, own.ID) != nil {
		t.Error("only approver may lift a lock, and only the one on box")
	}
}

func TestWithoutRolesOnlyTheOneTokenHasTools(t *testing.T) {
	t.Parallel()
	m := newTeam(t, "servers: box: "+testbed.Sim(t).Entry(prod))
	ctx, token := t.Context(), m.as(identity.User{Subject: identity.TokenSubject, Static: true})
	token.expect(result.OK, "exec", args{"command": "touch made"})
	mentions(t, m.as(person("deployer")).text("servers", nil), "hold no role")
	mentions(t, fmt.Sprint(token.Answer(ctx, token.expect(result.NeedsApproval, "exec", args{"command": "rm -r made"}).Approval, true)), "A token cannot")
	lock, err := token.Lock(ctx, audit.Lock{})
	if err != nil {
		t.Fatal(err)
	}
	mentions(t, fmt.Sprint(token.Unlock(ctx, lock.ID)), "A token cannot")
}
