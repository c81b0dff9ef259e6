# Reads one request and runs it: the end of a single-use shell's driver, and the
# whole of the driver behind sudo or in a container. Whatever follows the
# request is the command's stdin. Behind sudo, $1 is the directory to enter.

__postern_cwd=${1-};
\builtin set --;
IFS= \builtin read -r __postern && \builtin eval "$__postern";
"$@"
