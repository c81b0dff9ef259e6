package main

import (
	"postern/engine/gate"
	"postern/engine/registry"
)

func (g *globals) loadRegistry() (*registry.Registry, error) {
	path, err := registry.Find(g.registry)
	if err != nil {
		return nil, err
	}
	return registry.Load(path)
}

func loadPolicy(g *globals) (*registry.Registry, *gate.Gate, error) {
	reg, err := g.loadRegistry()
	if err != nil {
		return nil, nil, err
	}
	policy, err := gate.Load(reg)
	return reg, policy, err
}
