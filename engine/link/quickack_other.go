//go:build !linux

package link

import "net"

// withQuickAck does nothing: only Linux has TCP_QUICKACK.
func withQuickAck(socket net.Conn) net.Conn { return socket }
