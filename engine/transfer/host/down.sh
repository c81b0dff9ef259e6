# Sends the file or tree at $p_path, and changes nothing. With no input it sends:
#
#   the name of its checksum program, on a line
#   a record for each entry, then "end STATUS//"
#   a line of that program's for each small file, then "//"
#   the small files and the links, as tar archives
#
# With the input "ACTION A B", and a name after that line, it sends part of one
# file or its checksum.
#
# Given: p_small (in bytes) and p_block.

# What tells one version of a file from another. No path has two slashes in a
# row, so they end a record whatever its name holds.
p_record='%f %s %Y %d:%i %y/'

if [ -d "$p_path" ]; then
	cd "$p_path" || exit 1
	p_top=.
elif [ -f "$p_path" ]; then
	cd "${p_path%/*}/" || exit 1
	p_top=./${p_path##*/}
elif [ -e "$p_path" ]; then
	p_fail "$p_path is a device, a pipe or a socket; name a file or a folder"
else
	p_fail "$p_path does not exist, or this account may not look there; check it with files, or set sudo"
fi

if read -r p_action p_a p_b; then
	p_name=$(cat && echo .) || exit 1
	p_name=$p_top${p_name%.}
	[ -f "$p_name" ] || p_fail "it is gone"
	[ -r "$p_name" ] || p_fail "this account may not read it; set sudo"
	# The record is of the file that was opened, so a link put in its place shows.
	p_describe() { stat -L -c "$p_record//" /dev/stdin; }
	case $p_action in
	range) p_describe && dd bs="$p_block" skip="$p_a" count="$p_b" status=none ;;
	sum) $p_sum && p_describe ;;
	prefix) head -c "$p_a" | $p_sum && p_describe ;;
	esac <"$p_name"
	exit
fi

# A repository's store is large, and would be left out anyway. Whatever fails
# among the small files is asked for again by itself, and explained then.
p_git=.git
[ "$p_top" = . ] || p_git=
echo "$p_sum"
find "$p_top" -exec stat -c "$p_record%n//" {} + -name "$p_git" -prune
echo "end $?//"
find "$p_top" -name "$p_git" -prune -o -type f -size "-${p_small}c" -exec $p_sum {} + 2>/dev/null
echo //
find "$p_top" -name "$p_git" -prune -o \( -type l -o -type f -size "-${p_small}c" \) -exec tar -cf - {} + 2>/dev/null
exit 0
