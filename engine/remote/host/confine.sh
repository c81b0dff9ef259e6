# Replaces a login bash, whose profile has run unconfined, with a confined one.
# No process can be confined from outside, so perl confines itself and becomes
# the new bash, which runs the same driver and takes over this one's state. If it
# returns, __postern_wall says why. Given: __postern_perl (confine.pl).

# Prints code that gives a new bash all that exec does not hand on.
__postern_state() {
	\builtin printf '[[ $SHELLOPTS == "%s" ]] || {\n' "$SHELLOPTS"
	\builtin set +o
	\builtin printf '}\n[[ ${BASHOPTS-} == "%s" ]] || {\n' "${BASHOPTS-}"
	\builtin shopt -p
	\builtin echo '}'
	\builtin trap -p
	\builtin shopt -u nocasematch
	\builtin set -B
	\builtin eval '\builtin set --' \"\$\{\!{{A..Z},{a..z},_}@\}\"
	for __postern; do
		case $__postern in
		BASH_ENV | BASH_COMPAT | __postern_options) ;;
		BASH_* | BASHOPTS | BASHPID | SHELLOPTS | UID | EUID | PPID | GROUPS | RANDOM | SRANDOM | SECONDS | EPOCHSECONDS | EPOCHREALTIME) \builtin continue ;;
		LINENO | FUNCNAME | PIPESTATUS | HISTCMD | DIRSTACK | COMP_WORDBREAKS | _ | __postern*) \builtin continue ;;
		esac
		\builtin declare -p "$__postern"
	done
	# A function may have been written while extglob was on.
	\builtin echo '\builtin shopt -s extglob'
	\builtin unset -f __postern_state
	\builtin declare -f
	\builtin shopt -q extglob || \builtin echo '\builtin shopt -u extglob'
	\builtin alias -p
	\builtin echo '\builtin return 77'
}

for __postern in /usr/bin/perl /bin/perl /usr/local/bin/perl /run/current-system/sw/bin/perl ''; do
	[[ ! -x $__postern ]] || \builtin break
done
if [[ ! -e /proc/self/exe ]]; then
	__postern_wall=kernel
elif [[ ! $__postern ]]; then
	__postern_wall=perl
else
	# The state may hold secrets, so it is no argument. With <( ) its writer would
	# be left as a child of the command. With -t, perl ignores PERL5OPT and PERL5LIB.
	\command exec 99<<<"$(__postern_state)" &&
		\command exec "$__postern" -ftXe "$__postern_perl" "$BASH" bash --noprofile -lc "$BASH_EXECUTION_STRING"
	__postern_wall=broken
fi
\builtin unset -f __postern_state
\builtin unset __postern_perl
