# The staging folder: private, beside the file so that a rename reaches it, and
# hidden so that no "include *" does. Its name is fixed, which makes it the lock.

# The staged file has the file's own name, so that `mv NAME ..` can only rename
# it onto the file. Our other files there stay clear of that name.
p_holder=./holder p_old=./old
case $p_name in holder | old) p_holder=./_holder p_old=./_old ;; esac

# p_abandoned succeeds if the write that made p_stage is over.
p_abandoned() {
	if [ -f "$p_stage/$p_holder" ] && read -r p_pid p_since <"$p_stage/$p_holder" && [ "$p_since" = "${p_boot:--}" ]; then
		[ ! -d "/proc/$p_pid" ] && return
	fi
	[ -n "$(find "$p_stage" -prune -mmin +10)" ]
} 2>/dev/null

# p_enter_stage sets p_stage, and p_at to the file's path from there.
p_enter_stage() {
	p_stage=.postern-${p_key%????????????????????????????????????????????????}
	if [ -w . ]; then
		p_stage=${PWD%/}/$p_stage p_at=../$p_name
	else
		p_stage=$p_history/$p_stage p_at=$p_file p_in_place="its folder is not writable"
	fi
	p_boot=
	{ read -r p_boot </proc/sys/kernel/random/boot_id; } 2>/dev/null
	if [ -e "$p_stage" ]; then
		p_abandoned && rm -rf "$p_stage" ||
			p_fail "another write to $p_path is under way; try again, or if there is none remove $p_stage"
	fi
	mkdir -m 700 "$p_stage" || exit
	cd -P "$p_stage" && [ -O . ] && p_private "$p_stage" || exit
	p_staged=1
	echo "$$ $p_boot" >"$p_holder" || exit
	[ ! -g .. ] || [ -g . ] || chmod g+s .
}

# p_mounted succeeds if the file is a mount point, or is bind-mounted somewhere,
# as into a container. Given: p_mount_name, its name as mountinfo spells it.
p_mounted() {
	p_mounts=$(unset GREP_OPTIONS && exec grep -hsF -e "/$p_mount_name " /proc/[0-9]*/mountinfo)
	[ -n "$p_mounts" ] || return
	printf '%s\n' "$p_mounts" | p_file=$p_file LC_ALL=C awk '
		function plain(text) {
			gsub(/\\040/, " ", text); gsub(/\\011/, "\t", text); gsub(/\\012/, "\n", text); gsub(/\\134/, "\\", text)
			return text == "/" ? "" : text
		}
		NR == FNR {
			point = plain($5)
			if (index(ENVIRON["p_file"] "/", point "/") == 1 && length(point) >= longest) {
				longest = length(point); device = $3; root = plain($4) substr(ENVIRON["p_file"], longest + 1)
			}
			next
		}
		$3 == device && plain($4) == root { found = 1 }
		END { exit !found }' /proc/self/mountinfo -
}
