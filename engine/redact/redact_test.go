package redact

import (
	"crypto/ed25519"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/crypto/ssh"
)

// noise is repeatable base64. Tokens are put together from it so that none stands in the source.
func noise(n int) string {
	data := make([]byte, n)
	_, _ = rand.NewChaCha8([32]byte{byte(n)}).Read(data)
	return strings.NewReplacer("+", "q", "/", "Z").Replace(base64.StdEncoding.EncodeToString(data))[:n]
}

func block(label string) string {
	data, _ := base64.StdEncoding.DecodeString(noise(280))
	return string(pem.EncodeToMemory(&pem.Block{Type: label, Bytes: data}))
}

// In each sample, «» enclose what must be masked, and nothing else may be.
func samples() []string {
	Remember("correct horse $taple")
	secretLines := func(text string) string {
		return regexp.MustCompile(`(?m)^[\w+/=]+$`).ReplaceAllString(text, "«$0»")
	}
	key := secretLines(block("RSA PRIVATE KEY"))
	keyLines := strings.SplitAfter(key, "\n")
	public, private, _ := ed25519.GenerateKey(rand.NewChaCha8([32]byte{}))
	openssh, _ := ssh.MarshalPrivateKey(private, "")
	sshPublic, _ := ssh.NewPublicKey(public)
	return []string{
		"DB_PASSWORD=«hunter2»\nDB_HOST=db\nexport API_KEY=«abc123def»\r\nAPP_SECRET=\"«two words»\" # note\n",
		"  password: «two words»  # note\n  user: app\n  - MYSQL_ROOT_PASSWORD=«s3cret»\n",
		"app/.env:3:SMTP_PASS=«a b»\n12\tclient_secret = «abcdefgh»\n",
		"PGPASSWORD=«x1» PGUSER=app\x00TOKEN=«abcdefg»\x00HOME=/root\x00",
		`{"user":"app","password":"«a\"b»","accessToken": "«abcdefgh»","note":"password"}`,
		`["POSTGRES_PASSWORD=«pw»","EMPTY_PASSWORD=","PATH=/bin"] {"log":"{\"password\":\"«pw»\"}"}`,
		"level=info password=«hunter2» user=app\nGET /cb?access_token=«abcdef123»&state=1 HTTP/1.1\n",
		"Server=db;Pwd=«abc»;Database=x\n<password>«abc»</password>\ndefine('DB_PASSWORD', '«abc»');\n'secret' => '«abcdefg»',\n",
		"requirepass «abc»\nrun --password «abc» --token=«abcdefg» --verbose\nALTER ROLE a PASSWORD '«abc»'; CREATE USER b IDENTIFIED BY '«abc»';\n",
		"[Interface]\nPrivateKey = «" + noise(43) + "=»\nPublicKey = " + noise(43) + "=\n",
		"postgres://app:«p@ss:w»@db:5432/app redis://:«pw»@cache https://example.com:8443/a@b ssh://git@host\n",
		"> Authorization: Basic «YTpiYzEyMw==»\ncurl -H 'authorization: Bearer «abc.def»' x\n",
		"id «AKIA" + "IOSFODNN7EXAMPLE», «ghp_" + noise(36) + "». «glpat-" + noise(26) + "» (tskey «tskey-auth-" + noise(30) + "»)\n",
		"«xoxb-" + "1234567890-1234567890-" + noise(24) + "» «sk_live_" + noise(24) + "» «eyJ" + noise(30) + ".eyJ" + noise(41) + "." + noise(43) + "»\n",
		"mysqldump -u root -p«s3cret» app | gzip\nmysql -p'«a b»' -e x\nredis-cli -n 2 -a «abc» ping\ncurl -su x -u me:«abc» localhost\n",
		"mysql -u root -p app; mkdir -pv x\nls /var/lib/mysql/ -pl\ndocker run --name mysql -p3306:3306 x\ncurl -u me localhost:80\n",
		"sudo said «correct horse $taple» twice: «correct horse $taple»",
		"JWT_SECRET_PROD=«abcdef1234»\nSTRIPE_KEY=\"«abcdef1234567890»\"\nDB_PASSWORD2=«hunter2hunter»\nSMTP_PW=«abc123xyz»\n",
		`{"auths":{"r":{"auth": "«dXNlcjpwYXNzd29yZA==»"}}} _auth=«dXNlcjpwYXNzd29yZA==» auth: required`,
		"postgres://app:«Ab3/x+Y/z=»@db/app http://host:8080/users/a@b\n<password>«two words»</password>\n",
		"Private-Lines: 2\n«" + noise(64) + "»\n«" + noise(32) + "»\n",
		"root:$6$«rounds=5000$" + noise(16) + "$" + noise(86) + "»:19000:0:::\nann:!$y$«j9T$" + noise(22) + "$" + noise(43) + "»:1\nbin:*:1\n",
		"a:$1$«salt$" + noise(22) + "»\nb:$apr1$«" + noise(8) + "$" + noise(21) + ".»\nc:$5$«s$" + noise(43) + "»\nd:{SHA}«" + noise(27) + "=»\n",
		"1,$2b$«12$" + noise(53) + "»,app\n- users=me:$$2y$$«05$$" + noise(53) + "»\nusermod -p \\$6\\$«s\\$" + noise(86) + "» me\n",
		`{"h":"$argon2id$«v=19$m=65536,t=3,p=4$` + noise(22) + "$" + noise(43) + `»\nnext"} $P$«` + noise(31) + "»\n",
		"pbkdf2_sha256$«600000$" + noise(22) + "$" + noise(43) + "=» {SSHA}«" + noise(32) + "»\n",
		"app\tSCRAM-SHA-256$«4096:" + noise(22) + "==$" + noise(43) + "=:" + noise(43) + "=»\nold\tmd5«" + strings.Repeat("a1", 16) + "»\n",
		"| root | *«" + strings.Repeat("A1", 20) + "» |\nUSING '*«" + strings.Repeat("0F", 20) + "»'\n0x24412430«" + strings.Repeat("3A", 65) + "»\n",
		"before\n" + key + "after\n",
		secretLines(string(pem.EncodeToMemory(openssh))),
		strings.ReplaceAll(key, "\n", "\r\n"),
		`{"pem": "` + strings.ReplaceAll(key, "\n", `\n`) + `"}`,
		"tls: |\n    " + strings.ReplaceAll(key, "\n", "\n    ") + "next: 1\n",
		"line: " + strings.ReplaceAll(key, "\n", " ") + "\n",
		strings.Join(keyLines[:3], ""),
		strings.Join(keyLines[2:4], ""),
		strings.Join(keyLines[3:], ""),

		fmt.Sprintf("%x  file\ncommit %.20[1]x\nid 123e4567-e89b-12d3-a456-426614174000\n", sha256.Sum256(nil)),
		fmt.Sprintf("%.20x *file\n* %.20[1]x\n*%.20[1]x\n*%[1]X\n2*%.20[1]X\nmd5:%.16[1]x md5sum=%.16[1]x md5%[1]x\n", sha256.Sum256(nil)),
		"awk '{print $1$2$5$6}' $1$dir/a/long/path/to/some/file/somewhere $y$x\nhost all all ::1 scram-sha-256 # and md5 for the rest of them\n",
		string(ssh.MarshalAuthorizedKey(sshPublic)) + block("CERTIFICATE") + block("PUBLIC KEY"),
		strings.SplitAfterN(block("CERTIFICATE"), "\n", 2)[1],
		"a.pem:-----BEGIN PRIVATE KEY-----\nb.pem:-----BEGIN PRIVATE KEY-----\ndone\n",
		"PWD=/srv\nOLDPWD=/\npasswd: files systemd\n/etc/passwd:root:x:0:0\n%sudo ALL=NOPASSWD: ALL\nPasswordAuthentication no\n",
		"Failed password for root from 10.0.0.1\nerror: invalid token: expired\nAccess denied (using password: YES)\n",
		"password: ${DB_PASSWORD}\nsecret: false\nPASSWORD_FILE=/run/secrets/db\nprivate_key: /etc/ssl/a.key\nmax_token=100\npassword=\nkey: value\n",
		"AUTH <username> <password>.\nGPG_KEY=A035C8C19219BA82\nSECRET_NAME=db-creds-v2\nTOKEN_TTL=3600seconds\nPASSWORD_MIN_LENGTH=8\nSORT_KEY=name\n",
		"proxy_pass http://app;\npass=12 fail=0\nif password == other:\nmysql --password --host db\npassword=[REDACTED:password]\n",
	}
}

