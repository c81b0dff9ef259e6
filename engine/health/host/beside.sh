# The stages of a pipeline that runs scripts at once and prints their sections in turn, to 3. Each stage tells the
# next with a line that it has printed.

p_lead() {
	eval "$1" >&3 3>&-
	echo
}

p_beside() {
	p_said=$(eval "$1" 3>&-)
	read -r p_turn
	printf '%s\n' "$p_said" >&3
	echo
}
