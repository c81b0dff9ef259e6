package gate

import (
	"testing"

	"postern/engine/catalogue"
)

// To test one program: go test ./engine/gate -run 'TestCatalogueExamples/^docker$'
func TestCatalogueExamples(t *testing.T) {
	t.Parallel()
	g := load(t, `servers: box: host: "100.64.0.1"`)
	examples, err := g.Catalogue().Examples()
	if err != nil || len(examples) == 0 {
		t.Fatalf("%d examples, %v", len(examples), err)
	}
	byProgram := map[string][]catalogue.Example{}
	for _, example := range examples {
		byProgram[example.Program] = append(byProgram[example.Program], example)
	}
	for program, own := range byProgram {
		t.Run(program, func(t *testing.T) {
			t.Parallel()
			for _, example := range own {
				if err := g.TryExample(t.Context(), example); err != nil {
					t.Errorf("%s: %v", example.File, err)
				}
			}
		})
	}
}
