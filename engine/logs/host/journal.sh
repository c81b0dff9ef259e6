# Reads the journal: all of it, or the unit in l_target. l_at is a journal cursor.

if [ -z "$l_target" ] && ! { [ -d /run/systemd/journal ] && command -v journalctl >/dev/null; }; then
	for l_file in /var/log/syslog /var/log/messages; do
		[ ! -e $l_file ] || { printf 'K\tfile\t%s\n' $l_file && exit; }
	done
	l_fail 'this host has no journal, /var/log/syslog or /var/log/messages; give a file as the target'
fi
command -v journalctl >/dev/null || l_fail 'this host has no journalctl; give a file as the target'

set -- --no-pager --all --output=verbose --output-fields=MESSAGE,SYSLOG_IDENTIFIER,_COMM,_PID ${l_target:+"--unit=$l_target"} ${l_back:+--reverse}
if [ -n "$l_at" ]; then
	set -- "$@" "--cursor=$l_at"
elif [ -n "$l_back" ] && [ -n "$l_until" ]; then
	set -- "$@" "--until=@$((${l_until%% *} + 1))"
fi
export SYSTEMD_COLORS=0 SYSTEMD_URLIFY=0
l_scanned "$(l_source journalctl "$@" | tr '\000' '\032' | awk "$l_awk")"

# The journal is just as silent about an alias, such as sshd for ssh, and about a name that is misspelt.
[ -n "$l_target" ] && [ "$l_lines" = 0 ] || exit 0
l_unit() { systemctl show --value "--property=$1" -- "$l_target" 2>/dev/null; }
l_name=$(l_unit Id)
case $l_name in '' | "$l_target") ;; *) l_really "${l_name%.service}" ;; esac
[ -n "$l_at" ] || [ "$(l_unit LoadState)" != not-found ] || [ -n "$(journalctl -q -n 1 "--unit=$l_target")" ] ||
	l_fail "no unit is named $l_target, and the journal has no lines of one"
