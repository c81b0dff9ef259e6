package setup

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"github.com/pelletier/go-toml/v2"
)

type codexConfig struct {
	Servers map[string]codexServer `toml:"mcp_servers"`
}

type codexServer struct {
	Command string               `toml:"command"`
	Args    []string             `toml:"args"`
	EnvVars any                  `toml:"env_vars"` // names, among which another server may have tables
	Env     map[string]string    `toml:"env,inline,omitempty"`
	Tools   map[string]codexTool `toml:"tools,omitempty"`
}

type codexTool struct {
	ApprovalMode string `toml:"approval_mode"`
}

// codexEdit appends the server's table to config.toml, which keeps the comments and order of the rest.
func codexEdit(path string, server codexServer) (Edit, error) {
	table, err := toml.Marshal(codexConfig{Servers: map[string]codexServer{serverName: server}})
	// The file may have this header already, and TOML allows it only once.
	table = bytes.TrimPrefix(table, []byte("[mcp_servers]\n"))
	return Edit{Path: path, merge: func(text []byte) ([]byte, error) {
		var config codexConfig
		if err := toml.Unmarshal(text, &config); err != nil {
			if syntax, ok := errors.AsType[*toml.DecodeError](err); ok {
				line, _ := syntax.Position()
				return nil, fmt.Errorf("it is not valid TOML at line %d", line)
			}
			return nil, fmt.Errorf("it is not valid TOML (%w)", err)
		}
		if present, ok := config.Servers[serverName]; ok {
			if present.Command != server.Command || !slices.Equal(present.Args, server.Args) {
				return nil, fmt.Errorf("it already has another mcp_servers.%s, and that is never overwritten", serverName)
			}
			return text, nil
		}
		merged := appendParagraph(text, table)
		if toml.Unmarshal(merged, new(codexConfig)) != nil {
			return nil, errors.New("its mcp_servers is written on one line, so no table can be added to it")
		}
		return merged, nil
	}}, err
}
