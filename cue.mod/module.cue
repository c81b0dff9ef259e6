module: "postern.local"
language: version: "v0.9.0"
