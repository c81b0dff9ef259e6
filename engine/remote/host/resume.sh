# The -c text of the confined shell: see confine.sh. Half of the state would give
# wrong answers, so the last line of it returns 77.

\builtin . /proc/self/fd/99;
[[ $? == 77 ]] || \builtin exit 126;
\command exec 99<&-;
\builtin eval "$__postern_serve";
"$@"
