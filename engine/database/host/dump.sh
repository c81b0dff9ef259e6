# Sends one byte, z or p, and then the dump: through gzip, or plain if the host
# has none. sh has no pipefail, so each stage that fails says so on descriptor 3.
# gzip sets the pace. Level 3 is up to twice as fast as its default, for a little more size.
if command -v gzip >/dev/null; then
	printf z
	d_pack='gzip -c -3'
else
	printf p
	d_pack=cat
fi
unset GZIP
{ d_failed=$({ { (d_dump) 3>&- 4>&- || echo $? >&3; } | { $d_pack >&4 3>&- || echo $? >&3; }; } 3>&1); } 4>&1
for d_status in $d_failed; do
	exit "$d_status"
done
