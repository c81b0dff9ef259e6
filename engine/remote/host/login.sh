# How every driver begins, once the profile has run. A driver is joined into one
# line, so that a script's line numbers start at 1; hence the semicolons. The
# profile may have defined any alias or function; hence \builtin, which becomes
# \command for sh.

# Options that the profile set are for the script, and would upset us.
__postern_options=;
for __postern in x v e u a; do
	case $- in *$__postern*)
		\builtin set +$__postern;
		__postern_options="$__postern_options\\builtin set -$__postern; ";;
	esac;
done;
