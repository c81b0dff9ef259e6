# Receives a file or a tree into a private folder, the stage, and renames it to
# $p_path once all of it is verified. One session leads; helpers only write
# pieces. The input is "lead ID" or "help ID", and then these lines:
#
#   absent NAME              fail now, rather than at the end, if NAME exists
#   piece N SKIP COUNT       COUNT blocks of the large file N follow
#   large N SIZE MODE TIME   all of its pieces have been written
#   archive                  a tar archive follows, up to the end of the input
#
# The archive holds x, the file or tree; for each large file N, its place in
# N.name; folders, an archive with their times; list, the files in checksum order;
# and last of all the seal, which is sent only if the source did not change.
#
# Given: p_block, and as flags p_tree and p_overwrite.

read -r p_role p_id || exit 0
p_part=.postern-part-$p_id
p_folder=${p_path%/*}
if [ -d "$p_path" ]; then
	[ -n "$p_tree" ] || exit 112
	p_folder=$p_path
fi
p_stage=$p_folder/$p_part

p_refuse() { p_fail "$*; nothing was changed"; }

p_may_replace() {
	[ -n "$p_overwrite" ] || p_refuse "$1 exists, and only overwrite replaces it"
}

# Working inside the stage defeats whoever could swap it for a link.
p_enter() {
	[ -z "$p_entered" ] || return 0
	cd -P "$p_stage" && [ -O . ] && [ "${PWD##*/}" = "$p_part" ] || p_refuse "$p_stage was taken away"
	p_entered=1
}

# p_open makes the stage. It goes when this shell does, and if that is killed
# outright, with the next upload to the folder.
p_open() {
	[ -d "$p_folder/" ] || p_refuse "the folder $p_folder does not exist, or this account may not enter it: create it first, or set sudo"
	[ -w "$p_folder/" ] || p_refuse "this account may not write in $p_folder/: set sudo, or choose another folder"
	if [ -e "$p_path" ] && ! [ -d "$p_path" ]; then p_may_replace "$p_path"; fi
	for p_old in "$p_folder"/.postern-part-*; do
		[ -O "$p_old" ] && ! [ -L "$p_old" ] && [ -f "$p_old/owner" ] && read -r p_pid <"$p_old/owner" &&
			! kill -0 "$p_pid" 2>/dev/null && rm -rf "$p_old"
	done
	# A helper may add a file during the first removal.
	trap 'cd /; rm -rf "$p_stage" 2>/dev/null || rm -rf "$p_stage"' EXIT
	trap 'exit 1' HUP INT TERM PIPE
	mkdir -m 700 "$p_stage" || p_refuse "no private folder could be made"
	p_enter
	echo $$ >owner || p_refuse "the disk takes no more: free some space"
	echo "ready $p_sum"
}

# A pipe of the usual size has sshd and dd take turns. 1031 is Linux's F_SETPIPE_SZ.
p_widen() {
	[ -n "$p_wide" ] || ! [ -e /proc/sys/fs/pipe-max-size ] || perl -tXe 'fcntl STDIN, 1031, 1 << 20' 2>/dev/null
	p_wide=1
}

p_receive() {
	while IFS= read -r p_line; do
		p_enter
		case $p_line in
		'absent '*)
			p_line=$p_path${p_line#* }
			if [ -e "$p_line" ]; then p_may_replace "$p_line"; fi
			;;
		'piece '*)
			set -- $p_line
			p_widen
			dd of="$2" bs="$p_block" seek="$3" count="$4" iflag=fullblock conv=notrunc status=none ||
				p_refuse "the data could not be stored"
			;;
		'large '*)
			set -- $p_line
			# The last block came padded.
			dd if=/dev/null of="$2" bs=1 seek="$3" status=none && chmod "$4" "$2" && TZ=UTC0 touch -t "$5" "$2" ||
				p_refuse "the data could not be stored"
			;;
		archive) return 0 ;;
		*) break ;;
		esac
	done
	return 1
}

# p_flush runs beside the checksum, and takes the place of its subshell.
p_flush() {
	[ -n "$p_tree" ] || exec sync x
	# One flush of the file system beats many of single files.
	[ "$p_files" -le 16 ] || exec sync -f .
	exec xargs -0 sync . <list
}

# p_assemble leaves x whole, verified and on the disk.
p_assemble() {
	tar -xpof - || p_refuse "the data could not be stored"
	[ -s seal ] && read -r p_files p_expected <seal || p_refuse "the upload was cut short"
	for p_large in *.name; do
		[ -f "$p_large" ] || continue
		p_to=$(cat "$p_large") && mv "${p_large%.name}" "${p_to%.}" || p_refuse "the data could not be stored"
	done
	[ -z "$p_tree" ] || tar -xpof folders || p_refuse "the data could not be stored"
	p_flush &
	if [ -n "$p_tree" ]; then p_found=$(xargs -0 cat /dev/null <list | $p_sum); else p_found=$(exec $p_sum <x); fi
	wait $! || p_refuse "the data could not be stored"
	case " $p_expected " in
	*" ${p_found%% *} "*) ;;
	*) p_refuse "what arrived differs from the source, which may have been changing: try again" ;;
	esac
}