var (
	marked = regexp.MustCompile(`«[^»]*»`)
	masks  = regexp.MustCompile(`\[REDACTED:[a-z0-9-]+\]`)
	unmark = strings.NewReplacer("«", "", "»", "")
)

func TestSecretsAndOnlySecretsAreMaskedHoweverTheStreamIsSplit(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for _, sample := range samples() {
		text, want := unmark.Replace(sample), masks.ReplaceAllString(marked.ReplaceAllString(sample, "#"), "#")
		whole := String(text)
		if got := masks.ReplaceAllString(whole, "#"); got != want {
			t.Errorf("got  %q\nwant %q", got, want)
			continue
		}
		if again := String(whole); again != whole {
			t.Errorf("masking twice changes %q to %q", whole, again)
		}
		for _, longest := range []int{1, 3, 10, 10, 50, 50, 200} {
			var got strings.Builder
			w := NewWriter(&got)
			for rest := []byte(text); len(rest) > 0; {
				n, _ := w.Write(rest[:1+random.IntN(min(longest, len(rest)))])
				rest = rest[n:]
			}
			if w.Close(); got.String() != whole {
				t.Errorf("in pieces of up to %d bytes:\ngot  %q\nwant %q", longest, got.String(), whole)
				break
			}
		}
	}
}

