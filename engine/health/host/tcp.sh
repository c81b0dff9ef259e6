# Connects to p_host and p_port within p_limit seconds, and sends nothing.
if command -v bash >/dev/null; then
	p_bounded "$p_limit" bash -c ': <>"/dev/tcp/$1/$2"' bash "$p_host" "$p_port"
elif command -v busybox >/dev/null; then
	p_bounded "$p_limit" busybox nc "$p_host" "$p_port" -e true
elif command -v nc >/dev/null; then
	p_bounded "$p_limit" nc -vz "$p_host" "$p_port"
else
	echo 'the host has none of bash, busybox and nc to connect with' >&2
	false
fi </dev/null
