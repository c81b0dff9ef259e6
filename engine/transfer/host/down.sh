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

# Whatever fails among the small files is asked for again by itself, and explained then.
echo "$p_sum"
if [ "$p_top" = . ]; then
	# A repository's store is large, and would be left out anyway.
	find . -exec stat -c "$p_record%n//" {} + -name .git -prune
	echo "end $?//"
	find . -name .git -prune -o -type f -size "-${p_small}c" -exec $p_sum {} + 2>/dev/null
	echo //
	find . -name .git -prune -o \( -type l -o -type f -size "-${p_small}c" \) -exec tar -cf - {} + 2>/dev/null || :
else
	p_facts=$(exec stat -c "$p_record%n//" "$p_top") || exit 1
	printf '%s\nend 0//\n' "$p_facts"
	p_size=${p_facts#* }
	if [ "${p_size%% *}" -lt "$p_small" ]; then
		$p_sum "$p_top"
		echo //
		tar -cf - "$p_top" || :
	else
		echo //
	fi 2>/dev/null
fi
