# A subshell would lose these traps, and a confined shell would keep them from
# their work. So such a profile needs a plain login each time.

case $(\builtin trap) in *EXIT*|*ERR*|*DEBUG*) __postern_wall=traps;; *) __postern_wall=;; esac;
