package link

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"runtime"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/agent"
)

// agentKeys lists what the ssh-agent at socket holds. The keys can sign until
// ctx ends.
func agentKeys(ctx context.Context, socket string) ([]identity, error) {
	stream, err := dialAgent(ctx, socket)
	if err != nil {
		return nil, err
	}
	context.AfterFunc(ctx, func() { stream.Close() })
	// Without its Close method the library takes turns on the stream, as a
	// Windows pipe requires.
	signers, err := agent.NewClient(struct{ io.ReadWriter }{stream}).Signers()
	if err != nil {
		return nil, fmt.Errorf("ssh-agent at %s does not list its keys (%w)", socket, err)
	}
	var keys []identity
	for _, signer := range signers {
		if public, err := ssh.ParsePublicKey(signer.PublicKey().Marshal()); err == nil {
			keys = append(keys, identity{public: public, signer: signer, source: "ssh-agent"})
		}
	}
	return keys, nil
}

func dialAgent(ctx context.Context, socket string) (stream io.ReadWriteCloser, err error) {
	switch {
	case runtime.GOOS == "windows":
		stream, err = os.OpenFile(cmp.Or(socket, `\\.\pipe\openssh-ssh-agent`), os.O_RDWR, 0)
	case socket == "":
		return nil, errors.New("there is no ssh-agent (to use one, add SSH_AUTH_SOCK to the env of postern's entry in the MCP client's settings, or set IdentityAgent in ssh_config)")
	default:
		stream, err = new(net.Dialer).DialContext(ctx, "unix", socket)
	}
	if err != nil {
		return nil, fmt.Errorf("ssh-agent cannot be reached (%w; check SSH_AUTH_SOCK in the MCP client's settings, or IdentityAgent in ssh_config)", err)
	}
	return stream, nil
}
