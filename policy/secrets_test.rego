package postern.secrets_test

import data.postern.fixture_test as fixture
import data.postern.secrets

test_exposed[name] if {
	some name, [facts, want] in {
		"a shadow file": [fixture.actions("cat /etc/shadow"), ["/etc/shadow"]],
		"a key but not its public half": [fixture.actions("cat .ssh/a .ssh/a.pub"), ["~/.ssh/a"]],
		"a wildcard over a known place": [fixture.actions("cat /etc/s*"), ["/etc/s*"]],
		"a whole home": [fixture.actions("grep -r x /root"), ["/root"]],
		"an encoded secret": [fixture.actions("base64 /srv/.env"), ["/srv/.env"]],
		"a listing": [fixture.actions("ls .ssh"), []],
	}
	exposed := secrets.exposed with input as facts
	[action.path | some action in exposed] == want
}
