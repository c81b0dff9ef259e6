# Skips a stream's login noise, and prints for the job's record the process that
# the stream's markers name. $1 is the name in those markers.
#
# It then lingers, so that a quick command has answered before dd starts and
# competes with it. Only bash can pause without starting a process of its own.

[ -z "$BASH_VERSION" ] || eval 'exec 5<> <(:)'
while read -r line; do
	case $line in
	*"$1"*" hello "*) hello=${line##* hello } && continue ;;
	*"$1 begin"*) echo "leader ${hello%?}" ;;
	*"$1 start "*) line=${line#*"$1 start "} && echo "inner ${line%% *}" ;;
	*) continue ;;
	esac
	[ -z "$BASH_VERSION" ] || read -r -t 0.01 line <&5
	exit 0
done
exit 1
