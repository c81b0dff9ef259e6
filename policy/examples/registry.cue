// The servers that the examples' cases name. Try them with:
//
//	postern --registry policy/examples/registry.cue policy test
policyDirs: ["."]

servers: prod: {host: "100.64.0.11", policy: "full"}
servers: dev: {host: "100.64.0.12", policy: "full", tier: "dev", tags: ["app"]}
