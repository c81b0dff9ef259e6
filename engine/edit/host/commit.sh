# Replaces the file, runs the validation and, if that fails, puts the old file
# back. It needs nothing from the link once its input has come. Its stdout says
# what became of the file.
#
# Given: p_undo, p_mode, p_validate, p_patience (seconds for the
# validation), and on stdin the line "FROM TO HEAD TAIL SHELL KEY", a line with the
# path that has this KEY in the history (or an empty one), and content.
# FROM and TO are the digests that the file must have before and after, "absent",
# or "any". The new file is the old one's first HEAD bytes, the content, and its
# last TAIL bytes. SHELL runs the validation.

p_in_place= p_staged= p_backup= p_saving= p_revert= p_copied= p_remove= p_done=

# p_overwrite SOURCE never frees a block first, so a full disk cannot keep the
# old content from going back.
p_overwrite() {
	p_said=$(dd if="$1" of="$p_at" bs=65536 conv=notrunc 2>&1 &&
		dd if=/dev/null of="$p_at" bs=1 seek="$(stat -c %s "$1")" 2>&1) || {
		printf '%s\n' "$p_said" | grep -v -e ' records ' -e ' copied' >&2
		return 1
	}
	sync "$p_at"
}

p_set_mode() {
	[ "$(stat -c %a "$2")" = "$1" ] || chmod "$1" "$2"
}

p_restore() {
	if [ -z "$p_was" ]; then
		rm -f "$p_at"
	elif [ -f "$p_old" ]; then
		mv -f "$p_old" "./$p_name" && mv -f "./$p_name" ..
	else
		p_overwrite "$p_backup" && p_set_mode "$p_was" "$p_at"
	fi
}

p_finish() {
	trap '' HUP INT TERM
	p_saved 2>/dev/null
	if [ -z "$p_revert" ]; then
		:
	elif p_restore; then
		sync .. 2>/dev/null
		echo "rolled back"
	else
		echo "not rolled back"
		printf 'the old content could not be put back; it is in %s\n' "$p_backup" >&2
		p_backup=
	fi
	cd /
	[ -z "$p_staged" ] || rm -rf "$p_stage" ${p_backup:+"$p_part" "$p_backup"}
	[ -n "$p_done" ] || return 0
	# Nobody needs to wait for this, and the pause lets the answer go first.
	{ sleep 0.01; p_prune; } </dev/null >/dev/null 2>&1 &
}

p_changed() {
	p_fail "$p_path changed while it was being edited; read it again and repeat the call"
}

# p_back_up copies the file into the history, under a name that is no version yet.
p_back_up() {
	(umask 077 && exec >"$p_part" && if [ -n "$p_was" ]; then exec cat "$p_at"; fi) || exit
	p_sum=absent
	[ -z "$p_was" ] || p_digest <"$p_part"
	case $p_from in any | "$p_sum") ;; *) p_changed ;; esac
}

# p_save makes the file a version in the history, while the new one is being staged.
p_save() {
	for p_last in "$p_history/$p_key".*.*.*; do :; done
	p_last=${p_last#"$p_history/$p_key".}
	p_last=${p_last%%.*}
	case $p_last in *[!0-9]*) p_last=1000000000 ;; esac
	p_before=${p_was:-absent}
	[ "${p_mode:-$p_was}" != "$p_was" ] || [ -z "$p_was" ] || p_before=same
	p_backup=$p_history/$p_key.$((p_last + 1)).$p_before.$p_to
	{ p_back_up && exec mv -f "$p_part" "$p_backup"; } &
	p_saving=$!
}

p_saved() {
	[ -z "$p_saving" ] || wait "$p_saving"
}

p_content() {
	if [ -n "$p_undo" ]; then
		cat "$p_previous"
	elif [ "$p_head,$p_tail" = 0,0 ]; then
		cat
	else
		head -c "$p_head" "$p_at" && cat && tail -c "$p_tail" "$p_at"
	fi
}

p_mine() {
	[ -O "$1" ] && [ -G "$1" ]
}

