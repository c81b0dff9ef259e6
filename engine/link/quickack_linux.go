package link

import (
	"net"
	"syscall"
)

// quickAck is a socket that never delays an acknowledgement. Until a session
// starts, sshd keeps Nagle's algorithm on, so each delay would stall it for 40 ms.
type quickAck struct {
	net.Conn
	raw syscall.RawConn
}

func withQuickAck(socket net.Conn) net.Conn {
	tcp, ok := socket.(*net.TCPConn)
	if !ok {
		return socket
	}
	raw, err := tcp.SyscallConn()
	if err != nil {
		return socket
	}
	return &quickAck{socket, raw}
}

// Write sets the option anew, because sending is what makes the kernel go back
// to delaying.
func (q *quickAck) Write(data []byte) (int, error) {
	n, err := q.Conn.Write(data)
	_ = q.raw.Control(func(fd uintptr) { // failing costs only time
		_ = syscall.SetsockoptInt(int(fd), syscall.IPPROTO_TCP, syscall.TCP_QUICKACK, 1)
	})
	return n, err
}
