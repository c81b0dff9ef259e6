package link

import (
	"cmp"
	"crypto/hmac"
	"crypto/sha1"
	"encoding/base64"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/rogpeppe/go-internal/lockedfile"
	"golang.org/x/crypto/ssh"
	xknownhosts "golang.org/x/crypto/ssh/knownhosts"

	"postern/engine/sshconfig"
)

const (
	maxKnownHostsBytes = 256 << 20

	markerAuthority = "@cert-authority"
	markerRevoked   = "@revoked"
)

// knownHosts reads and extends known_hosts files. The library's reader gives up
// on a whole file over one bad line, where ssh goes on.
type knownHosts struct {
	files   fileCache[[]hostLine]
	writing sync.Mutex // spares goroutines a blocking wait for the file lock
}

// hostLine is a line of a known_hosts file, its key not yet parsed.
type hostLine struct {
	number     int
	marker     string
	patterns   []string
	salt, hash []byte // in place of patterns
	key        string
}

// knownKey is a line that applies to a host.
type knownKey struct {
	marker string
	key    ssh.PublicKey // nil if the line is damaged
	file   string
	line   int
}

func (k knownKey) place() string { return fmt.Sprintf("%s:%d", k.file, k.line) }

func parseKnownHosts(data []byte) []hostLine {
	var lines []hostLine
	number := 0
	for text := range strings.Lines(string(data)) {
		number++
		line, fields := hostLine{number: number}, strings.Fields(text)
		if len(fields) > 0 && strings.HasPrefix(fields[0], "@") {
			line.marker, fields = fields[0], fields[1:]
		}
		if len(fields) == 0 || strings.HasPrefix(fields[0], "#") {
			continue
		}
		if hashed, ok := strings.CutPrefix(fields[0], "|1|"); ok {
			salt, hash, _ := strings.Cut(hashed, "|")
			line.salt, _ = base64.StdEncoding.DecodeString(salt) // a damaged hash matches no host
			line.hash, _ = base64.StdEncoding.DecodeString(hash)
		} else {
			line.patterns = strings.Split(strings.ToLower(fields[0]), ",")
		}
		if len(fields) >= 3 {
			line.key = fields[1] + " " + fields[2]
		}
		lines = append(lines, line)
	}
	return lines
}

func (l hostLine) names(host string) bool {
	if l.patterns != nil {
		return sshconfig.Matches(l.patterns, host)
	}
	mac := hmac.New(sha1.New, l.salt)
	mac.Write([]byte(host))
	return hmac.Equal(mac.Sum(nil), l.hash)
}

// lookup returns the lines for a host, which is named as in the files.
func (k *knownHosts) lookup(paths []string, host string) ([]knownKey, error) {
	var found []knownKey
	for _, path := range paths {
		lines, err := k.files.load(path, maxKnownHostsBytes, parseKnownHosts)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, fmt.Errorf("reading known hosts: %w", err)
		}
		for _, line := range lines {
			if line.names(host) {
				key, _, _, _, _ := ssh.ParseAuthorizedKey([]byte(line.key)) // nil marks the damage
				found = append(found, knownKey{marker: line.marker, key: key, file: path, line: line.number})
			}
		}
	}
	return found, nil
}

// record adds a host's key to the file and syncs it. If the host has a key there
// by now, as from another process, it returns that and writes nothing.
func (k *knownHosts) record(path, host string, key ssh.PublicKey, hashed bool) ([]knownKey, error) {
	if strings.ContainsAny(host, " \t\r\n,*?!#|") || strings.HasPrefix(host, "@") {
		return nil, fmt.Errorf("%q cannot be a name in known_hosts", host)
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	earlier, created, err := k.appendLocked(path, host, key, hashed)
	if err != nil || earlier != nil {
		return earlier, err
	}
	// Outside the lock, so that a fleet's first contacts share their disk flushes.
	if created {
		_ = syncPath(filepath.Dir(path), os.O_RDONLY) // not every system can sync a folder
	}
	return nil, syncPath(path, os.O_WRONLY)
}

func (k *knownHosts) appendLocked(path, host string, key ssh.PublicKey, hashed bool) (earlier []knownKey, created bool, err error) {
	k.writing.Lock()
	defer k.writing.Unlock()
	// The lock is on a file of its own: ssh-keygen -R replaces known_hosts, and
	// on Windows a lock would shut out readers.
	unlock, err := lockedfile.MutexAt(path + ".lock").Lock()
	if err != nil {
		return nil, false, err
	}
	defer unlock()
	if earlier, err = k.lookup([]string{path}, host); err != nil || len(withMarker(earlier, "")) > 0 {
		return withMarker(earlier, ""), false, err
	}
	file, err := os.OpenFile(path, os.O_RDWR|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return nil, false, err
	}
	defer func() { err = cmp.Or(err, file.Close()) }()
	info, err := file.Stat()
	if err != nil {
		return nil, false, err
	}
	if hashed {
		host = xknownhosts.HashHostname(host)
	}
	line := host + " " + string(ssh.MarshalAuthorizedKey(key))
	last := make([]byte, 1)
	if n, _ := file.ReadAt(last, max(0, info.Size()-1)); n == 1 && last[0] != '\n' {
		line = "\n" + line
	}
	_, err = file.WriteString(line)
	return nil, info.Size() == 0, err
}

func syncPath(path string, flag int) error {
	file, err := os.OpenFile(path, flag, 0)
	if err != nil {
		return err
	}
	defer file.Close()
	return file.Sync()
}

func withMarker(keys []knownKey, marker string) []knownKey {
	var chosen []knownKey
	for _, k := range keys {
		if k.marker == marker {
			chosen = append(chosen, k)
		}
	}
	return chosen
}
