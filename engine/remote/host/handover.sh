# Follows login.sh in a shell that is to be confined. confine.sh comes in the
# environment, where `ps` and `pgrep -f` do not see it.

__postern=${__postern_confine-};
\builtin unset __postern_confine;
[[ $__postern_wall ]] || \builtin eval "$__postern";
