# Checks that p_path is a file that can be written, or a free name, and enters its
# folder. Sets p_name, p_file (with the home's links resolved too) and, for a file
# that exists, p_size, p_links, p_owner and p_was (its mode).
#
# Given: p_largest.

p_start=$PWD p_name=${p_path##*/} p_size= p_was= p_keyed=
case $p_path in /proc/* | /sys/*) p_fail "$p_path is a kernel setting, which cannot be replaced or restored; use exec" ;; esac
if p_missing; then
	[ -d "${p_path%/*}/" ] || p_fail "${p_path%/*}: no such directory; create it first"
	[ -w "${p_path%/*}/" ] || p_denied "${p_path%/*}/ is not writable"
else
	[ ! -d "$p_path" ] || p_fail "$p_path is a directory; give the path of a file"
	[ -f "$p_path" ] || p_fail "$p_path is not a regular file; use exec"
	[ -r "$p_path" ] && [ -w "$p_path" ] || p_denied "$p_path: permission denied"
	p_facts=$(exec stat -c '%s %h %u:%g %a' "$p_path") || exit
	set -- $p_facts
	p_size=$1 p_links=$2 p_owner=$3 p_was=$4
	[ "$p_size" -le "$p_largest" ] || p_fail "$p_path has $p_size bytes, and write takes up to $p_largest; use transfer or exec"
fi
cd -P "${p_path%/*}/" || exit
p_file=${PWD%/}/$p_name
# A link may have been put on the way since it was checked.
case $p_path in "$p_file") ;; "${p_home:-//}"/*) ;; *) p_fail "$p_path has just been moved; try again" ;; esac
