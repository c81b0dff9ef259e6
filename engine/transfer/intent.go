package transfer

import (
	"fmt"

	"postern/engine"
	"postern/engine/hostpath"
)

// Intent completes a request with what the policy would first be asked about an upload of something that is not here
// yet, and is called order.Local. The request is for judging, and has no Perform.
func Intent(order Order, request engine.Request) (engine.Request, error) {
	remote, err := hostpath.Clean(order.Remote)
	if err != nil {
		return request, fmt.Errorf("remote: %w", err)
	}
	if meansInto(order.Remote) {
		remote = inside(remote, order.Local)
	}
	request.Command, request.Typed = uploader{order, &source{entries: []*entry{{}}}}.build(remote, remote)
	return request, nil
}
