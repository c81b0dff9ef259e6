# The driver of a shell that runs one command, in the login process itself. The
# request closes 5, which leads to p_report.

\command exec <&8 >&6 2>&7 6>&- 7>&- 8<&-;
\builtin eval "$__postern_take"
