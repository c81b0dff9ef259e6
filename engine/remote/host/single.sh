# The driver of a shell that runs one command, in the login process itself.

\command exec <&8 >&6 2>&7 5>&- 6>&- 7>&- 8<&-;
