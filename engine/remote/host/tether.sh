# Stops a read once its connection has gone. One that prints would find its pipe
# broken, but a silent one would run for ever. Given: process.sh, stop.sh and
# p_server, the pid of the SSH server's process for that connection.

# The account may be unable to signal that process, or else to see it.
p_connected() {
	kill -0 "$p_server" || p_identify "$p_server"
}

p_leads() {
	p_identify "$p_leader" && [ "$p_identity" = "$p_born" ]
}

p_tether() {
	trap '' HUP
	while p_connected; do
		sleep 1 && p_leads || return
	done
	p_leads && p_stop
}

if p_connected 2>/dev/null && p_identify "$p_leader"; then
	p_born=$p_identity
	(exec </dev/null >/dev/null 2>&1 && p_tether) &
fi
