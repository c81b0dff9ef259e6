# Sets p_path to the absolute path that was judged, or ends the script. It forks
# only if it meets a link. The account's home may itself be behind links: "~" is
# judged as the home, wherever that is.
#
# Given: p_given (a clean path), p_sudo (set under sudo), and p_itself (set if a
# link at the end is meant itself, as by lstat).

# The profile's aliases and options are for the account's own commands.
\unalias -a
set +aefuvxC

p_fail() {
	printf '%s\n' "$*" >&2
	exit 1
}

p_denied() {
	[ -n "$p_sudo" ] || set -- "$1; try sudo: true"
	p_fail "$1"
}

# p_missing succeeds if nothing is at p_path. A folder that may not be entered
# hides the answer, and that ends the script.
p_missing() {
	[ ! -e "$p_path" ] && [ ! -L "$p_path" ] || return
	p_step=${p_path%/*}
	while [ -n "$p_step" ] && [ ! -e "$p_step" ]; do p_step=${p_step%/*}; done
	[ ! -d "$p_step/" ] || [ -x "$p_step/" ] || p_denied "$p_step: permission denied"
}

# p_home_of sets p_found.
p_home_of() {
	case $1 in '' | *[!A-Za-z0-9_.@-]*) p_found= ;; *) eval "p_found=~$1" ;; esac
	case $p_found in /*) ;; *) p_fail "the home of the account $1 is not known; give an absolute path, or ./~$1 for a file of that name" ;; esac
}

# p_walk sets p_real to the directory $1 followed by the steps in $2, resolved.
# Steps that do not exist stay as they are. With $3, a last link stays too.
p_walk() {
	p_real=$1 p_todo=$2/ p_links=0
	while [ -n "$p_todo" ]; do
		p_step=${p_todo%%/*} p_todo=${p_todo#*/}
		case $p_real/$p_step in
		*/ | */.) continue ;;
		*/..) p_real=${p_real%/*} p_moved=1 && continue ;;
		# Where these lead depends on who asks.
		/proc/self | /proc/thread-self) ;;
		*) if [ -L "$p_real/$p_step" ] && { [ -n "$p_todo" ] || [ -z "$3" ]; }; then
			[ $((p_links += 1)) -le 40 ] || p_fail "$p_path: too many levels of symbolic links"
			p_step=$(readlink "$p_real/$p_step" && echo .) || p_fail "$p_path: a link on the way cannot be read"
			case $p_step in /*) p_real= ;; esac
			p_todo=${p_step%?.}/$p_todo p_moved=1
			continue
		fi ;;
		esac
		p_real=$p_real/$p_step
	done
}

p_home=${HOME%/} p_moved=
case $p_sudo,$p_given in
1,'~' | 1,'~/'*) p_home_of "${SUDO_USER-root}" && p_home=${p_found%/} ;;
1,*) case $SUDO_USER in '' | *[!A-Za-z0-9_.@-]*) ;; *) eval "p_home=~$SUDO_USER" ;; esac ;;
esac
case $p_given in
/*) p_path=$p_given ;;
'~' | '~/'*)
	p_path=$p_home${p_given#?}
	[ -n "$p_home" ] || p_moved=1
	;;
'~'*)
	p_step=${p_given%%/*}
	p_home_of "${p_step#?}"
	p_path=$p_found${p_given#"$p_step"} p_moved=1
	;;
.) p_path=$PWD ;;
*) p_path=${PWD%/}/${p_given#./} ;;
esac
case $p_path/ in
"$p_home"/*) p_walk "$p_home" "${p_path#"$p_home"}" "$p_itself" ;;
*) p_walk '' "$p_path" "$p_itself" ;;
esac

if [ -n "$p_moved" ]; then
	p_walk '' "$p_home"
	p_found=$p_real
	p_walk '' "$p_path" "$p_itself"
	# Such as /proc/PID/root, which does not lead where it says.
	if [ -e "$p_path" ] && ! [ "$p_path" -ef "${p_real:-/}" ]; then
		p_fail "$p_path leads to something that has no path of its own, so the policy cannot judge it; use inspect or exec"
	fi
	case $p_given in '~' | '~/'*) p_home=${p_home:+'~'} ;; esac
	case $p_real/ in "$p_found"/*) [ -z "$p_found" ] || p_real=$p_home${p_real#"$p_found"} ;; esac
	printf '\000elsewhere\000%s\000' "${p_real:-/}" >&2
	exit 113
fi
if [ "$p_path" = "$p_home" ] && [ -L "$p_path" ]; then p_path=$p_path/.; fi