# p_inherit starts the new file as a copy of the old, which carries the owner, the
# ACL and the extended attributes. Only GNU cp can leave the content out.
p_inherit() {
	cp -a --attributes-only "$p_at" "./$p_name" 2>/dev/null || cp -a "$p_at" "./$p_name" || exit
	[ -f "./$p_name" ] && [ ! -L "./$p_name" ] || p_changed
	p_copied="$p_owner $p_was"
	p_mine "$p_at" && p_mine "./$p_name" || p_copied=$(stat -c '%u:%g %a' "./$p_name")
	if [ "${p_copied% *}" != "$p_owner" ]; then
		p_in_place="its owner or group could not be kept otherwise"
		rm -f "./$p_name"
	fi
}

# p_prepare leaves the new file verified, and the backup complete.
p_prepare() {
	if [ -z "$p_was" ] || [ -n "$p_in_place" ]; then
		:
	elif [ "$p_links" != 1 ]; then
		p_in_place="it has other hard links"
	elif p_mounted; then
		p_in_place="it is bind-mounted"
	else
		p_inherit
	fi
	p_content >"./$p_name" || exit
	p_digest <"./$p_name"
	p_saved || exit
	case $p_to in any | "$p_sum") ;; *)
		p_unchanged || p_changed
		p_fail "not all of the new content arrived"
		;;
	esac
	p_mode=${p_mode:-$p_was}
}

p_unchanged() {
	[ ! -L "$p_at" ] || return
	if [ -n "$p_was" ]; then cmp -s "$p_at" "$p_backup"; else [ ! -e "$p_at" ]; fi
}

# Writing to a file clears its set-id bits, so a mode with them is set again.
p_install() {
	if [ -n "$p_in_place" ] && [ -z "$p_remove" ]; then
		p_unchanged || p_changed
		p_revert=1
		p_set_mode "$p_mode" "$p_at" && p_overwrite "./$p_name" && p_set_mode "$p_mode" "$p_at" || exit
		return
	fi
	case $p_remove,$p_mode in
	1,* | ,) ;;
	,????) chmod "$p_mode" "./$p_name" || exit ;;
	*) [ "$p_mode" = "${p_copied#* }" ] || chmod "$p_mode" "./$p_name" || exit ;;
	esac
	# A second name for the old file lets it come back without needing space.
	if [ -n "$p_validate" ] && [ -n "$p_was" ]; then
		ln "$p_at" "$p_old" 2>/dev/null || cp -a "$p_at" "$p_old" || exit
	fi
	p_unchanged || p_changed
	if [ -n "$p_remove" ]; then rm -f "$p_at"; else mv -f "./$p_name" ..; fi || exit
	p_revert=1
	sync .. 2>/dev/null
}

p_check() (
	cd "$p_start" || exit
	set -- "$p_shell" -c "$p_validate"
	! command -v timeout >/dev/null || set -- timeout -s KILL "$p_patience" "$@"
	exec "$@"
) </dev/null >&2

read -r p_from p_to p_head p_tail p_shell p_key && IFS= read -r p_keyed || p_fail "the new content did not arrive"
p_find_history
if [ ! -d "$p_history" ]; then
	(umask 077 && exec mkdir -p "$p_history") && chmod 700 "$p_top/history" && p_private "$p_top" || exit
fi
trap p_finish EXIT
trap 'exit 143' HUP INT TERM
trap : PIPE
p_enter_stage
p_part=$p_history/$p_key.part
if [ -z "$p_undo" ]; then
	p_save
else
	p_backup=$p_part
	p_back_up
	p_find_previous "$p_sum"
	case $p_before,$p_to in
	absent,absent) p_remove=1 ;;
	absent,*) p_fail "the last write created $p_path, so undo would delete it; do that with exec" ;;
	same,*) ;;
	*) p_mode=$p_before ;;
	esac
fi
if [ -n "$p_remove" ]; then
	sync "$p_backup" || exit
else
	p_prepare
	sync "./$p_name" "$p_backup" "$p_history" || exit
fi

trap '' HUP INT TERM
p_install
if [ -n "$p_validate" ]; then
	trap 'exit 143' HUP INT TERM
	p_check || {
		echo "validate failed: $?"
		exit 1
	}
	trap '' HUP INT TERM
fi
p_revert= p_done=1
if [ -n "$p_undo" ]; then rm -f "$p_previous"; else p_backup=; fi
[ -z "$p_in_place" ] || echo "in place: $p_in_place"
if [ -n "$p_remove" ]; then echo removed; elif [ -n "$p_was" ]; then echo replaced; else echo created; fi
# No exit here: in a login shell it would run ~/.bash_logout first.
