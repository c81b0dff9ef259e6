# The whole of the driver behind sudo or in a container, which reads one request
# and runs it. Behind sudo, $1 is the directory to enter.

__postern_cwd=${1-};
\builtin set --;
IFS= \builtin read -r __postern && \builtin eval "$__postern";
"$@"
