# Leaves the script in __postern_script as bash's next command. If it is a lone
# program, "$@" has its words already: bash -c becomes that program, where eval
# would fork and wait for it.

if [[ $__postern_script ]] && { [[ $# == 0 || $__postern_options ]] || \builtin shopt -q expand_aliases; }; then
	SECONDS=0 BASH_EXECUTION_STRING=$__postern_script;
	\builtin set -- builtin eval "\\builtin set --; $__postern_options$BASH_EXECUTION_STRING";
fi
