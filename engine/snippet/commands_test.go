package snippet

import (
	"strings"
	"testing"
)

var redisCases = cases{
	"":         {``, `PING`, `info memory`, `CONFIG GET maxmemory`, `client list`, `get flushall`, `sort ids by w:* limit 0 5`, `acl log 5`, `SENTINEL replicas main`},
	"changes":  {`set a 1`, `config set a 1`, `config`, `slowlog reset`, `acl log RESET`, `sort ids STORE out`, `sort ids "\x73tore" out`, `getex a`, `client kill id 1`, `bgsave`, `unheard`},
	"destroys": {`FLUSHALL`, `del a`, `shutdown nosave`, `cluster reset`, `replicaof no one`},
	"hidden":   {`eval x 0`, `debug sleep 9`, `module load x`, `"\x64el" a`, `3 del a`, `config|get a`},
}

func TestRedis(t *testing.T) {
	t.Parallel()
	redisCases.check(t, "redis")
	cases{"destroys": {"ping\nflushdb\n"}}.check(t, "redis")
	for want, commands := range redisCases {
		for _, command := range commands {
			if got := summary(ExamineWords("redis", strings.Fields(command))); got != want {
				t.Errorf("%q: got %q, want %q", command, got, want)
			}
		}
	}
}

var vtyshCases = cases{
	"":         {`show ip bgp summary`, `sh ip ro`, `do sho run`, "terminal length 0\nshow version\nexit", `show bgp regexp _1|2$`, `show run | include a|b`, `wr t`, `! note`},
	"changes":  {`conf t`, "show version\nconfigure", `write memory`, `wr`, `s`, `sh`, `ping example.com`, `output file x`, `clear bgp * soft in`, `show mgmt datastore-contents f x json`},
	"destroys": {`clear ip bgp *`, `shutdown`, `neighbor a shut`, `no router bgp`},
	"hidden":   {`start-shell`, `show run | sh`, "show run\rconf t"},
}

func TestRouting(t *testing.T) {
	t.Parallel()
	vtyshCases.check(t, "vtysh")
	cases{
		"":         {`show protocols all`, `s r`, `configure check`},
		"changes":  {`configure`, "show status\nenable a", `reload a`},
		"destroys": {`down`, `disable a`, `restart a`},
	}.check(t, "bird")
	if got := summary(ExamineWords("bird", []string{"show", "status\ndown"})); got != "destroys" {
		t.Errorf("got %q", got)
	}
}

var jqCases = cases{
	"":                         {`.`, `.items[] | select(.env == "env") | {env: .spec.env, include: 1}`, `"\(.a) import \"x\""`, `$env`},
	"reads:/proc/self/environ": {`env`, `env.HOME`, `$ENV.HOME`, `"\(env)"`},
	"hidden":                   {`import "key" as $k {search: "/root"}; $k`, "# c\ninclude \"x\"; .", `module {}; include"x"; .`},
}

func TestFilters(t *testing.T) {
	t.Parallel()
	jqCases.check(t, "jq")
	jqCases.check(t, "yq")
	cases{"": {`.system.load`, `.a = 1`}, "hidden": {`load("x")`, `load_str ("x")`, `eval(.a)`, `system("id")`}}.check(t, "yq")
	cases{"": {`2 3 + p`, `1 2 !<a`}, "hidden": {`!id`, `[!id]x`, `?`}}.check(t, "dc")
}

var mongoCases = cases{
	"": {
		`show dbs`, "use app\ndb.stats()", `rs.status().ok`, `printjson(db.serverStatus().connections);`, `db.adminCommand('ping')`, `db.runCommand({ "ping": 1 })`,
		"db.getSiblingDB('a').orders\n  .find({at: {$gt: new Date('2020-01-01')}, n: [-1.5, null]})\n  .limit(5)", `db.t.aggregate([{$group: {_id: "$out"}},])`,
	},
	"changes":  {`db.t.insertOne({a: 1})`, `db.stats(); rs.initiate()`},
	"destroys": {`db.dropDatabase()`, `db.t.deleteMany({})`, `db.t.aggregate([{"$out": "u"}])`},
	"hidden": {
		`require("fs")`, `db.adminCommand({shutdown: 1})`, `db.t.find({$where: "1"})`, `db.t.find().toArray().find(db.dropDatabase)`, `db["dropDatabase"]()`,
		`db.t.aggregate([{"\x24out": "u"}])`, "db.stats()\n(1)", "db.t.drop`x`", `use a; db.dropDatabase()`, `db.t.find(` + strings.Repeat("[", 200),
	},
}

func TestMongo(t *testing.T) {
	t.Parallel()
	mongoCases.check(t, "mongo")
}

func TestOpenWordsReadOnlyIfNoEndingCouldChangeThat(t *testing.T) {
	t.Parallel()
	for start, reads := range map[string]bool{"get": true, "config get": true, "": false, "config": false, "sort ids": false, "acl log": false, "del": false} {
		if got := ExamineOpenWords("redis", strings.Fields(start)); (len(got) == 0) != reads {
			t.Errorf("%q: got %+v", start, got)
		}
	}
	if len(ExamineOpenWords("bird", []string{"show"})) == 0 {
		t.Error("a word given to birdc can hold a newline and another command")
	}
}