# p_meet ACTION NAME calls ACTION for each name, at or below NAME, that both sides have.
p_meet() {
	[ -e "$p_path$2" ] || [ -L "$p_path$2" ] || return 0
	"$1" "x$2" "$p_path$2"
	[ -d "x$2" ] && ! [ -L "x$2" ] || return 0
	for p_each in "x$2"/* "x$2"/.[!.]* "x$2"/..?*; do
		if [ -e "$p_each" ] || [ -L "$p_each" ]; then p_meet "$1" "${p_each#x}"; fi
	done
}

# p_check NEW OLD refuses what could not be replaced safely, and lists the files that will be.
p_check() {
	if [ -L "$2" ]; then
		[ -L "$1" ] || p_refuse "$2 is a symbolic link, which a tree's upload neither follows nor replaces: upload to that path by itself"
		p_may_replace "$2"
	elif [ -d "$2" ]; then
		[ -d "$1" ] && ! [ -L "$1" ] || p_refuse "$2 is a folder, which a file or link cannot replace"
		[ "$1" = x ] || p_check_mount "$2"
	elif ! [ -f "$2" ] || [ -d "$1" ] || [ -L "$1" ]; then
		p_refuse "$2 is of another kind than what would replace it: remove it first"
	else
		p_may_replace "$2"
		printf '%s\000' "$1" "$2" >>replaced || p_refuse "the data could not be stored"
	fi
}

# Across mounts mv copies, which would show a partial file. A link fails there too.
p_check_mount() {
	[ -w "$1" ] || p_refuse "this account may not write in $1: set sudo"
	if ln owner "$1/$p_part" 2>/dev/null; then
		rm -f "$1/$p_part"
	elif ln owner probe 2>/dev/null; then
		p_refuse "$1 is another file system: upload that folder by itself"
	fi
}

# p_inherit NEW OLD gives a file the owner of the one it replaces, and opens it to nobody new.
p_inherit() {
	[ -f "$1" ] && ! [ -L "$1" ] || return 0
	read -r p_owner p_mode p_links && read -r p_old_owner p_old_mode p_links || p_refuse "$2 changed meanwhile: try again"
	[ "$p_owner" = "$p_old_owner" ] || chown "$p_old_owner" "$1" 2>/dev/null ||
		p_refuse "$2 belongs to $p_old_owner, which this account cannot keep: set sudo"
	p_narrow=$((0$p_mode & (0$p_old_mode | 0700 | (0$p_old_mode & 044) >> 2)))
	if [ "$p_narrow" != $((0$p_mode)) ]; then
		chmod "$((p_narrow >> 6))$((p_narrow >> 3 & 7))$((p_narrow & 7))" "$1" || p_refuse "$2 cannot keep its mode"
		p_narrowed=$((p_narrowed + 1))
	fi
	[ "$p_links" = 1 ] || p_unlinked=$((p_unlinked + 1))
	p_replaced=$((p_replaced + 1))
}

# p_merge NAME renames what is in a folder that both sides have. mv -n says nothing
# of a name that was taken meanwhile, but then rmdir fails.
p_merge() {
	for p_each in "x$1"/*/ "x$1"/.[!.]*/ "x$1"/..?*/; do
		p_each=${p_each%/}
		if [ -d "$p_each" ] && ! [ -L "$p_each" ] && [ -d "$p_path${p_each#x}" ]; then p_merge "${p_each#x}"; fi
	done
	! [ -L "$p_path$1" ] &&
		find "x$1" -mindepth 1 -maxdepth 1 -exec sh -c "exec mv $p_how"' "$@" "$0"' "$p_path$1/" {} + && rmdir "x$1" ||
		p_fail "not everything could be put in $p_path$1; each file is the old one or the new one, whole"
}

p_publish() {
	p_replaced=0 p_narrowed=0 p_unlinked=0 p_how=-n
	[ -z "$p_overwrite" ] || p_how=-f
	p_meet p_check ''
	if [ -f replaced ]; then
		set -- stat -c '%u:%g %a %h'
		if [ -n "$p_tree" ]; then xargs -0 "$@" <replaced; else "$@" x "$p_path"; fi >owners ||
			p_refuse "the files to replace could not be examined"
		p_meet p_inherit '' <owners
	fi
	# From here on, a stop or a lost link would only leave a mixed tree.
	trap '' HUP INT TERM PIPE
	if [ -d "$p_path" ]; then
		p_merge ''
		sync -f "$p_path"
	else
		mv $p_how x "$p_path" && ! [ -e x ] || p_refuse "$p_path could not be replaced, as happens if it is a mount or was created meanwhile"
		sync "$p_folder/"
	fi
	echo "done $p_replaced $p_narrowed $p_unlinked"
}

# The stage hides what is in it, and busybox's tar would apply a umask.
umask 0
p_entered= p_wide=
if [ "$p_role" = help ]; then
	p_receive
	exit 0
fi
p_open
p_receive || p_refuse "the upload was cut short"
p_assemble
p_publish