func TestASecretInsideAVeryLongLineIsMasked(t *testing.T) {
	filler := strings.Repeat(`{"key":1},`, 20000)
	text := filler + `{"password":"hunter2"},` + filler
	var got strings.Builder
	w := NewWriter(&got)
	for rest := []byte(text); len(rest) > 0; {
		n, _ := w.Write(rest[:min(len(rest), 20001)])
		if rest = rest[n:]; w.Held() > 2*longestSecret {
			t.Fatalf("%d bytes are held", w.Held())
		}
	}
	if w.Close(); got.String() != strings.Replace(text, "hunter2", "[REDACTED:password]", 1) {
		t.Error("the line was not passed on with just its secret masked")
	}
}

func TestOnlyAPossibleSecretIsHeldBack(t *testing.T) {
	var got strings.Builder
	w := NewWriter(&got)
	fmt.Fprint(w, "done\nstep 2 of 3, password=hun")
	if got.String() != "done\nstep 2 of 3, " || w.Held() != len("password=hun") {
		t.Errorf("wrote %q, holding %d", got.String(), w.Held())
	}
}

func TestJSONStaysValid(t *testing.T) {
	got, changed := JSON([]byte(`{"stdin":"a\nTOKEN=abcdefg\n","args":["--password","pw","x"],"password":"p","n":1,"q":"\""}`))
	want := `{"stdin":"a\nTOKEN=[REDACTED:token]\n","args":["--password","[REDACTED:password]","x"],"password":"[REDACTED:password]","n":1,"q":"\""}`
	if string(got) != want || !changed {
		t.Errorf("got %s", got)
	}
	if got, changed := JSON([]byte(`{"command":"ls"}`)); changed || string(got) != `{"command":"ls"}` {
		t.Errorf("got %s", got)
	}
}

func TestHasMask(t *testing.T) {
	for text, want := range map[string]bool{"a=[REDACTED:password]": true, `s/\\[REDACTED:jwt\\]/`: true, "[REDACTED]": false, "REDACTED: yes": false} {
		if HasMask([]byte(text)) != want {
			t.Errorf("%s: want %v", text, want)
		}
	}
}

// A new release of the patterns must not bring one that cannot be compiled.
func TestEveryKeywordCanBeFollowedUp(t *testing.T) {
	list := tokenKeywords()
	for _, k := range list {
		if text := k.text + "!"; String(text + " " + k.text + strings.Repeat(".", 40))[:len(text)] != text {
			t.Errorf("the bare keyword %q was masked", k.text)
		}
	}
	if len(list) < 100 {
		t.Errorf("only %d token keywords were loaded", len(list))
	}
}

func FuzzWriter(f *testing.F) {
	for _, sample := range samples() {
		f.Add(unmark.Replace(sample), uint8(7))
	}
	f.Fuzz(func(t *testing.T, text string, size uint8) {
		var got strings.Builder
		w := NewWriter(&got)
		for rest := []byte(text); len(rest) > 0; {
			n, _ := w.Write(rest[:min(len(rest), int(size)+1)])
			rest = rest[n:]
		}
		if w.Close(); w.Masks() == 0 && got.String() != text || strings.Count(got.String(), "\n") != strings.Count(text, "\n") {
			t.Errorf("%q became %q with %d masks", text, got.String(), w.Masks())
		}
	})
}

func BenchmarkLog(b *testing.B) {
	text := strings.Repeat("2027-01-02T11:30:06Z web-1 app[854]: GET /orders/42 200 12ms accept=*/* total=$15.20 commit=9fceb02d0ae598e95dc9\n", 5000)
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		String(text)
	}
}

func FuzzJSONStaysValid(f *testing.F) {
	f.Add(`{"password": "a\"b\\", "args": ["--token", "x"], "n": [1, "\u00e9"]}`)
	f.Fuzz(func(t *testing.T, text string) {
		if !json.Valid([]byte(text)) {
			return
		}
		if masked, changed := JSON([]byte(text)); !json.Valid(masked) || changed == (string(masked) == text) {
			t.Errorf("got %q, %v", masked, changed)
		}
	})
}
