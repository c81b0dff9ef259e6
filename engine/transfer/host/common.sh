# How both directions begin, once $p_path is known. Like every script here it is
# POSIX sh, and its names start with p_.

# The profile's settings must not change what a pattern or a tool does.
[ -z "$BASH_VERSION" ] || shopt -u dotglob failglob nocasematch
unset GLOBIGNORE CDPATH IFS POSIXLY_CORRECT
# GNU tar would read a backslash in a name as an escape. Looking up owners' names
# takes it time. Others ignore this.
export LC_ALL=C TAR_OPTIONS='--no-unquote --numeric-owner --hard-dereference --warning=no-timestamp'

case $p_path/ in
/proc/* | /sys/* | /dev/fd/*) p_fail "$p_path is the kernel's view, not a stored file; use files or inspect" ;;
esac

p_sum=cksum
command -v cksum >/dev/null || p_sum=md5sum
