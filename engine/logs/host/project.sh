l_compose() {
	if command -v docker-compose >/dev/null && ! docker compose version >/dev/null 2>&1; then
		docker-compose "$@"
	else
		docker compose "$@"
	fi
}
