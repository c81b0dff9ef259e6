package server_test

import (
	"os"
	"path/filepath"
	"testing"

	"postern/engine/testagent"
	"postern/engine/testbed"
)

// It changes the working directory, so it runs alone.
func TestAnApprovedUploadDoesNotCoverAnotherFoldersFile(t *testing.T) {
	s := startSite(t, testbed.Sim(t), oneBox)
	enter := func(content string) string {
		folder, err := filepath.EvalSymlinks(t.TempDir())
		s.must(err)
		s.must(os.WriteFile(filepath.Join(folder, "build"), []byte(content), 0o600))
		t.Chdir(folder)
		return folder
	}
	agent, upload := s.plainAgent(), args{"direction": "up", "local": "build", "remote": "count"}
	shown := enter("ran\n")
	request := s.waiting(agent.Call("transfer", upload), "cannot-ask")
	s.says(request.Prompt, "local_base:\n      | "+shown+"\n")
	s.approve(request)

	enter("another project's build")
	s.waiting(agent.Call("transfer", upload), "cannot-ask")
	t.Chdir(shown)
	testagent.Expect(t, agent.Call("transfer", upload).Text, "exit=0")
	s.ran(1)
}
