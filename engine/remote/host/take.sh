# Takes one request: a line of code that names a script, or leaves another shell's
# command in "$@". Whatever follows it is the command's stdin. Given:
# __postern_mark, the printf format of a marker.

\builtin set --;
IFS= \builtin read -r __postern && {
	\builtin printf "$__postern_mark" "begin ${__postern_wall-}" >&2;
	\builtin eval "$__postern";
}
