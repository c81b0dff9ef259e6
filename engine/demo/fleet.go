package demo

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/crypto/ssh"

	"postern/engine/simhost"
)

// server is one of a demo's, with its further fields in CUE and the files in its home.
type server struct {
	name, fields string
	files        map[string]string
}

const (
	healthyLog  = "09:00 INFO started\n09:12 ERROR slow query\n"
	timeoutLine = "09:30 ERROR upstream timed out\n"
)

// fleet is running servers, and a temporary folder for all that they and postern keep.
type fleet struct {
	dir   string
	hosts []*simhost.Host
}

func (f *fleet) registry() string { return filepath.Join(f.dir, "registry.cue") }
func (f *fleet) state() string    { return filepath.Join(f.dir, "state") }

// startFleet writes a registry that has the servers, and then the settings.
func startFleet(servers []server, settings string) (*fleet, error) {
	dir, err := os.MkdirTemp("", "postern-demo-")
	if err != nil {
		return nil, err
	}
	f := &fleet{dir: dir}
	if err := f.start(servers, settings); err != nil {
		return nil, errors.Join(err, f.close())
	}
	return f, nil
}

func (f *fleet) start(servers []server, settings string) error {
	if err := os.Mkdir(f.state(), 0o700); err != nil {
		return err
	}
	keyFile := filepath.Join(f.dir, "key")
	key, err := simhost.NewKeyFile(keyFile)
	if err != nil {
		return err
	}
	text := fmt.Sprintf("sshConfig: \"none\"\nknownHosts: %q\n", filepath.Join(f.dir, "known_hosts"))
	for _, s := range servers {
		host, err := simhost.Start(filepath.Join(f.dir, s.name), key.PublicKey())
		if err != nil {
			return err
		}
		f.hosts = append(f.hosts, host)
		if err := writeFiles(host.Home, s.files); err != nil {
			return err
		}
		text += fmt.Sprintf("servers: %q: {host: \"127.0.0.1\", port: %d, user: \"demo\", identityFile: %q, hostKey: %q, allowNonTailnet: true, %s}\n",
			s.name, host.Port, keyFile, ssh.FingerprintSHA256(host.HostKey), s.fields)
	}
	return os.WriteFile(f.registry(), []byte(text+settings), 0o600)
}

// writeFiles makes those that start with #! executable.
func writeFiles(dir string, files map[string]string) error {
	for name, content := range files {
		path, mode := filepath.Join(dir, name), os.FileMode(0o600)
		if strings.HasPrefix(content, "#!") {
			mode = 0o700
		}
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), mode)); err != nil {
			return err
		}
	}
	return nil
}

func (f *fleet) close() error {
	for _, host := range f.hosts {
		host.Close()
	}
	return os.RemoveAll(f.dir)
}
