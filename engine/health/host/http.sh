# Makes one GET within p_limit seconds, and prints the start of the response as it came. No means follows a redirect,
# uses a proxy or reads the account's own settings, and each checks a certificate against the host's authorities.
# Given: p_url, and its parts p_scheme, p_host, p_port, p_authority and p_path.

p_has() { command -v "$1" >/dev/null; }

p_request() {
	printf 'GET %s HTTP/1.1\r\nHost: %s\r\nUser-Agent: postern\r\nAccept: */*\r\nConnection: close\r\n\r\n' "$p_path" "$p_authority"
}

# None of these closes its half of the connection early, which servers take for a client that has gone.
p_http() {
	if p_has bash; then
		p_request | p_bounded "$p_limit" bash -c '{ cat >&3; cat <&3; } 3<>"/dev/tcp/$1/$2"' bash "$p_host" "$p_port"
	elif p_has curl; then
		p_curl
	elif p_has busybox; then
		p_request | p_bounded "$p_limit" busybox nc "$p_host" "$p_port" -e sh -c 'cat <&4; cat >&3' 3>&1 4<&0
	elif p_has nc; then
		p_request | p_bounded "$p_limit" nc -v "$p_host" "$p_port"
	else
		echo 'the host has none of bash, curl, busybox and nc to connect with' >&2
	fi
}

p_https() {
	if p_has curl; then
		p_curl
	elif p_has openssl; then
		case $p_host in
		*:*) set -- -connect "[$p_host]:$p_port" -verify_ip "$p_host" ;;
		*[!0-9.]*) set -- -connect "$p_host:$p_port" -verify_hostname "$p_host" -servername "$p_host" ;;
		*) set -- -connect "$p_host:$p_port" -verify_ip "$p_host" ;;
		esac
		p_request | p_bounded "$p_limit" openssl s_client -quiet -verify_quiet -verify_return_error "$@"
	elif p_has python3; then
		p_request | p_bounded "$p_limit" python3 -I -c "$p_python" "$p_host" "$p_port"
	elif wget --version >/dev/null 2>&1; then
		# Only GNU wget has --version, and busybox's cannot be kept from following redirects.
		p_bounded "$p_limit" wget --no-config --no-proxy --no-hsts --no-netrc --max-redirect=0 --tries=1 -nv -S -O /dev/null "$p_url" 2>&1 |
			{ while IFS= read -r p_line; do
				case $p_line in '  '*) printf '%s\n' "${p_line#  }" ;; *) printf '%s\n' "$p_line" >&2 ;; esac
			done; echo; }
	else
		echo 'https needs curl, openssl, python3 or GNU wget on the host; check tcp needs none' >&2
	fi
}

p_curl() {
	p_bounded "$p_limit" curl -q -sS -N -g -i --raw --http1.1 --path-as-is --noproxy '*' -A postern "$p_url"
}

p_python='import os,socket,ssl,sys
host,port=sys.argv[1:]
s=ssl.create_default_context().wrap_socket(socket.create_connection((host,port)),server_hostname=host)
s.sendall(sys.stdin.buffer.read())
for data in iter(s.recv,b""): os.write(1,data)'

"p_$p_scheme" </dev/null | head -c 32768
