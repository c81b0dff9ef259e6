# Reads one request and runs it: the end of a single-use shell's driver, and the
# whole of the driver behind sudo or in a container. Whatever follows the
# request is the command's stdin.

IFS= \builtin read -r __postern || \builtin exit;
\builtin eval "$__postern";
"$@"
