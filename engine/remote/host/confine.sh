# Replaces a login bash, whose profile has run unconfined, with a confined one.
# No process can be confined from outside, so perl confines itself and becomes
# the new bash, which takes over this one's state. If it returns, __postern_wall
# says why. Given: __postern_perl (confine.pl) and __postern_resume (resume.sh).

# Prints code that gives a new bash all that exec does not hand on.
__postern_state() {
	\builtin trap -p EXIT ERR DEBUG;
	\builtin printf '[[ $SHELLOPTS == "%s" ]] || { for __postern in ${SHELLOPTS//:/ }; do \\builtin set +o $__postern; done;
		for __postern in %s; do \\builtin set -o $__postern; done; }\n' "$SHELLOPTS" "${SHELLOPTS//:/ }";
	\builtin printf '[[ $BASHOPTS == "%s" ]] || { \\builtin shopt -u ${BASHOPTS//:/ }; \\builtin shopt -s %s; }\n' "$BASHOPTS" "${BASHOPTS//:/ }";
	\builtin trap -p;
	\builtin shopt -u nocasematch;
	\builtin set -B;
	\builtin eval '\builtin set --' \"\$\{\!{{A..Z},{a..z},_}@\}\";
	__postern_names=;
	for __postern; do
		case $__postern in
		BASH_ENV | BASH_COMPAT | __postern_options | __postern_serve) ;;
		BASH_* | BASHOPTS | BASHPID | SHELLOPTS | UID | EUID | PPID | GROUPS | RANDOM | SRANDOM | SECONDS | EPOCHSECONDS | EPOCHREALTIME) \builtin continue ;;
		LINENO | FUNCNAME | PIPESTATUS | HISTCMD | DIRSTACK | COMP_WORDBREAKS | _ | __postern*) \builtin continue ;;
		esac;
		__postern_names="$__postern_names $__postern";
	done;
	\builtin eval "\\builtin declare -p$__postern_names";
	# A function may have been written while extglob was on.
	\builtin echo '\builtin shopt -s extglob';
	\builtin unset -f __postern_state;
	\builtin declare -f;
	\builtin shopt -q extglob || \builtin echo '\builtin shopt -u extglob';
	\builtin alias -p;
	\builtin echo '\builtin return 77';
};

for __postern in /usr/bin/perl /bin/perl /usr/local/bin/perl /run/current-system/sw/bin/perl ''; do
	[[ ! -x $__postern ]] || \builtin break;
done;
__postern_state=$(__postern_state);
# As in traps.sh, which would take a second subshell.
if [[ $__postern_state == trap* ]]; then
	__postern_wall=traps;
elif [[ ! -e /proc/self/exe ]]; then
	__postern_wall=kernel;
elif [[ ! $__postern ]]; then
	__postern_wall=perl;
else
	# The state may hold secrets, so it is no argument. With <( ) its writer would
	# be left as a child of the command. With -t, perl ignores PERL5OPT and PERL5LIB.
	\command exec 99<<<"$__postern_state" &&
		\command exec "$__postern" -ftXe "$__postern_perl" "$BASH" bash --noprofile -lc "$__postern_resume";
	__postern_wall=broken;
fi;
\builtin unset -f __postern_state;
\builtin unset __postern_state __postern_perl __postern_resume;
