// Package registry reads the operator's description of the fleet and selects servers from it.
//
// A loaded Registry has every default filled in and every local path made absolute. It is never
// changed afterwards, so it is safe to share between goroutines.
package registry

import "net/netip"

// Registry is the fleet and the settings that apply to all of it.
type Registry struct {
	Path  string   `json:"-"` // the registry file, absolute
	Files []string `json:"-"` // every file that was read, to watch for a reload
	// Private lists the keys, secret files and programs that the whole file names, even after Only.
	Private []string `json:"-"`

	RequireTailnet  bool     `json:"requireTailnet"`
	Redact          bool     `json:"redact"`
	AllowedNetworks []string `json:"allowedNetworks"` // CIDR ranges; empty sets no further limit
	SSHConfig       string   `json:"sshConfig"`       // an absolute path, or "none"
	KnownHosts      string   `json:"knownHosts"`
	LocalRoots      []string `json:"localRoots"`
	PolicyDirs      []string `json:"policyDirs"`
	Limits          Limits   `json:"limits"`

	ApproveAtTerminal []string `json:"approveAtTerminal"` // the tiers on which a client's prompt does not count

	Servers   map[string]*Server   `json:"servers"`
	Networks  map[string]*Network  `json:"networks"`
	Databases map[string]*Database `json:"databases"`

	Roles   map[string]*Role `json:"roles"`
	Gateway Gateway          `json:"gateway"`
	Held    []*Role          `json:"-"` // in a gateway caller's view, their roles; nil in the registry as it was loaded

	// These two cover the whole file, even after Only.
	known  map[string]*Server      // by name and alias, in lower case
	ranges map[string]netip.Prefix // by network name

	entryLines map[entryKey]int // see Where
}

// Limits bound what one call may cost, and what is kept of it.
type Limits struct {
	OutputBytes    int   `json:"outputBytes"`
	CallSeconds    int   `json:"callSeconds"`
	ConnectSeconds int   `json:"connectSeconds"`
	Concurrency    int   `json:"concurrency"`
	MaxHosts       int   `json:"maxHosts"`
	StoredBytes    int64 `json:"storedBytes"`

	ApprovalSeconds int   `json:"approvalSeconds"`
	AuditDays       int   `json:"auditDays"`
	AuditBytes      int64 `json:"auditBytes"`
}

// Server is one host: how to reach it, and what an agent may do there.
type Server struct {
	Name         string   `json:"name"`
	Host         string   `json:"host"`
	Port         int      `json:"port"`         // 0: ssh_config's, then 22
	User         string   `json:"user"`         // "": ssh_config's
	IdentityFile string   `json:"identityFile"` // "": ssh_config's
	Certificate  *bool    `json:"certificate"`  // nil: true
	Aliases      []string `json:"aliases"`
	Tags         []string `json:"tags"`

	Cwd string            `json:"cwd"`
	Env map[string]string `json:"env"`

	Tier            string   `json:"tier"`   // "prod", "dev" or "bastion"
	Policy          string   `json:"policy"` // "readonly", "restricted" or "full"
	Allow           []string `json:"allow"`
	Deny            []string `json:"deny"`
	Endpoints       []string `json:"endpoints"` // HOST:PORT or a URL
	AskBefore       string   `json:"askBefore"` // "change", "destructive", "wipe" or "nothing"
	AllowNonTailnet bool     `json:"allowNonTailnet"`

	Jump         string  `json:"jump"` // ProxyJump notation; a hop may be a server's name
	ProxyCommand string  `json:"proxyCommand"`
	Socks5       string  `json:"socks5"`  // host:port
	HostKey      string  `json:"hostKey"` // a public key line, or a SHA256: fingerprint
	Shell        string  `json:"shell"`   // "bash", "sh" or "none"
	Confine      string  `json:"confine"` // "auto", "require" or "off"
	SudoPassword *Secret `json:"sudoPassword"`

	Network string `json:"-"` // the entry's name, if this is not registered but was made for an address in a network
}

// Network lets an agent name any address in a range. Such an address is treated as a server with
// the entry's settings.
type Network struct {
	CIDR string `json:"cidr"`
	Server
}

// Database is a database that is reached through a server.
type Database struct {
	Name      string `json:"name"`
	Server    string `json:"server"` // the server's name, even if the file gave an alias
	Container string `json:"container"`
	Engine    string `json:"engine"`  // "postgres", "mysql", "mariadb" or "sqlite"
	EnvFile   string `json:"envFile"` // on the server, even with a Container
	RunAs     string `json:"runAs" yaml:"runAs"`
	Path      string `json:"path"` // SQLite's file

	// Each of these may be empty, and is then found on the host.
	Database string  `json:"database"`
	User     string  `json:"user"`
	Password *Secret `json:"password"`
	Host     string  `json:"host"`
	Port     int     `json:"port"`
	Socket   string  `json:"socket"`

	QuerySeconds int `json:"querySeconds"`
}

// Secret says where to get a secret. Exactly one field is set.
type Secret struct {
	Env     string   `json:"env"`
	File    string   `json:"file"`
	Command []string `json:"command"`
}

// Confines reports whether reads on the server are confined where they can be, which takes bash.
func (s *Server) Confines() bool { return s.Confine != "off" && s.Shell == "bash" }
