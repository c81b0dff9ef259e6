// An example registry. `postern init` writes a real one from your ~/.ssh/config, and
// docs/registry.md describes every field. Check an edit with `postern vet` or `cue vet`.
package registry

import "postern.local/schema"

schema.#Registry & {
	// The default: dial only tailnet addresses, unless a server has allowNonTailnet.
	requireTailnet: true

	// The only local folders that transfers and dumps may use. Without this line it is the folder
	// that postern starts in, unless that is your home or above it.
	localRoots: ["~/deploys"]

	// On these tiers a person approves with `postern approve`, and an MCP client's prompt does not count.
	approveAtTerminal: ["bastion"]

	// With nothing but a host, a server is read-only, and its port, user and key come from
	// ssh_config.
	servers: "db-1": {
		host: "db-1.example.ts.net"
		tags: ["db", "eu"]
		// The health tool may connect from this host to these, beside its own loopback.
		endpoints: ["db-2.example.ts.net:5432", "https://backup.example.ts.net/health"]
	}

	// On a restricted server, every command in a call must match an allow entry.
	servers: "web-1": {
		host:         "100.64.0.11"
		user:         "deploy"
		identityFile: "~/.ssh/id_ed25519"
		aliases: ["w1"]
		tags: ["web", "eu"]
		cwd: "/srv/app"
		env: RAILS_ENV: "production"
		policy: "restricted"
		allow: [
			"systemctl restart nginx",
			"docker compose logs ...",    // a final ... stands for any further words
			"tail -n * /var/log/nginx/*", // * matches within one word
		]
	}

	// A full server runs anything milder than askBefore, except what is denied.
	servers: "dev-1": {
		host:      "100.64.0.21"
		tier:      "dev"
		policy:    "full"
		askBefore: "destructive"
		deny: ["docker system prune ..."]
		sudoPassword: env: "DEV_SUDO_PASSWORD" // a reference; never the password itself
	}

	// A server outside the tailnet, behind a bastion.
	servers: bastion: {host: "100.64.0.2", tier: "bastion"}
	servers: legacy: {host: "192.0.2.40", jump: "bastion", allowNonTailnet: true}

	// An agent may name any address in this range. Every other address is refused.
	networks: lab: {cidr: "100.64.8.0/24", user: "lab", tier: "dev"}

	// The db tool finds the login: in the container's environment, in an env file, or as a peer.
	databases: "app-db": {server: "db-1", container: "app-db", engine: "postgres"}
	databases: shop: {server: "dev-1", engine: "mariadb", envFile: "/srv/shop/.env"}
	databases: metrics: {server: "db-1", engine: "postgres", database: "metrics", runAs: "postgres"}
	databases: queue: {server: "dev-1", engine: "sqlite", path: "/srv/shop/queue.db"}

	// Who may do what through `postern serve --http`, within each server's own policy.
	roles: viewer: {groups: ["staff"], tools: ["inspect", "logs", "health"], servers: ["*"]}
	roles: developer: {groups: ["dev"], tools: ["*"], servers: ["dev-*", "lab"], effect: "change"}
	roles: lead: {users: ["deployer@example.com"], servers: ["*"], approve: true, lock: true, audit: true}
}
