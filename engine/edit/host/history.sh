# The undo history, format v1. docs/files.md describes it; later releases must
# still open it. Each earlier version is one file, named KEY.NUMBER.BEFORE.AFTER.

# p_digest sets p_sum to the SHA-256 of its stdin.
p_digest() {
	p_sum=$(exec sha256sum) || p_fail "sha256sum failed; write needs it on the host"
	p_sum=${p_sum%% *}
}

p_private() {
	[ -d "$1" ] && [ -O "$1" ] && [ ! -L "$1" ]
}

# p_find_history sets p_top, p_history and p_key. The history belongs to the
# account that writes, so under sudo it is root's. A p_key that was given stays, if
# p_keyed says that it is for this file.
p_find_history() {
	p_top=$HOME
	[ -z "$p_sudo" ] || p_top=~root
	if [ -O "$p_top" ] && [ -w "$p_top" ] && [ ! -L "$p_top/.postern" ]; then
		p_top=$p_top/.postern
	else
		p_top=/var/tmp/.postern-$(id -u)
	fi
	p_history=$p_top/history/v1
	[ ! -e "$p_top" ] || p_private "$p_top" || p_fail "$p_top belongs to another account, so no history can be kept there; remove it"
	[ "$p_keyed" != "$p_file" ] || return 0
	p_key=$(printf %s "$p_file" | sha256sum) || p_fail "sha256sum failed; write needs it on the host"
	p_key=${p_key%% *}
}

# p_find_previous SUM sets p_previous to the version that was replaced by content
# with that digest, and p_before to its BEFORE.
p_find_previous() {
	for p_previous in "$p_history/$p_key".*.*."$1"; do :; done
	if [ ! -f "$p_previous" ]; then
		set -- "$p_history/$p_key".*.*.*
		[ -f "$1" ] || p_fail "$p_path has no earlier version in this account's history; a write with sudo is undone with sudo"
		p_fail "$p_path was changed after the last write, and undo would lose that change; edit it instead"
	fi
	p_before=${p_previous%.*}
	p_before=${p_before##*.}
}

# p_prune keeps the file's last ten versions, and of all files' those that are
# among the newest 1000, the newest 256 MiB and the last 30 days. It is for a
# subshell.
p_prune() {
	cd "$p_history" || exit
	set -- "$p_key".*.*.*
	while [ $# -gt 10 ]; do
		rm -f "$1"
		shift
	done
	p_old=$(stat -c '%Y %s %n' [0-9a-f]*.* | sort -rn |
		awk 'NR == 1 { now = $1 } (total += $2) > 268435456 || NR > 1000 || $1 < now - 2592000 { print $3 }')
	set -f
	[ -z "$p_old" ] || rm -f $p_old
}
