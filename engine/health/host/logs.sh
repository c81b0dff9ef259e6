# p_logs LINES [JOURNALCTL OPTION...] prints the end of the system log. A log file cannot be filtered as the journal can.
p_logs() {
	p_count=$1
	shift
	if [ -d /run/systemd/journal ]; then
		p_ask logs 5 journalctl --no-pager -o short-iso -n "$p_count" "$@"
	elif [ -f /var/log/syslog ]; then
		p_ask logs 3 tail -n "$p_count" /var/log/syslog
	elif [ -f /var/log/messages ]; then
		p_ask logs 3 tail -n "$p_count" /var/log/messages
	else
		p_absent logs
	fi
}
