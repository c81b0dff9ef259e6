package schema

// Defaults are stated in comments and filled in by postern. Marking them here would clash with
// defaults of the operator's own, such as `servers: [_]: tier: *"dev" | _`.
// @want is what an error message says a value must be; @secret keeps the value out of it.

// #Registry is the fleet, and the settings that apply to all of it.
#Registry: {
	// Dial only 100.64.0.0/10, fd7a:115c:a1e0::/48 and *.ts.net. Default true.
	requireTailnet?: bool
	// Mask secrets in results. Default true. The audit trail and the log are always masked.
	redact?: bool
	// A further limit on the address that is really dialled.
	allowedNetworks?: [...#CIDR]
	// Default "~/.ssh/config"; "none" reads no ssh_config.
	sshConfig?: #LocalPath
	// Default "~/.ssh/known_hosts".
	knownHosts?: #LocalPath
	// The only local folders that a call may read or write. Default: the folder that postern
	// starts in, unless that is the home or above it.
	localRoots?: [...#LocalPath]
	// Folders with your own Rego, catalogue entries and hints.
	policyDirs?: [...#LocalPath]
	// The tiers on which only `postern approve` can approve, and an MCP client's prompt cannot. Default none.
	approveAtTerminal?: [...#Tier]
	limits?: #Limits

	servers?: {[#Name]: #Server} @want("each server under its name; `postern import` converts a list of servers")
	networks?: {[#Name]: #Network}
	databases?: {[#Name]: #Database}

	// What the callers of `postern serve --http` may do. Nothing is granted by default.
	roles?: {[#Name]: #Role} @want("each role under its name")
	gateway?: #Gateway
}

// #Role grants its holders some tools on some servers, within each server's own policy.
#Role: {
	// Who holds it: subjects, verified email addresses, and token:NAME for one of gateway.tokens.
	users?: [...#Line]
	groups?: [...#Line]

	tools?: [...#Tool]
	// Names of servers and networks, globs, and tag:NAME. "*" is all of them.
	servers?: [...#Line]
	// Only the servers that carry all of these.
	tags?: [...#Tag]
	// The highest effect. Default "read".
	effect?: "read" | "change" | "destructive" | "wipe"

	// Answer requests for approval on these servers. Default false.
	approve?: bool
	// Set and lift locks on these servers, and with "*" on users. Default false.
	lock?: bool
	// Read the whole audit trail. Default false.
	audit?: bool
}

#Tool: "*" | "servers" | "inspect" | "exec" | "job" | "logs" | "health" | "service" | "files" | "write" | "transfer" | "db"

#Gateway: {
	// Where callers reach it.
	url?: #URL
	oidc?: {
		issuer!: #URL
		// What access tokens must be for.
		audience?: #Line
		// The page's client at the provider.
		clientID?:     #Line
		clientSecret?: #Secret @secret()
		// What the page asks for besides "openid". Default ["email", "profile"]; some providers want "groups" too.
		scopes?: [...#Line]
		// Default "groups".
		groupsClaim?: #Line
		// What MCP clients should ask the provider for.
		accessScopes?: [...#Line]
	}
	// Static tokens, for programs that cannot sign in.
	tokens?: {[#Name]: #Token} @secret()
	// The authority that signs each caller's SSH certificates; `postern ca` creates one.
	ca?: {
		// A private key, or the public half of one that ssh-agent holds.
		key!: #LocalPath
		// That agent's socket. Default SSH_AUTH_SOCK.
		agent?: #LocalPath
		// How long a certificate is valid. Default 300.
		seconds?: int & >=30 & <=3600 @want("a whole number of seconds from 30 to 3600")
	}
	// What callers upload and download through links.
	files?: {
		// Default: in the state folder.
		dir?: #LocalPath
		// How long a link lasts. Default 3600.
		seconds?: #Seconds
		// The largest file or tree. Default 4Gi.
		linkBytes?: int & >=1Ki & <=64Ti @want("a number of bytes from 1Ki to 64Ti")
		// All that one caller may keep. Default: twice linkBytes.
		callerBytes?: int & >=1Ki & <=128Ti @want("a number of bytes from 1Ki to 128Ti")
	}
	// A reference to the URL that is told of requests for approval.
	webhook?: #Secret @secret()

	// The longest that a caller's connections and shells are kept. Default 3600.
	sessionSeconds?: #Seconds
	// How long they are kept unused. Default 600.
	idleSeconds?: #Seconds
	// How old a sign-in may be for a change outside the dev tier. Default 900.
	recentSignInSeconds?: #Seconds
	// What else that sign-in needs: one of these classes, and one of these methods.
	strongSignIn?: {
		acr?: [...#Line]
		amr?: [...#Line]
	}
	// Outside the dev tier, nobody may approve their own call. Default false.
	secondPerson?: bool

	// Further values of the Origin and Host headers to accept.
	origins?: [...#URL]
	hosts?: [...#Line]
	limits?: {
		// Default 4Mi.
		bodyBytes?: int & >=1Ki & <=1Gi @want("a number of bytes from 1Ki to 1Gi")
		// For each caller. Default 5000.
		requestsPerSecond?: #Count
		// For each caller. Default 256.
		concurrentCalls?: #Count
		// How many callers may have connections open. Default 500.
		sessions?: #Count
	}
}

#Token: {
	token!: #Secret @secret()
	groups?: [...#Line]
	// A person's: it signs in to the page, where it can approve and unlock, and no MCP client can use it. Default false.
	person?: bool
}

#URL: =~"^https?://[^\\pZ\\pC/@?#]+(/[^\\pZ\\pC?#]*)?$" @want("a URL such as https://ops.example.com, with no password, ? or #") @secret()

#Limits: {
	// Default 8192.
	outputBytes?: int & >=256 & <=64Mi @want("a number of bytes from 256 to 64Mi")
	// Default 45.
	callSeconds?: #Seconds
	// Default 10.
	connectSeconds?: #Seconds
	// Default 64.
	concurrency?: #Count
	// Default 500.
	maxHosts?: #Count
	// Default 64Mi.
	storedBytes?: int & >=0 & <=1Ti @want("a number of bytes from 0 to 1Ti")
	// How long a request waits for the operator, and an approval for its call. Default 900.
	approvalSeconds?: #Seconds
	// How long audit records are kept. Default 365.
	auditDays?: int & >=1 & <=36500 @want("a whole number of days from 1 to 36500")
	// The size past which the oldest audit records go. Default 1Gi.
	auditBytes?: int & >=16Mi & <=1Ti @want("a number of bytes from 16Mi to 1Ti")
}

#Server: {
	// An address, a DNS name, or a Host alias from ssh_config.
	host!: =~"^[A-Za-z0-9_:][A-Za-z0-9_.:-]*$" @want("a host name or an IP address alone, with no user, port, brackets or leading -")
	// Other names that select this server.
	aliases?: [...#Name]
	// A public key line or a SHA256: fingerprint, in place of known_hosts.
	hostKey?: #Line
	#Access
}

// #Network lets an agent name any address in a range, as a server with these settings.
#Network: {
	cidr!: #CIDR
	#Access
}

// #Access is how to log in, and what an agent may then do.
#Access: {
	// Default: ssh_config's, then 22.
	port?: int & >=1 & <=65535 @want("a port number from 1 to 65535")
	// Default: ssh_config's.
	user?: =~"^[A-Za-z0-9_][A-Za-z0-9_.@+-]*$" @want("a login name of letters, digits and _ . @ + -, starting with a letter, a digit or _")
	// Default: ssh_config's, and the keys in ssh-agent.
	identityFile?: #LocalPath
	// With false, the gateway logs in with those keys although it has a CA. Default true.
	certificate?: bool
	// Hosts to go through, as in ProxyJump. A hop may be the name of a server.
	jump?: #Line
	// A local command that carries the connection, as in ProxyCommand.
	proxyCommand?: #Line
	// A SOCKS5 proxy to dial through.
	socks5?: =~"^([A-Za-z0-9_][A-Za-z0-9_.-]*|\\[[0-9A-Fa-f:.]+\\]):[0-9]+$" @want("a proxy's host and port, such as localhost:1055")
	// Dial this host even though it is outside the tailnet. Default false.
	allowNonTailnet?: bool

	tags?: [...#Tag]
	// The directory in which commands start.
	cwd?: #Line
	env?: {[#Variable]: !~"\u0000" @want("text, in quotes") @secret()}
	// Default "bash".
	shell?:        "bash" | "sh" | "none"
	sudoPassword?: #Secret @secret()

	// Default "prod".
	tier?: #Tier
	// Default "readonly".
	policy?: "readonly" | "restricted" | "full"
	// The commands that a restricted host accepts.
	allow?: [...#CommandPattern]
	// Commands that are refused under every policy.
	deny?: [...#CommandPattern]
	// Where health may connect from the host, beside its loopback: HOST:PORT, or one URL.
	endpoints?: [...#Line]
	// Default "wipe" on the dev tier, otherwise "destructive".
	askBefore?: "change" | "destructive" | "wipe" | "nothing"
	// Whether the host's kernel keeps reads from writing files. Default "auto": wherever it can.
	confine?: "auto" | "require" | "off"
}

#Database: {
	// The name or an alias of the server that it runs on.
	server!: #Name
	engine!: "postgres" | "mysql" | "mariadb" | "sqlite"
	// The Docker container in which the client runs. Its environment supplies what is not given here.
	container?: #Name
	// A file of NAME=value lines on the server, which supplies what is not given here.
	envFile?: #Line
	// The account that runs the client, through sudo -u: "postgres" for a peer login.
	runAs?: #Name
	// SQLite's file.
	path?: #Line

	// The name that the database server knows it by.
	database?: #Line & !~"=|://|^-" @want("a database's name alone, not a connection string") @secret()
	user?:     #Line
	password?: #Secret @secret()
	// As seen from the server or container. Default: the client's own socket.
	host?: =~"^[A-Za-z0-9_:][A-Za-z0-9_.:-]*$" @want("a host name or an IP address alone") @secret()
	port?: int & >=1 & <=65535                 @want("a port number from 1 to 65535")
	// MySQL's socket, or the directory that holds PostgreSQL's.
	socket?: #Line & =~"^/" @want("an absolute path")

	// How long a query may run. Default 30.
	querySeconds?: #Seconds
}

#Tier: "prod" | "dev" | "bastion"

// #Secret says where to get a secret. It is never the secret itself.
#Secret: {env!: #Variable} | {file!: #LocalPath} | {command!: [#Line, ...string]} @want(#"a reference, never the secret itself: {env: "NAME"}, {file: "PATH"} or {command: ["PROGRAM", "ARGUMENT"]}"#)

// An entry with an invisible character in it would look right and never match.
#CommandPattern: =~"^[^\\pZ\\pC]+([ \\t]+[^\\pZ\\pC]+)*$" @want("one command on one line, with no invisible characters")

#Name:      =~"^[A-Za-z0-9_][A-Za-z0-9_.-]*$"              @want("a name of letters, digits and _ . -, starting with a letter, a digit or _")
#Tag:       =~"^[A-Za-z0-9_][A-Za-z0-9_.:=/-]*$"           @want("one tag of letters, digits and _ . : = / -, starting with a letter, a digit or _")
#Variable:  =~"^[A-Za-z_][A-Za-z0-9_]*$"                   @want("a variable name of letters, digits and _, not starting with a digit")
#CIDR:      =~"^[0-9A-Fa-f:.]+/[0-9]+$"                    @want("an address range such as 100.64.0.0/16, or 100.64.0.7/32 for one address")
#Line:      =~"^[^\\pZ\\pC]([^\\x00\\r\\n]*[^\\pZ\\pC])?$" @want("one line of text")
#LocalPath: #Line & !~"^~[^/\\\\]"                         @want("a path on this machine: absolute, under ~/, or relative to the registry")
#Seconds:   int & >=1 & <=86400                            @want("a whole number of seconds from 1 to 86400")
#Count:     int & >=1 & <=100000                           @want("a whole number from 1 to 100000")
